"""The gap between the best and the worst of several groups of speakers, such as dialects."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import astuple, dataclass

import numpy as np

from recognizer.audio import Floats, Ints
from recognizer.evaluation.intervals import TAIL_PROBABILITY, Sample, bounds, can_be_judged

_MOST_SPEAKERS_NEEDED = 10**6


@dataclass(frozen=True)
class Gap:
    """The best group's accuracy less the worst's, with a 95% interval for the true gap among all of `groups`.

    `more_speakers` in each of those groups would halve the interval, if they were like the present ones.
    """

    best: str
    worst: str
    size: float
    low: float
    high: float
    groups: tuple[str, ...]
    more_speakers: int


def gap(counts: Mapping[str, tuple[Ints, Ints]]) -> Gap | None:
    """The gap, from the right clips and all clips of each group's speakers, who each have some.

    A group too small to have an interval is left out. None if fewer than two remain.
    """
    samples = {name: Sample.of(*group) for name, group in counts.items() if can_be_judged(group[1])}
    if len(samples) < 2:
        return None
    worst, *_between, best = sorted(samples, key=lambda name: samples[name].accuracy)
    size = samples[best].accuracy - samples[worst].accuracy
    groups = np.array([astuple(sample) for sample in samples.values()])
    return Gap(best, worst, size, *_bounds(groups), tuple(samples), _speakers_to_halve(groups))


def _bounds(groups: Floats, more: int = 0) -> tuple[float, float]:
    """An interval for the largest difference between any two groups, each a row with the fields of a `Sample`.

    Chance alone parts the extremes, and the more so the more groups there are. So the lower bound must hold for every
    ordered pair at once (Bonferroni). The upper need hold only for the truly widest pair, whichever that is.
    With `more`, it is as it would be if each group had so many more speakers like its own.
    """
    accuracy, clips, speakers, worth = groups.T
    growth = 1 + more / speakers
    grown = (accuracy, clips * growth, speakers + more, worth * growth)
    pairs = len(groups) * (len(groups) - 1)
    differences = np.subtract.outer(accuracy, accuracy)
    np.fill_diagonal(differences, -np.inf)

    # Each difference's interval comes from the two groups' own, as in Newcombe (1998).
    low, high = bounds(*grown, TAIL_PROBABILITY * 2 / pairs)
    least = differences - np.sqrt(np.add.outer((accuracy - low) ** 2, (high - accuracy) ** 2))
    low, high = bounds(*grown, TAIL_PROBABILITY)
    most = differences + np.sqrt(np.add.outer((high - accuracy) ** 2, (accuracy - low) ** 2))
    return max(float(least.max()), 0.0), float(most.max())


def _speakers_to_halve(groups: Floats) -> int:
    """The fewest speakers to add to every group, for an interval half as wide."""

    def width(more: int) -> float:
        low, high = _bounds(groups, more)
        return high - low

    wanted = width(0) / 2
    too_few = 0
    # An interval narrows as the root of the speakers, so this is usually enough.
    enough = 4 * int(np.median(groups[:, 2]))
    while enough < _MOST_SPEAKERS_NEEDED and width(enough) > wanted:
        too_few = enough
        enough = min(2 * enough, _MOST_SPEAKERS_NEEDED)
    return bisect_left(range(enough), True, too_few, key=lambda more: width(more) <= wanted)
