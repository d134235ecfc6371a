"""The audio worker's job: from a stored take to its clips.

A take that shares no sound with another is filed under its speaker's lock alone, so workers never wait for each other.
Its fingerprint is committed before it is looked up. Of two copies that are cut at the same moment, at least one
therefore finds the other. That one locks the whole campaign, and leaves a `SharedSound` for the other to find.
"""

import uuid
from typing import Any

from django.db import transaction
from django.db.models import F

from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, ClipStatus, SharedSound, Speaker, Take
from arqam.corpus.takes import copies, files, fingerprint_index, wav_cache
from arqam.corpus.takes.cuts import Cutter
from arqam.corpus.takes.filing import CutTake, Filing
from arqam.jobs import leases
from arqam.jobs.models import JobStatus
from arqam.storage.commits import repeatable_work
from recognizer.errors import ModelUnavailable, UnusableAudio


def process_take(take_id: uuid.UUID | str) -> None:
    """Cuts a queued take into clips and stores them, or records why not. Does nothing if another worker has it."""
    with repeatable_work(), leases.claimed(Take, take_id) as take:
        if take is None:
            return
        try:
            cutter = Cutter(take.campaign)
            audio = wav_cache.pop_decoded(take) or files.original_audio(take.id)
            cut = cutter.cut(take, audio)
        except (UnusableAudio, ModelUnavailable) as error:
            status = JobStatus.REFUSED if isinstance(error, UnusableAudio) else JobStatus.FAILED
            leases.finish(take, status, error=str(error), error_code=error.code)
            return
        file_take(CutTake(take, cut, copies.identify(audio)))
        wav_cache.fill(take, audio)


def file_take(ready: CutTake) -> None:
    """Store what was made of a claimed take, unless it has been withdrawn meanwhile."""
    is_indexed = _index(ready)
    is_unlike_others = is_indexed and not fingerprint_index.look_up(ready.identity.query, besides=ready.take)
    if not (is_unlike_others and _file_alone(ready)):
        _file_among_others(ready)


def cut_again(take: Take, **fields: Any) -> None:
    """Replaces a take's clips, and queues it to be cut afresh with these fields. Call with its speaker locked."""
    take.clips.update(status=ClipStatus.REPLACED, approver="")
    queued = {"status": JobStatus.QUEUED, "attempts": 0, "due_at": leases.lease_end(), "error": "", "error_code": ""}
    Take.objects.filter(pk=take.pk).update(**queued, needs_review=False, revision=F("revision") + 1, **fields)


def _lock_speaker(take: Take) -> Speaker | None:
    """The take's speaker, locked. None if the take has been deleted, or given to another."""
    speaker = Speaker.objects.filter(pk=take.speaker_id)
    campaigns.lock_speakers(speaker)
    return speaker.filter(takes=take).first()


@transaction.atomic
def _index(ready: CutTake) -> bool:
    if _lock_speaker(ready.take) is None:
        return False
    fingerprint_index.add_if_missing(ready.take, ready.identity)
    return True


@transaction.atomic
def _file_alone(ready: CutTake) -> bool:
    """False, with nothing stored, if the take turns out to need the campaign's lock."""
    take = ready.take
    speaker = _lock_speaker(take)
    if speaker is None or SharedSound.objects.filter(take=take).exists():
        return False
    if Take.objects.filter(digest=take.digest).exclude(pk=take.pk).exists():
        return False
    take.speaker = speaker
    Filing(Campaign.with_deleted.get(pk=take.campaign_id)).finish(ready)
    return True


@transaction.atomic
def _file_among_others(ready: CutTake) -> None:
    campaign = campaigns.lock_with_speakers(ready.take.campaign_id)
    if speaker := Speaker.objects.filter(takes=ready.take).first():
        ready.take.speaker = speaker
        Filing(campaign).finish_or_refuse(ready)
