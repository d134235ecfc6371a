"""Withdrawing recordings whose owner has no `Speaker` row to withdraw.

They are a take that a corrected import gave to someone who had withdrawn, and a speaker of an outside test set. The
tombstone, and so the ledger, holds the id of the take, or of the speaker's first file, where it would hold a speaker's.
"""

from contextlib import suppress
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q

from arqam.accounts import audit
from arqam.corpus import campaigns
from arqam.corpus.intake import sources, staging
from arqam.corpus.models import Campaign, SharedSound, Speaker, Split, Take
from arqam.corpus.takes import copies, files, sound_digests
from arqam.corpus.takes.fingerprint_index import Identity
from arqam.jobs import loose_files
from arqam.jobs.models import JobStatus
from arqam.privacy import revoking
from arqam.privacy.models import Withdrawal
from arqam.training.evaluation import test_sets
from arqam.training.models import OutsideRecording, OutsideSpeaker, TestSet


@transaction.atomic
def erase_takes(campaign: Campaign) -> Withdrawal | None:
    """Delete the takes that have tombstones of their own, if any, and store the job that does the rest."""
    campaigns.lock_with_speakers(campaign.pk)
    theirs = list(campaign.takes.filter(pk__in=campaign.tombstones.values("speaker_id")).values_list("pk", flat=True))
    if not theirs:
        return None
    takes = Take.objects.filter(Q(pk__in=theirs) | Q(duplicate_of__in=theirs))
    speaker_ids = set(takes.values_list("speaker_id", flat=True))
    campaign.snapshots.holding(theirs, split=Split.TRAIN).update(tainted=True)
    keys = revoking.revoke_for_takes(campaign, takes)
    keys += map(files.key, takes.values_list("pk", flat=True))
    job = _store_job(campaign, theirs[0], keys)
    shared = Q(pk__in=SharedSound.objects.filter(take__in=theirs).values("other"))
    job.remaining.set(Take.objects.filter(shared | Q(digest__in=takes.values("digest")), status=JobStatus.DONE))
    takes.delete()
    sources.delete_idle_speakers(Speaker.objects.filter(pk__in=speaker_ids))
    return job


def erase_outside_speaker(speaker: OutsideSpeaker) -> Withdrawal | None:
    """Delete their rows, unless that is done, and store the job that does the rest. It reads their files first."""
    campaign = speaker.test_set.campaign
    recordings = list(speaker.recordings.order_by("pk"))
    keyed_digests = [sound_digests.of_samples(recording.digest, campaign.key_file) for recording in recordings]
    remaining = []
    for identity in filter(None, map(_identity, recordings)):
        landmarks = identity.fingerprint.short_landmarks()
        keyed_digests += [sound_digests.of_landmark(*landmark, campaign.key_file) for landmark in landmarks]
        remaining += [take.pk for take in copies.takes_with_sound(campaign.pk, identity)]
    with transaction.atomic():
        campaigns.lock_with_speakers(campaign.pk)
        deleted, _by_table = OutsideSpeaker.objects.filter(pk=speaker.pk).delete()
        if not deleted or not recordings:
            return None
        TestSet.objects.filter(pk=speaker.test_set_id).update(left_out=F("left_out") + len(recordings))
        copies.store_tombstone(campaign, recordings[0].file_id, keyed_digests)
        job = _store_job(campaign, recordings[0].file_id, [recording.key for recording in recordings])
        job.remaining.set(Take.objects.filter(pk__in=remaining, status=JobStatus.DONE))
    return job


def erase_listed(listed_id: str) -> None:
    """Delete what a ledger's entry stands for, if that is a recording which is here."""
    if take := Take.objects.filter(pk=listed_id).first():
        with transaction.atomic():
            campaigns.lock_with_speakers(take.campaign_id)
            copies.store_tombstone(take.campaign, take.pk, copies.keyed_digests_of(Take.objects.filter(pk=take.pk)))
            erase_takes(take.campaign)
    elif speaker := OutsideSpeaker.objects.filter(recordings__file_id=listed_id).first():
        erase_outside_speaker(speaker)


def _identity(recording: OutsideRecording) -> Identity | None:
    # A file that is lost is still known again by its exact samples.
    with suppress(FileNotFoundError, files.TakeDeleted):
        return copies.identify(test_sets.outside_audio(recording))
    return None


def _store_job(campaign: Campaign, tombstone_id: UUID, keys: list[str]) -> Withdrawal:
    audit.record(audit.Action.WITHDREW, campaign)
    loose_files.expect(keys)
    staging.redact_on_commit()
    fields = {"campaign": campaign, "files": keys}
    job, _is_new = Withdrawal.objects.update_or_create(speaker_id=tombstone_id, defaults=fields)
    return job
