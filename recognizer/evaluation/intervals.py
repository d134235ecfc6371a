"""How far a figure can be trusted. A speaker's clips succeed or fail together, so speakers are what is resampled."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from recognizer.audio import Ints

FEWEST_SPEAKERS, FEWEST_CLIPS = 3, 10

_TAIL = 0.025
# The least correlation assumed between one speaker's clips. A few speakers who happen to agree do not show that all do.
_LEAST_LIKENESS = 0.05
_MOST_EXACT_SPEAKERS, _PERMUTATIONS = 14, 10_000


@dataclass(frozen=True)
class Score:
    """`low` and `high` bound a 95% interval. They are None for a group too small to judge."""

    right: int
    clips: int
    speakers: int
    low: float | None = None
    high: float | None = None

    @property
    def accuracy(self) -> float | None:
        return self.right / self.clips if self.clips else None


def score(right: Ints, clips: Ints) -> Score:
    """From each speaker's counts, by the method of Korn and Graubard (1998).

    Leaving out one speaker at a time gives the variance, and so the number of independent clips that the set is worth.
    That number goes into a Clopper-Pearson interval. A percentile bootstrap is far too narrow with few speakers, and
    has no width at all at 100%.
    """
    right, clips = right[clips > 0], clips[clips > 0]
    hits, total, speakers = int(right.sum()), int(clips.sum()), len(clips)
    if speakers < FEWEST_SPEAKERS or total < FEWEST_CLIPS:
        return Score(hits, total, speakers)
    share = hits / total
    variance = (speakers - 1) * float(np.var((hits - right) / (total - clips)))
    worth = total / (1 + _LEAST_LIKENESS * (total / speakers - 1))
    worth = min(worth, share * (1 - share) / variance) if variance > 1e-15 else worth
    worth *= (special.stdtrit(total - 1, _TAIL) / special.stdtrit(speakers - 1, _TAIL)) ** 2
    low = special.betaincinv(worth * share, worth * (1 - share) + 1, _TAIL) if hits else 0
    high = special.betaincinv(worth * share + 1, worth * (1 - share), 1 - _TAIL) if hits < total else 1
    return Score(hits, total, speakers, float(low), float(high))


def paired_test(gains: Ints) -> float:
    """The two-sided p-value for each speaker's gain in right clips, from swapping the two models within speakers."""
    gains = gains[gains != 0]
    if len(gains) <= _MOST_EXACT_SPEAKERS:
        swapped = np.arange(2 ** len(gains))[:, None] >> np.arange(len(gains)) & 1
        return float(np.mean(np.abs((1 - 2 * swapped) @ gains) >= abs(gains.sum())))
    # Speakers with gains of one size are interchangeable, so only the number of them that are swapped is drawn.
    sizes, counts = np.unique(np.abs(gains), return_counts=True)
    totals = (counts - 2 * np.random.default_rng(0).binomial(counts, 0.5, (_PERMUTATIONS, len(counts)))) @ sizes
    return float((np.sum(np.abs(totals) >= abs(gains.sum())) + 1) / (_PERMUTATIONS + 1))
