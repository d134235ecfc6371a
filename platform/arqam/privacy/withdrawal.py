"""Taking a voice out of everything.

The intent goes into the ledger first. One transaction then deletes the speaker's rows, revokes their releases and
stores a job, so the voice is hidden wholly or not at all. The job deletes the files and replaces the models.
"""

import logging
import math
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from arqam.accounts import audit
from arqam.accounts.audit import Action
from arqam.corpus import campaigns
from arqam.corpus.intake import staging
from arqam.corpus.models import Campaign, Speaker, Split, Take, Tombstone
from arqam.corpus.studies import payments
from arqam.corpus.takes import copies, files, wav_cache
from arqam.corpus.takes.indexing import ensure_indexed
from arqam.jobs import leases, loose_files
from arqam.jobs.faults import Unavailable, is_passing_fault
from arqam.jobs.models import UNFINISHED, JobStatus
from arqam.privacy import ledger, revoking, scrubbing, single_recordings, sweeping
from arqam.privacy.models import Withdrawal
from arqam.training.evaluation import outside_sets
from arqam.training.models import OutsideSpeaker
from arqam.training.runs import scheduling

# What the speaker's own request spends on deleting files, before it leaves the rest to a worker.
_SECONDS_IN_REQUEST = 1.5

log = logging.getLogger(__name__)


def withdraw(speaker: Speaker) -> Withdrawal:
    """Withdraw a speaker. Doing it twice does it once, and once begun it is finished after any stop."""
    ledger.add_or_log([ledger.entry(speaker.campaign.slug, speaker.public_id, [])])
    return _finish_promptly(_erase(speaker))


def withdraw_takes(campaign: Campaign) -> None:
    """Withdraw the takes that a corrected import has given tombstones. Call in that transaction."""
    if job := single_recordings.erase_takes(campaign):
        transaction.on_commit(partial(_finish_promptly, job))


def withdraw_outside_speaker(speaker: OutsideSpeaker) -> Withdrawal | None:
    """Withdraw a speaker of an outside test set. None if that is done already."""
    job = single_recordings.erase_outside_speaker(speaker)
    return _finish_promptly(job) if job else None


def _finish_promptly(job: Withdrawal) -> Withdrawal:
    """Do as much of the job as a request can wait for, and send the rest to a worker."""
    try:
        _clean_up(within_seconds=_SECONDS_IN_REQUEST)
        if scrubbing.is_quick() and job.files_deleted:
            scrubbing.scrub()
            Withdrawal.objects.filter(pk=job.pk).update(status=JobStatus.DONE, finished_at=timezone.now(), files=[])
            return job
    except Exception as error:
        log.warning("A withdrawal is left for a worker to finish: %s", error, exc_info=not is_passing_fault(error))
    leases.send(job)
    return job


def finish(withdrawal_id: int) -> None:
    """Do a worker's part of a withdrawal: whatever the request did not get to, and what is too slow for one."""
    with leases.claimed(Withdrawal, withdrawal_id) as job:
        if job is None:
            return
        # Once more, in case a worker wrote one of them while they were being deleted.
        loose_files.expect(job.files)
        outside_sets.drop_withdrawn()
        _clean_up()
        staging.redact_staged()
        if not job.files_deleted:
            raise Unavailable("Another process is still at work on the files.")
        scrubbing.scrub()
        leases.finish(job, files=[])


def find(public_id: UUID) -> Withdrawal | None:
    """The withdrawal of the speaker who had this id."""
    return Withdrawal.objects.filter(speaker_id=public_id).first()


def finish_interrupted() -> None:
    """Finish, in this process, the withdrawals that no worker has."""
    unfinished = list(Withdrawal.objects.filter(status__in=UNFINISHED))
    if unfinished:
        # This much need not wait for the lease of a worker that has died.
        _clean_up()
    for job in unfinished:
        finish(job.pk)


def apply_ledger() -> int:
    """Withdraw everyone on the ledger who is still in the database, or is back in it. Returns how many."""
    withdrawn = {str(speaker_id) for speaker_id in Tombstone.objects.values_list("speaker_id", flat=True)}
    listed = ledger.on_file()
    entries = [entry for entry in listed if "speaker" in entry and entry["speaker"] not in withdrawn]
    count = 0
    for entry in entries:
        if speaker := Speaker.objects.filter(public_id=entry["speaker"]).first():
            _erase(speaker)
            count += 1
        else:
            single_recordings.erase_listed(entry["speaker"])
        if campaign := Campaign.objects.filter(slug=entry["campaign"]).first():
            with transaction.atomic():
                campaigns.lock(campaign.pk)
                copies.store_tombstone(campaign, entry["speaker"], entry[ledger.DIGESTS_KEY])
    payments.erase_ids([entry[ledger.ERASED_ID_KEY] for entry in listed if ledger.ERASED_ID_KEY in entry])
    return count


def _erase(speaker: Speaker) -> Withdrawal:
    """Delete a speaker's rows, and store the job that does the rest."""
    try:
        ensure_indexed(Take.objects.filter(speaker_id=speaker.pk))
        # Just after an upgrade, another speaker's copy may have no fingerprint yet.
        ensure_indexed(Take.objects.all(), seconds=_SECONDS_IN_REQUEST)
    except Exception as error:
        # Hiding the voice comes first. Takes with no fingerprint yet are still known again by their exact samples.
        if not is_passing_fault(error):
            raise
    with transaction.atomic():
        campaign = campaigns.lock_with_speakers(speaker.campaign_id)
        job, _is_new = Withdrawal.objects.get_or_create(speaker_id=speaker.public_id, defaults={"campaign": campaign})
        if stored := Speaker.objects.filter(pk=speaker.pk).first():
            _delete_rows(stored.merged_into or stored, job)
    return job


def _delete_rows(speaker: Speaker, job: Withdrawal) -> None:
    campaign = speaker.campaign
    audit.record(Action.WITHDREW, campaign)
    campaign.snapshots.holding(speaker.takes.all(), split=Split.TRAIN).update(tainted=True)
    # The same recording may have been sent, and refused, under another name.
    takes = Take.objects.filter(Q(speaker=speaker) | Q(duplicate_of__speaker=speaker))
    job.files = revoking.revoke_for(speaker)
    job.files += map(files.key, takes.values_list("pk", flat=True))
    job.save()
    loose_files.expect(job.files)
    job.remaining.set(copies.held_by_others(speaker))
    copies.store_tombstone(campaign, speaker.public_id, copies.keyed_digests_of(takes))
    aliases: list[UUID] = list(speaker.aliases.values_list("public_id", flat=True))
    for public_id in aliases:
        copies.store_tombstone(campaign, public_id, [])
    staging.forget_speaker(speaker)
    payments.forget(speaker)
    takes.delete()
    Speaker.objects.filter(pk=speaker.pk).delete()


def _clean_up(*, within_seconds: float = math.inf) -> None:
    """Update the ledger, replace the models that learned from withdrawn voices, and delete the files."""
    wav_cache.sweep()
    ledger.add_or_log(ledger.in_database())
    # Another campaign may have loaded a model that was trained in this one.
    for campaign in Campaign.objects.all():
        scheduling.replace_tainted(campaign)
    sweeping.delete_loose_files(within_seconds=within_seconds)
