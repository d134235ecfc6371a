"""What a version heard, as arrays to slice and score."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
from django.db.models import QuerySet

from arqam.corpus.models import Campaign, Split, Take
from arqam.corpus.takes import exposure
from arqam.training.models import HELD_OUT, ModelVersion, Outcome, SnapshotClip
from recognizer.audio import Floats, Ints, Mask
from recognizer.evaluation import intervals
from recognizer.evaluation.intervals import Score
from recognizer.evaluation.metrics import confusion_matrix

TRAITS = ("dialect", "gender", "age_band")

_SPEAKER = "clip__take__speaker"
_CLEAN = 999


@dataclass(frozen=True, eq=False)
class Results:
    """One entry for each outcome. `said` and `heard` index the vocabulary, with -1 for no word."""

    clip: Ints
    speaker: Ints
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
    def words(self) -> "Results":
        return self[(self.said >= 0) & (self.snr_db == _CLEAN)]

    @property
    def non_words(self) -> "Results":
        return self[self.said < 0]

    def in_noise(self) -> dict[int | None, "Results"]:
        """By level, after those same clips without noise."""
        noisy = self[self.snr_db != _CLEAN]
        levels: dict[int | None, Results] = {
            int(level): noisy[noisy.snr_db == level] for level in np.unique(noisy.snr_db)[::-1]
        }
        clean = self.words
        return {None: clean[np.isin(clean.clip, noisy.clip)], **levels} if levels else {}

    def score(self, hits: Mask | None = None) -> Score:
        """The share that is right, or the share of `hits`."""
        speakers = np.unique(self.speaker, return_inverse=True)[1]
        return intervals.score(np.bincount(speakers, self.right if hits is None else hits), np.bincount(speakers))

    def by(self, trait: Mapping[int, str]) -> dict[str, "Results"]:
        """`trait` gives each speaker's group."""
        speakers, index = np.unique(self.speaker, return_inverse=True)
        groups, group_of = np.unique([trait.get(int(one), "") for one in speakers], return_inverse=True)
        return {str(group): self[group_of[index] == number] for number, group in enumerate(groups)}

    def matrix(self, words: int) -> list[list[int]]:
        heard = [None if index < 0 else index for index in self.heard.tolist()]
        return confusion_matrix(range(words), zip(self.said.tolist(), heard, strict=True))

    @classmethod
    def joined(cls, parts: Iterable["Results"]) -> "Results":
        columns = zip(*([getattr(part, column.name) for column in fields(cls)] for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))


def reported_split(version: ModelVersion) -> str:
    return HELD_OUT if version.run.holds_out else Split.TEST


def counted(version: ModelVersion, split: str, **traits: str) -> QuerySet[Outcome]:
    """The outcomes that figures count: none that is blocked, or whose speaker was since merged into another split."""
    wanted = traits if split == HELD_OUT else {**traits, "split": split}
    found = version.outcomes.filter(split=split, **{f"{_SPEAKER}__{name}": x for name, x in wanted.items() if x})
    found = found.exclude(clip__take__in=Take.objects.blocked())
    if split != HELD_OUT:
        # A copy may have been found, or have joined the training split, after the version was scored.
        return found.exclude(**{f"{_SPEAKER}__in": exposure.speakers_heard_in_training(version.campaign)})
    merged = SnapshotClip.objects.filter(snapshot=version.run.snapshot, take__speaker__aliases__isnull=False)
    trained = merged.filter(split=Split.TRAIN).exclude(label="").exclude(clip__in=version.outcomes.values("clip"))
    return found.exclude(**{f"{_SPEAKER}__in": trained.values("take__speaker")})


def load(version: ModelVersion, split: str, **traits: str) -> Results:
    index = {word: number for number, word in enumerate(version.campaign.vocabulary)}
    rows = counted(version, split, **traits).values_list("clip_id", _SPEAKER, "label", "heard", "confidence", "snr_db")
    clip, speaker, said, heard, confidence, snr_db = list(zip(*rows, strict=True)) or [()] * 6
    return Results(
        np.array(clip, int),
        np.array(speaker, int),
        np.array([index.get(word, -1) for word in said], int),
        np.array([index.get(word, -1) for word in heard], int),
        np.array(confidence, float),
        np.array([_CLEAN if level is None else level for level in snr_db], int),
    )


def trait_of(campaign: Campaign, name: str) -> dict[int, str]:
    return dict(campaign.speakers.values_list("pk", name))


def as_json(score: Score) -> dict[str, Any]:
    return {"accuracy": score.accuracy, **asdict(score)}
