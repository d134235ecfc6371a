"""Freezing a campaign's test speakers, and listing what any test set holds."""

import hashlib
import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, Clip, ClipStatus, RejectReason, Split
from arqam.corpus.takes import files
from arqam.corpus.words.respellings import Respeller
from arqam.errors import ErrorCode, Refused
from arqam.storage.databases import one_moment
from arqam.training.models import OUTSIDE, OutsideRecording, Selection, Snapshot, SnapshotClip, TestSet
from arqam.training.runs import freezing, snapshots
from recognizer.audio import Audio, Span
from recognizer.audio.decoding import decode

_MOST_NON_WORDS = 2000
_CACHED_TAKES = 2
_ID = re.compile("[0-9]{1,18}")
_FROZEN = ("label", "start", "end")


@dataclass(frozen=True)
class Item:
    """One thing to listen to: a word, a whole string, or with no `words` a sound that is none of the vocabulary.

    `id` is a clip's and `speaker` a speaker's. Those of an outside set are negated, here and in `Results`.
    """

    id: int
    speaker: int
    words: tuple[str, ...]
    load: Callable[[], Audio]

    @property
    def is_string(self) -> bool:
        return len(self.words) > 1

    @property
    def source(self) -> dict[str, int]:
        """The field that ties an outcome to it."""
        return {"clip_id": self.id} if self.id > 0 else {"recording_id": -self.id}


def current(campaign: Campaign) -> TestSet:
    """The campaign's test speakers as they are now. Raises `Refused` if they have no approved clip. Hold no lock."""
    with one_moment():
        clips = _test_clips(Campaign.with_deleted.get(pk=campaign.pk))
        digest = _digest(clips.values_list(freezing.FIRST_CLIP_ID, *_FROZEN))
    known = campaign.test_sets.filter(split=Split.TEST, digest=digest).first()
    return known or of_snapshot(freezing.freeze(campaign.pk, Selection.TEST, _test_clips), Split.TEST)


def _test_clips(campaign: Campaign) -> QuerySet[Clip]:
    clips = snapshots.usable_clips(campaign).filter(take__speaker__split=Split.TEST)
    if not clips.exclude(label="").exists():
        message = _("There is no approved clip from a test speaker yet. Approve some, or choose an outside test set.")
        raise Refused(message, ErrorCode.TOO_LITTLE_DATA)
    return clips


def of_snapshot(snapshot: Snapshot, split: str) -> TestSet:
    """The set of one split. Snapshots with the same test clips share theirs. Raises `Refused`."""
    test_sets = snapshot.campaign.test_sets
    if split != Split.TEST:
        return test_sets.create(split=split, snapshot=snapshot)
    first_clip_id = F("clip_id") - snapshot.campaign.clip_shift
    digest = _digest(snapshot.clips.filter(split=split).values_list(first_clip_id, *_FROZEN))
    with transaction.atomic():
        campaigns.lock(snapshot.campaign_id)
        if not Snapshot.objects.filter(pk=snapshot.pk).exists():
            raise _unknown()
        return test_sets.get_or_create(split=split, digest=digest, defaults={"snapshot": snapshot})[0]


def _unknown() -> Refused:
    return Refused(_("This campaign has no such test set. It may have been deleted."), ErrorCode.UNKNOWN_TEST_SET)


def frozen_clips(test_set: TestSet) -> QuerySet[SnapshotClip]:
    """The clips of one of a campaign's own sets."""
    return test_set.snapshot.clips.filter(split=test_set.split) if test_set.snapshot else SnapshotClip.objects.none()


def _digest(clips: Iterable[tuple[object, ...]]) -> str:
    return hashlib.sha256(repr(sorted(clips)).encode()).hexdigest()


def offered(campaign: Campaign) -> QuerySet[TestSet]:
    """Those that any model may be scored on, newest first: the test speakers at some time, and outside sets."""
    return campaign.test_sets.filter(split__in=[Split.TEST, OUTSIDE]).exclude(digest="").order_by("-pk")


def find(campaign: Campaign, wanted: int | str | None) -> TestSet:
    """The `offered` set with this id, or with none the `current` one. Raises `Refused`."""
    if wanted in (None, ""):
        return current(campaign)
    test_set = offered(campaign).filter(pk=str(wanted)).first() if _ID.fullmatch(str(wanted)) else None
    if test_set is None:
        raise _unknown()
    return test_set


