"""What a model heard, as arrays to slice and score."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Value

from arqam.columns import store
from arqam.columns.arrays import Columns, narrowed
from arqam.columns.tables import OUTCOMES
from arqam.corpus import totals
from arqam.corpus.models import Campaign, Clip, Split, Take
from arqam.corpus.studies import answer_groups
from arqam.corpus.takes import exposure
from arqam.training.evaluation import lookup
from arqam.training.models import (
    HELD_OUT,
    Evaluation,
    ModelVersion,
    OutsideRecording,
    OutsideSpeaker,
    SnapshotClip,
    TestSet,
)
from recognizer.audio import Floats, Ints, Mask
from recognizer.evaluation import intervals
from recognizer.evaluation.intervals import Score
from recognizer.evaluation.metrics import confusion_matrix

TRAITS = ("dialect", "gender", "age_band")
NO_SCORE = Score(0, 0, 0)

# In place of a signal-to-noise ratio, where no noise was added.
_CLEAN = 999
_NO_WORD = -1
_COLUMNS = ("label", "heard", "confidence", "snr_db")


@dataclass(frozen=True, eq=False)
class Results:
    """One entry for each outcome. `said` and `heard` index the vocabulary, with -1 for no word.

    The ids of an outside set's recordings and speakers are negated. `confidence` is NaN where a model gave none.
    """

    clip: Ints
    speaker: Ints
    named: Mask
    said: Ints
    heard: Ints
    confidence: Floats
    snr_db: Ints

    def __getitem__(self, chosen: Mask | Ints) -> "Results":
        positions = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return Results(*(getattr(self, column.name).take(positions) for column in fields(self)))

    def __len__(self) -> int:
        return len(self.clip)

    @property
    def right(self) -> Mask:
        return self.said == self.heard

    @property
    def has_confidence(self) -> bool:
        return len(self) > 0 and not np.isnan(self.confidence).any()

    @property
    def words(self) -> "Results":
        """The vocabulary's words, with no noise added."""
        return self[(self.said >= 0) & (self.snr_db == _CLEAN)]

    @property
    def non_words(self) -> "Results":
        """The sounds that are no word of the vocabulary."""
        return self[self.said < 0]

    def in_noise(self) -> dict[int | None, "Results"]:
        """The noisy clips by signal-to-noise ratio, highest first. Before them, under None, is each without noise."""
        noisy = self[self.snr_db != _CLEAN]
        if not len(noisy):
            return {}
        clean = self.words
        levels: dict[int | None, Results] = {None: clean[np.isin(clean.clip, noisy.clip)]}
        for level in np.unique(noisy.snr_db)[::-1]:
            levels[int(level)] = noisy[noisy.snr_db == level]
        return levels

    def score(self, hits: Mask | None = None) -> Score:
        """The share that is right, or the share of `hits`."""
        if hits is None:
            hits = self.right
        return score_of(hits, self.speaker, named=bool(self.named.any()))

    def by_speaker(self, hits: Mask | None = None) -> tuple[Ints, Ints]:
        """How many clips each speaker has right, or has among `hits`, and how many in all."""
        return _by_speaker(self.right if hits is None else hits, self.speaker)

    def by(self, trait: Mapping[int, str]) -> dict[str, "Results"]:
        """The results of each group of speakers. `trait` gives the group for a speaker's id."""
        speakers, index = _numbered(self.speaker)
        groups, group_of = np.unique([trait.get(speaker, "") for speaker in speakers.tolist()], return_inverse=True)
        return {str(groups[number]): group for number, group in self.grouped(group_of.take(index)).items()}

    def grouped(self, numbers: Ints) -> dict[int, "Results"]:
        """The results that have each number, in rising order. `numbers` has one, from 0, for each outcome."""
        order = np.argsort(narrowed(numbers), kind="stable")
        parts = np.split(order, np.cumsum(np.bincount(numbers)))
        return {number: self[part] for number, part in enumerate(parts) if len(part)}

    def matrix(self, words: int) -> Ints:
        """The confusion matrix, for a vocabulary of so many words."""
        return confusion_matrix(words, self.said, self.heard)

    @classmethod
    def joined(cls, parts: Iterable["Results"]) -> "Results":
        """Several results, one after another."""
        listed = list(parts)
        return cls(*(np.concatenate([getattr(part, column.name) for part in listed]) for column in fields(cls)))


