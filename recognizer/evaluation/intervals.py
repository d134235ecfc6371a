"""How far a figure can be trusted. A speaker's clips succeed or fail together, so speakers are what is resampled."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from recognizer.audio import Floats, Ints

FEWEST_SPEAKERS = 3
FEWEST_CLIPS = 10
TAIL_PROBABILITY = 0.025

# The least correlation assumed between one speaker's clips. A few speakers who happen to agree do not show that all do.
_LEAST_CORRELATION = 0.05
_NEGLIGIBLE_VARIANCE = 1e-15
_MOST_EXACT_SPEAKERS = 14
_PERMUTATIONS = 10_000


@dataclass(frozen=True)
class Score:
    """How many clips were right. `low` and `high` bound a 95% interval, or are None for too small a group."""

    right: int
    clips: int
    speakers: int
    low: float | None = None
    high: float | None = None

    @property
    def accuracy(self) -> float | None:
        return self.right / self.clips if self.clips else None


@dataclass(frozen=True)
class Sample:
    """What an interval is made from. `worth` is the number of independent clips that its clips are worth."""

    accuracy: float
    clips: float
    speakers: int
    worth: float

    @classmethod
    def of(cls, right: Ints, clips: Ints) -> "Sample":
        """From the counts of two or more speakers, who each have clips."""
        total = int(clips.sum())
        return cls(int(right.sum()) / total, total, len(clips), _effective_sample_size(right, clips))

    def bounds(self, tail: float = TAIL_PROBABILITY) -> tuple[float, float]:
        """A Clopper-Pearson interval, which leaves the probability `tail` on each side."""
        low, high = bounds(self.accuracy, self.clips, self.speakers, self.worth, tail)
        return float(low), float(high)


def bounds(accuracy: Any, clips: Any, speakers: Any, worth: Any, tail: float) -> tuple[Floats, Floats]:
    """`Sample.bounds`, for numbers or for arrays of them."""
    # The variance itself is uncertain when it comes from few speakers.
    t_ratio = special.stdtrit(clips - 1, tail) / special.stdtrit(speakers - 1, tail)
    size = worth * t_ratio**2
    successes = size * accuracy
    failures = size * (1 - accuracy)
    low = special.betaincinv(successes, failures + 1, tail)
    high = special.betaincinv(successes + 1, failures, 1 - tail)
    return np.where(successes, low, 0), np.where(failures, high, 1)


def score(right: Ints, clips: Ints) -> Score:
    """The accuracy and its interval, from each speaker's counts, by the method of Korn and Graubard (1998).

    Leaving out one speaker at a time gives the variance, and so the number of independent clips that the set is worth.
    That number goes into a Clopper-Pearson interval. A percentile bootstrap is far too narrow with few speakers, and
    has no width at all at 100%.
    """
    has_clips = clips > 0
    right = right[has_clips]
    clips = clips[has_clips]
    hits = int(right.sum())
    total = int(clips.sum())
    speakers = len(clips)
    if not can_be_judged(clips):
        return Score(hits, total, speakers)
    return Score(hits, total, speakers, *Sample.of(right, clips).bounds())


def can_be_judged(clips: Ints) -> bool:
    """Whether speakers with so many clips each, who all have some, are enough for an interval."""
    return len(clips) >= FEWEST_SPEAKERS and clips.sum() >= FEWEST_CLIPS


def _effective_sample_size(right: Ints, clips: Ints) -> float:
    """How many independent clips these speakers' clips are worth."""
    hits = int(right.sum())
    total = int(clips.sum())
    speakers = len(clips)
    accuracy = hits / total
    without_each_speaker = (hits - right) / (total - clips)
    variance = (speakers - 1) * float(np.var(without_each_speaker))
    size = total / (1 + _LEAST_CORRELATION * (total / speakers - 1))
    if variance > _NEGLIGIBLE_VARIANCE:
        size = min(size, accuracy * (1 - accuracy) / variance)
    return size


def paired_test(gains: Ints) -> float:
    """The two-sided p-value for each speaker's gain in right clips, from swapping the two models within speakers."""
    gains = gains[gains != 0]
    observed = abs(gains.sum())
    if len(gains) <= _MOST_EXACT_SPEAKERS:
        # A row for each set of speakers that could be swapped, from the bits of the row's number.
        swapped = np.arange(2 ** len(gains))[:, None] >> np.arange(len(gains)) & 1
        totals = (1 - 2 * swapped) @ gains
        return float(np.mean(np.abs(totals) >= observed))
    # Speakers with gains of one size are interchangeable, so only the number of them that are swapped is drawn.
    sizes, counts = np.unique(np.abs(gains), return_counts=True)
    swapped_counts = np.random.default_rng(0).binomial(counts, 0.5, (_PERMUTATIONS, len(counts)))
    totals = (counts - 2 * swapped_counts) @ sizes
    as_extreme = np.count_nonzero(np.abs(totals) >= observed)
    return float((as_extreme + 1) / (_PERMUTATIONS + 1))