def items(test_set: TestSet) -> list[Item]:
    """All that an `offered` set holds."""
    if test_set.is_outside:
        return _outside_items(test_set)
    clips = frozen_clips(test_set)
    return words_of(clips) + strings_of(test_set.campaign, clips)


def words_of(clips: QuerySet[SnapshotClip]) -> list[Item]:
    """The labelled clips, cut from their originals, which is what a bundle would get from the files."""
    original = lru_cache(_CACHED_TAKES)(files.original_audio)
    labelled = clips.exclude(label="").order_by("clip__take_id", "clip_id")
    rows = snapshots.read(labelled, "clip_id", "clip__take__speaker_id", "clip__take_id", "start", "end")
    return [
        Item(clip_id, speaker, (label,), partial(_cut, original, take_id, Span(start, end)))
        for label, clip_id, speaker, take_id, start, end in rows
    ]


def strings_of(campaign: Campaign, clips: QuerySet[SnapshotClip]) -> list[Item]:
    """The strings whose every sound is among these clips, so that their labels tell all that was said."""
    of_strings = clips.filter(clip__take__is_string=True).order_by("start")
    sounds = campaign.clips.filter(take__in=of_strings.values("clip__take")).exclude(status=ClipStatus.REPLACED)
    takes = defaultdict(list)
    for label, clip_id, *take in snapshots.read(of_strings, "clip_id", "clip__take_id", "clip__take__speaker_id"):
        takes[tuple(take)].append((clip_id, label))
    listed = {clip_id for clips_of_take in takes.values() for clip_id, _label in clips_of_take}
    incomplete = {take_id for clip_id, take_id in sounds.values_list("pk", "take_id") if clip_id not in listed}
    strings = [
        Item(held[0][0], speaker, tuple(label for _id, label in held if label), partial(files.original_audio, take_id))
        for (take_id, speaker), held in takes.items()
        if take_id not in incomplete
    ]
    return [string for string in strings if string.is_string]


def non_words(campaign: Campaign, split: str) -> list[Item]:
    """Whatever a reviewer ruled to be no word of the vocabulary, so that no model has chosen them."""
    original = lru_cache(_CACHED_TAKES)(files.original_audio)
    ruled_out = campaign.clips.filter(status=ClipStatus.REJECTED, reject_reason=RejectReason.WRONG_WORD)
    # With neither a label nor a model's opinion, it is usually a real word from a miscounted note.
    ruled_out = ruled_out.filter(~Q(label="") | Q(confidence__isnull=False), take__speaker__split=split)
    rows = ruled_out.order_by("pk").values_list("pk", "take__speaker_id", "take_id", "start", "end")
    return [
        Item(clip_id, speaker, (), partial(_cut, original, take_id, Span(start, end)))
        for clip_id, speaker, take_id, start, end in rows[:_MOST_NON_WORDS]
    ]


def _cut(original: Callable[[uuid.UUID], Audio], take_id: uuid.UUID, span: Span) -> Audio:
    return original(take_id).cut(span)


def recordings(test_set: TestSet) -> QuerySet[OutsideRecording]:
    """An outside set's files."""
    return OutsideRecording.objects.filter(speaker__test_set=test_set).order_by("pk")


def _outside_items(test_set: TestSet) -> list[Item]:
    respelled = Respeller(test_set.campaign, test_set.created_at)
    retired = set(test_set.campaign.retired_words)
    listed = [
        Item(-one.pk, -one.speaker_id, tuple(map(respelled, one.words)), partial(outside_audio, one))
        for one in recordings(test_set)
    ]
    return [item for item in listed if retired.isdisjoint(item.words)]


def outside_audio(recording: OutsideRecording) -> Audio:
    """The file, decoded. Raises `TakeDeleted` if it was withdrawn, or `FileNotFoundError` if storage has lost it."""
    try:
        with default_storage.open(recording.key) as file:
            return decode(file.read(), max_seconds=np.inf)
    except FileNotFoundError:
        if not OutsideRecording.objects.filter(pk=recording.pk).exists():
            raise files.TakeDeleted(f"{recording.key} has been deleted.") from None
        raise FileNotFoundError(f"Storage has lost the recording {recording.key}. Restore it from a backup.") from None