def counted(evaluation: Evaluation, **traits: str) -> Columns:
    """The outcomes that figures count, of speakers with these traits. They are those of `of_counted_speakers`.

    `clip` and `speaker` are as `Results` has them.
    """
    return _counted(evaluation, traits, totals.clips(evaluation.campaign))


def _counted(evaluation: Evaluation, traits: Mapping[str, str], clips: Columns) -> Columns:
    campaign = evaluation.campaign
    is_outside = evaluation.test_set.is_outside
    item = "recording" if is_outside else "clip"
    outcomes = store.read(OUTCOMES, evaluation.pk, item, *_COLUMNS)
    items = _recordings(evaluation.test_set) if is_outside else clips
    positions, is_counted = items.find(outcomes[item])
    scored = items.where(positions[is_counted])
    is_kept = scored.among("speaker", _counted_speakers(evaluation, traits).values_list("pk", flat=True))
    if not is_outside:
        is_kept &= totals.is_unblocked(campaign, scored)
    is_kept &= ~outcomes.among("label", campaign.retired_words)[is_counted]
    kept = outcomes.where(np.flatnonzero(is_counted)[is_kept])
    sign = -1 if is_outside else 1
    identities = {"clip": sign * scored["id"][is_kept], "speaker": sign * scored["speaker"][is_kept].astype(int)}
    return Columns(kept.arrays | identities, kept.texts)


def _recordings(test_set: TestSet) -> Columns:
    rows = OutsideRecording.objects.filter(speaker__test_set=test_set).order_by("pk").values_list("pk", "speaker")
    ids, speakers = np.array(list(rows), int).reshape(-1, 2).T
    return Columns({"id": ids, "speaker": speakers}, {})


def of_counted_speakers(evaluation: Evaluation, traits: Mapping[str, str]) -> Q:
    """Keeps the answers to speakers with these traits, unless blocked or since merged into another split."""
    speakers = _counted_speakers(evaluation, traits)
    if evaluation.test_set.is_outside:
        return Q(recording__speaker__in=speakers)
    return Q(clip__take__speaker__in=speakers) & ~Q(clip__take__in=Take.objects.blocked())


def _counted_speakers(evaluation: Evaluation, traits: Mapping[str, str]) -> QuerySet[Any]:
    test_set = evaluation.test_set
    campaign = evaluation.campaign
    if test_set.is_outside:
        has_only_own_traits = set(traits) <= set(TRAITS)
        return test_set.speakers.filter(**traits) if has_only_own_traits else test_set.speakers.none()
    speakers = answer_groups.speakers_with(campaign, traits)
    if test_set.split == HELD_OUT:
        # A held-out speaker may since have been merged with one whom the run trained on.
        frozen = test_set.snapshot.clips if test_set.snapshot else SnapshotClip.objects.none()
        # Few have been merged, so the search starts from their clips.
        with_aliases = campaign.speakers.exclude(merged_into=None).values("merged_into")
        merged = frozen.filter(clip__in=Clip.objects.filter(take__speaker__in=with_aliases))
        is_scored = Exists(evaluation.outcomes.filter(clip=OuterRef("clip")))
        trained = merged.filter(~is_scored, split=Split.TRAIN).exclude(label="")
        speakers = speakers.exclude(pk__in=trained.values("clip__take__speaker"))
    else:
        # A copy may have been found, or have joined the training split, after the model was scored.
        speakers = speakers.filter(split=test_set.split).exclude(pk__in=exposure.speakers_heard_in_training(campaign))
    return speakers


