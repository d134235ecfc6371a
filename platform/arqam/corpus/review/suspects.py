"""Rank approved clips by how strongly models that never heard their speaker disagree with their labels."""

import heapq
import math
import random
import statistics
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from arqam.corpus.models import Campaign, Clip, ClipStatus
from arqam.corpus.takes import exposure, wavs
from arqam.jobs.batches import batched
from recognizer.audio import Floats, Span
from recognizer.models.softmax import log_softmax
from recognizer.models.word_head import USUAL_TEMPERATURE
from recognizer.systems.instant import Instant

_FEWEST_CLIPS = 10
_MOST_TEACHERS = 4000
_MOST_TEACHERS_OF_A_GROUP = 400
# After a training run, which must not wait for the whole of a large corpus to be heard.
_MOST_NEW_CLIPS = 10_000
_CLIPS_AT_ONCE = 500
_FOLDS = 5
_LEAST_CHANCE = 1e-4
_CONFIRMED = Q(confirmed_label=F("label"))

# A speaker's id, and which fold of their takes.
_Group = tuple[int, int]


@dataclass(frozen=True)
class _Row:
    """An approved clip. `at_intake` is the chance that its label was given then, by a model that had not heard it."""

    pk: int
    label: str
    take_id: uuid.UUID
    span: Span
    group: _Group
    at_intake: float | None


def rank(campaign: Campaign, *, only_new: bool = False) -> None:
    """Store the `suspicion` of each approved clip. With `only_new`, a large corpus keeps most of those that it has.

    Two opinions are averaged: that of a word head fitted on the other speakers, and the model's from intake.
    """
    approved = campaign.clips.filter(status=ClipStatus.APPROVED)
    has_one_speaker = approved.values("take__speaker").order_by().distinct().count() == 1
    teachers, vectors = _described(_teachers(_rows(campaign, approved, has_one_speaker)))
    if len({row.label for row in teachers}) < 2 or len(teachers) < _FEWEST_CLIPS:
        return
    judge = _Judge(teachers, vectors)
    _store(judge.suspicions(teachers, vectors))
    rest = approved.exclude(pk__in=[row.pk for row in teachers]).exclude(_CONFIRMED).order_by("take__speaker", "pk")
    if only_new:
        rest = rest.filter(suspicion=None)[:_MOST_NEW_CLIPS]
    for ids in batched(np.fromiter(rest.values_list("pk", flat=True).iterator(), int), _CLIPS_AT_ONCE):
        rows = list(_rows(campaign, approved.filter(pk__in=ids), has_one_speaker))
        _store(judge.suspicions(*_described(rows)))


def confirm(clip_ids: Iterable[int]) -> None:
    """Take those of these clips that are approved off the list, for as long as they keep their labels."""
    approved = Clip.objects.filter(pk__in=clip_ids, status=ClipStatus.APPROVED)
    approved.update(confirmed_label=F("label"), suspicion=None)


class _Judge:
    """A word head that is fitted once, and forgets each group's clips while it judges that group."""

    def __init__(self, teachers: list[_Row], vectors: Floats) -> None:
        self._words = {word: index for index, word in enumerate(sorted({row.label for row in teachers}))}
        self._labels = np.array([self._words[row.label] for row in teachers])
        self._taught_by = _by_group(teachers)
        self._fit = Instant().head_fit(vectors, self._labels, vocabulary_size=len(self._words), seed=0)

    def suspicions(self, rows: list[_Row], vectors: Floats) -> dict[_Row, float | None]:
        """In nats. None where nobody else has said the word, and no model had an opinion at intake."""
        suspicions = {}
        for group, members in _by_group(rows).items():
            left_out = self._taught_by.get(group, [])
            said_by_others = set(np.delete(self._labels, left_out).tolist())
            scores = self._fit.without(left_out).scores(vectors[members])
            for index, log_chances in zip(members, log_softmax(scores / USUAL_TEMPERATURE), strict=True):
                row = rows[index]
                word = self._words.get(row.label)
                opinions = [-float(log_chances[word])] if word in said_by_others else []
                if row.at_intake is not None:
                    opinions.append(-math.log(max(row.at_intake, _LEAST_CHANCE)))
                suspicions[row] = statistics.fmean(opinions) if opinions else None
        return suspicions


def _rows(campaign: Campaign, clips: QuerySet[Clip], has_one_speaker: bool) -> Iterator[_Row]:
    heard_before = Exists(exposure.heard_by_starters(campaign).filter(pk=OuterRef("take")))
    fields = ("pk", "label", "take_id", "start", "end", "take__speaker", "take__speaker__known", "confidence")
    rows = clips.order_by("pk").values_list(*fields, heard_before).iterator()
    for pk, label, take_id, start, end, speaker, known, confidence, was_heard in rows:
        # The clips with no named speaker may be by many people, and a lone speaker has nobody to be compared with.
        fold = take_id.int % _FOLDS if has_one_speaker or not known else 0
        yield _Row(pk, label, take_id, Span(start, end), (speaker, fold), None if was_heard else confidence)


def _teachers(rows: Iterable[_Row]) -> list[_Row]:
    """A random sample of bounded size, in which no group is too large to leave out at once."""
    rng = random.Random(0)
    # By the take, since one clip costs as much to decode as all of them.
    places: dict[uuid.UUID, float] = defaultdict(rng.random)
    sample = heapq.nsmallest(_MOST_TEACHERS, rows, key=lambda row: places[row.take_id])
    return [sample[index] for members in _by_group(sample).values() for index in members[:_MOST_TEACHERS_OF_A_GROUP]]


def _by_group(rows: list[_Row]) -> dict[_Group, list[int]]:
    members = defaultdict(list)
    for index, row in enumerate(rows):
        members[row.group].append(index)
    return dict(members)


def _described(rows: list[_Row]) -> tuple[list[_Row], Floats]:
    """The rows whose audio is still there, and a vector for each."""
    by_take = defaultdict(list)
    for row in rows:
        by_take[row.take_id].append(row)
    vectors: dict[_Row, Floats] = {}
    for take_id, of_take in by_take.items():
        with suppress(FileNotFoundError):
            clips = wavs.read_clips(take_id, [row.span for row in of_take])
            vectors.update(zip(of_take, map(Instant().describe, clips), strict=True))
    found = [row for row in rows if row in vectors]
    return found, np.array([vectors[row] for row in found])


def _store(suspicions: dict[_Row, float | None]) -> None:
    for batch in batched(suspicions.items(), _CLIPS_AT_ONCE):
        with transaction.atomic():
            for row, suspicion in batch:
                Clip.objects.filter(pk=row.pk, label=row.label).exclude(_CONFIRMED).update(suspicion=suspicion)
