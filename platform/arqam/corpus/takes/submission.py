"""Taking in a recording. Once `submit` returns, it is safe whatever happens to the workers."""

import errno
import math
import shutil
import uuid
from collections.abc import Sequence

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from arqam.corpus import admission, campaigns
from arqam.corpus.models import Campaign, Speaker, Take
from arqam.corpus.studies import participants, quotas
from arqam.corpus.takes import files, wav_cache
from arqam.corpus.words import prompts
from arqam.corpus.words.respellings import Respeller
from arqam.errors import ErrorCode, Refused
from arqam.jobs import leases, loose_files
from recognizer.audio import Audio
from recognizer.audio.decoding import decode
from recognizer.segmentation.splitting import MAX_PROMPT_WORDS, require_sound

# Counts redone and refused recordings too, so that one visitor cannot fill the disk.
_RECORDINGS_PER_TAKE = 30
_RECORDINGS_PER_BLOCK = 6
# The smaller of these two is kept free.
_RESERVED_BYTES = 2**28
_RESERVED_PERCENT = 2


def usable_audio(data: bytes) -> Audio:
    """Decode an upload. Raises `UnusableAudio` if it is not audio, is too long or is silent."""
    audio = decode(data, max_seconds=settings.MAX_SECONDS)
    require_sound(audio)
    return audio


def _require_room() -> None:
    """The last of the disk is kept for the database, and for cutting the takes that are already stored."""
    disk = shutil.disk_usage(settings.DATA_DIR)
    if disk.free < min(_RESERVED_BYTES, disk.total * _RESERVED_PERCENT // 100):
        raise OSError(errno.ENOSPC, "The disk is nearly full")


def submit(
    speaker: Speaker,
    data: bytes,
    *,
    take_id: uuid.UUID,
    prompt: list[str],
    consent_id: int,
    redo_of: uuid.UUID | None,
    shown_at: Sequence[float] = (),
) -> Take:
    """Store a speaker's recording, and queue it for a worker.

    Sending the same `take_id` again returns the stored take. Raises `UnusableAudio` or `Refused`.
    """
    _require_room()
    audio = usable_audio(data)
    quotas.keep_place(speaker)
    take = Take(
        id=take_id,
        prompt=prompt,
        digest=audio.digest(),
        seconds=audio.seconds,
        shown_at=list(shown_at),
        consent_id=consent_id,
        redo_of_id=redo_of,
    )
    is_stored = Take.objects.filter(pk=take_id).exists
    try:
        with loose_files.writing(files.key(take_id), ContentFile(data), is_named=is_stored) as hold:
            wav_cache.keep_decoded(take, audio)
            try:
                _store(take, speaker, hold)
            except BaseException:
                wav_cache.drop([take_id])
                raise
    except loose_files.AlreadyNamed:
        if stored := speaker.takes.filter(pk=take_id).first():
            return stored
        raise _out_of_date() from None
    return take


@transaction.atomic
def _store(take: Take, speaker: Speaker, original: loose_files.Hold) -> None:
    original.keep()
    campaigns.lock_speakers(participants.with_false_starts(speaker))
    campaign = speaker.campaign = Campaign.with_deleted.get(pk=speaker.campaign_id)
    # A word may have been respelled since the page was opened.
    take.prompt = list(map(Respeller(campaign), take.prompt))
    _check_allowed(campaign, speaker, take.prompt, take.redo_of_id)
    take.campaign = campaign
    take.speaker = speaker
    take.is_string = prompts.asks_for_strings(speaker) and len(take.prompt) > 1 and not take.shown_at
    take.register = campaign.register
    take.created_at = timezone.now()
    take.due_at = leases.lease_end()
    take.save(force_insert=True)
    participants.note_take(speaker)
    leases.send(take)


def _out_of_date() -> Refused:
    return Refused(_("The page is out of date. Reload it and try again."), ErrorCode.BAD_REQUEST)


def _most_recordings(campaign: Campaign) -> int:
    blocks = math.ceil(len(campaign.vocabulary) / campaign.block_size)
    return campaign.takes_per_speaker * max(_RECORDINGS_PER_TAKE, blocks * _RECORDINGS_PER_BLOCK)


def _check_allowed(campaign: Campaign, speaker: Speaker, prompt: list[str], redo_of: uuid.UUID | None) -> None:
    if not Speaker.objects.filter(pk=speaker.pk, blocked=False, merged_into=None).exists():
        raise Refused(_("This speaker can no longer send recordings."), ErrorCode.SPEAKER_GONE)
    if not speaker.is_reference:
        admission.require_open(campaign)
    if campaign.paused and not speaker.is_reference:
        raise Refused(_("This campaign is paused."), ErrorCode.PAUSED)
    if not prompt or len(prompt) > MAX_PROMPT_WORDS:
        raise _out_of_date()
    if not set(prompt).issubset(campaign.labels):
        raise _out_of_date()
    if redo_of and not speaker.takes.filter(pk=redo_of, redo_of=None).exists():
        raise _out_of_date()
    if speaker.takes.count() >= _most_recordings(campaign):
        raise Refused(_("There have been too many attempts from this speaker."), ErrorCode.TOO_MANY)
    if redo_of is None and prompts.progress(speaker).is_full:
        raise Refused(_("You have sent all the recordings that this campaign needs. Thank you!"), ErrorCode.ENOUGH)