def identity_columns(test_set: TestSet) -> tuple[Any, Any, Any]:
    """What gives an answer's `clip`, `speaker` and `named`, as `Results` has them."""
    if test_set.is_outside:
        return -F("recording_id"), -F("recording__speaker_id"), Value(_names_speakers(test_set))
    return "clip_id", "clip__take__speaker", Value(True)


def _names_speakers(test_set: TestSet) -> bool:
    return not test_set.is_outside or test_set.speakers.exclude(name="").exists()


def of(evaluation: Evaluation | None, **traits: str) -> Results:
    """An evaluation's `counted` outcomes. With no evaluation there are none."""
    return of_each([evaluation], **traits)[0]


def of_each(evaluations: Sequence[Evaluation | None], **traits: str) -> list[Results]:
    """Like `of`, for several. A campaign's clips are read once."""
    clips = {campaign: totals.clips(campaign) for campaign in {one.campaign for one in evaluations if one}}
    return [
        _as_results(one, _counted(one, traits, clips[one.campaign])) if one else from_rows([], [])
        for one in evaluations
    ]


def _as_results(evaluation: Evaluation, outcomes: Columns) -> Results:
    vocabulary = evaluation.campaign.vocabulary
    return Results(
        outcomes["clip"],
        outcomes["speaker"],
        np.full(len(outcomes), _names_speakers(evaluation.test_set)),
        outcomes.indexes("label", vocabulary).astype(int),
        outcomes.indexes("heard", vocabulary).astype(int),
        outcomes["confidence"],
        np.nan_to_num(outcomes["snr_db"], nan=_CLEAN).astype(int),
    )


def from_rows(rows: Iterable[tuple[Any, ...]], vocabulary: Iterable[str]) -> Results:
    """Each row has the fields of `Results` in order, with words in place of their indexes."""
    index = {word: number for number, word in enumerate(vocabulary)}
    clip, speaker, named, said, heard, confidence, snr_db = list(zip(*rows, strict=True)) or [()] * len(fields(Results))
    return Results(
        np.array(clip, int),
        np.array(speaker, int),
        np.array(named, bool),
        np.array([index.get(word, _NO_WORD) for word in said], int),
        np.array([index.get(word, _NO_WORD) for word in heard], int),
        np.array(confidence, float),
        np.array([_CLEAN if level is None else level for level in snr_db], int),
    )


def load(version: ModelVersion, split: str, **traits: str) -> Results:
    """The results of a version's evaluation on one split, which `lookup.of_version` chooses."""
    return of(lookup.of_version(version, split), **traits)


def score_of(hits: Mask, speaker: Ints, *, named: bool) -> Score:
    """The share of hits. Where no speaker is named, each clip stands alone in the interval, and `speakers` is 0."""
    score = intervals.score(*_by_speaker(hits, speaker))
    return score if named else replace(score, speakers=0)


def _by_speaker(hits: Mask, speaker: Ints) -> tuple[Ints, Ints]:
    _ids, speakers = _numbered(speaker)
    return np.bincount(speakers, hits).astype(int), np.bincount(speakers)


def _numbered(speaker: Ints) -> tuple[Ints, Ints]:
    """As `np.unique` with its inverse. A take's clips are neighbours, so only the first of each run is sorted."""
    starts = np.flatnonzero(np.diff(speaker, prepend=speaker[:1] - 1))
    ids, index = np.unique(speaker[starts], return_inverse=True)
    return ids, np.repeat(index, np.diff(starts, append=len(speaker)))


def trait_of(campaign: Campaign, name: str) -> dict[int, str]:
    """One of the `TRAITS`, or the answer to a released question, by speaker's id."""
    if name.startswith(answer_groups.PREFIX):
        return answer_groups.group_by_speaker(answer_groups.released(campaign)[name])
    outside = OutsideSpeaker.objects.filter(test_set__campaign=campaign).exclude(**{name: ""})
    return totals.speakers(campaign, name).as_dict(name) | dict(outside.values_list(-F("pk"), name))


def as_json(score: Score) -> dict[str, Any]:
    return {"accuracy": score.accuracy, **asdict(score)}
