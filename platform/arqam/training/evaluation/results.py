"""What a model heard, as arrays to slice and score."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
from django.db.models import F, Q, QuerySet, Value

from arqam.corpus.models import Campaign, Split, Take
from arqam.corpus.studies import answer_groups
from arqam.corpus.takes import exposure
from arqam.training.evaluation import lookup
from arqam.training.models import HELD_OUT, Evaluation, ModelVersion, Outcome, OutsideSpeaker, SnapshotClip, TestSet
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
        return Results(*(getattr(self, column.name)[chosen] for column in fields(self)))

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

    def by(self, trait: Mapping[int, str]) -> dict[str, "Results"]:
        """The results of each group of speakers. `trait` gives the group for a speaker's id."""
        speakers, index = np.unique(self.speaker, return_inverse=True)
        groups, group_of = np.unique([trait.get(int(speaker), "") for speaker in speakers], return_inverse=True)
        return {str(group): self[group_of[index] == number] for number, group in enumerate(groups)}

    def matrix(self, words: int) -> list[list[int]]:
        """The confusion matrix, for a vocabulary of so many words."""
        heard = [None if index < 0 else index for index in self.heard.tolist()]
        return confusion_matrix(range(words), zip(self.said.tolist(), heard, strict=True))

    @classmethod
    def joined(cls, parts: Iterable["Results"]) -> "Results":
        """Several results, one after another."""
        listed = list(parts)
        return cls(*(np.concatenate([getattr(part, column.name) for part in listed]) for column in fields(cls)))


def counted(evaluation: Evaluation, **traits: str) -> QuerySet[Outcome]:
    """The outcomes that figures count, of speakers with these traits. See `of_counted_speakers`."""
    outcomes = evaluation.outcomes.exclude(label__in=evaluation.campaign.retired_words)
    return outcomes.filter(of_counted_speakers(evaluation, traits))


def of_counted_speakers(evaluation: Evaluation, traits: Mapping[str, str]) -> Q:
    """Keeps the answers to speakers with these traits, unless blocked or since merged into another split."""
    test_set = evaluation.test_set
    campaign = evaluation.campaign
    if test_set.is_outside:
        has_only_own_traits = set(traits) <= set(TRAITS)
        outside = test_set.speakers.filter(**traits) if has_only_own_traits else test_set.speakers.none()
        return Q(recording__speaker__in=outside)
    speakers = answer_groups.speakers_with(campaign, traits)
    if test_set.split == HELD_OUT:
        # A held-out speaker may since have been merged with one whom the run trained on.
        frozen = test_set.snapshot.clips if test_set.snapshot else SnapshotClip.objects.none()
        merged = frozen.filter(clip__take__speaker__aliases__isnull=False)
        scored = evaluation.outcomes.values("clip")
        trained = merged.filter(split=Split.TRAIN).exclude(label="").exclude(clip__in=scored)
        speakers = speakers.exclude(pk__in=trained.values("clip__take__speaker"))
    else:
        # A copy may have been found, or have joined the training split, after the model was scored.
        speakers = speakers.filter(split=test_set.split).exclude(pk__in=exposure.speakers_heard_in_training(campaign))
    return Q(clip__take__speaker__in=speakers) & ~Q(clip__take__in=Take.objects.blocked())


def identity_columns(test_set: TestSet) -> tuple[Any, Any, Any]:
    """What gives an answer's `clip`, `speaker` and `named`, as `Results` has them."""
    if test_set.is_outside:
        is_named = Value(test_set.speakers.exclude(name="").exists())
        return -F("recording_id"), -F("recording__speaker_id"), is_named
    return "clip_id", "clip__take__speaker", Value(True)


def of(evaluation: Evaluation | None, **traits: str) -> Results:
    """An evaluation's `counted` outcomes. With no evaluation there are none."""
    if evaluation is None:
        return from_rows([], [])
    rows = counted(evaluation, **traits).values_list(*identity_columns(evaluation.test_set), *_COLUMNS)
    return from_rows(rows, evaluation.campaign.vocabulary)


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
    _ids, speakers = np.unique(speaker, return_inverse=True)
    score = intervals.score(np.bincount(speakers, hits), np.bincount(speakers))
    return score if named else replace(score, speakers=0)


def trait_of(campaign: Campaign, name: str) -> dict[int, str]:
    """One of the `TRAITS`, or the answer to a released question, by speaker's id."""
    if name.startswith(answer_groups.PREFIX):
        return answer_groups.group_by_speaker(answer_groups.released(campaign)[name])
    outside = OutsideSpeaker.objects.filter(test_set__campaign=campaign).exclude(**{name: ""})
    return dict(campaign.speakers.values_list("pk", name)) | dict(outside.values_list(-F("pk"), name))


def as_json(score: Score) -> dict[str, Any]:
    return {"accuracy": score.accuracy, **asdict(score)}
