import itertools
import math

import numpy as np
import pytest

from recognizer.evaluation import gaps
from recognizer.evaluation.gaps import gap
from recognizer.evaluation.intervals import Sample


def drawn(rng, accuracies, speakers, likeness=15):
    """Each group's counts. A speaker has an accuracy of their own, around their group's."""
    groups = {}
    for name, accuracy in enumerate(accuracies):
        clips = rng.integers(10, 60, speakers)
        own = rng.beta(accuracy * likeness, (1 - accuracy) * likeness, speakers)
        groups[str(name)] = (rng.binomial(clips, own), clips)
    return groups


@pytest.mark.parametrize(
    ("accuracies", "speakers"),
    [
        ([0.8] * 2, 30),
        ([0.8] * 6, 20),
        ([0.97] * 6, 4),
        ([0.9, 0.6], 3),
        ([0.9, 0.7], 30),
        ([0.95, 0.95, 0.95, 0.7, 0.7, 0.7], 10),
        ([0.99, 0.9, 0.85, 0.8], 6),
    ],
)
def test_the_interval_covers_the_true_gap(accuracies, speakers, monkeypatch):
    monkeypatch.setattr(gaps, "_speakers_to_halve", lambda groups: 0)
    rng = np.random.default_rng(0)
    found = [gap(drawn(rng, accuracies, speakers)) for _ in range(300)]
    truth = max(accuracies) - min(accuracies)
    assert np.mean([each.low <= truth <= each.high for each in found]) >= 0.93
    assert all(each.low <= each.size <= each.high for each in found)
    if truth and speakers >= 10:
        assert np.mean([each.low > 0 for each in found]) > 0.9


@pytest.mark.parametrize(("accuracies", "speakers"), [([0.9, 0.7], 4), ([0.95, 0.9, 0.8], 12), ([0.9] * 4, 6)])
def test_that_many_more_speakers_halve_the_interval(accuracies, speakers):
    rng = np.random.default_rng(0)
    ratios = []
    for _ in range(30):
        before = gap(drawn(rng, accuracies, speakers))
        after = gap(drawn(rng, accuracies, speakers + before.more_speakers))
        ratios.append((after.high - after.low) / (before.high - before.low))
    assert 0.35 < np.median(ratios) < 0.6


def test_a_group_too_small_to_judge_is_neither_best_nor_worst():
    clips = np.full(4, 50)
    small = {"pair": (np.array([1, 2]), clips[:2]), "flawless": (clips, clips)}
    assert gap(small) is None
    found = gap(small | {"weak": (np.array([30, 35, 40, 35]), clips)})
    assert (found.best, found.worst, found.groups) == ("flawless", "weak", ("flawless", "weak"))
    assert found.size == pytest.approx(0.3)
    tie = gap({"a": (clips, clips), "b": (clips, clips)})
    assert tie.best != tie.worst
    assert tie.low == tie.size == 0 < tie.high


def plain_bounds(samples, more):
    """Pair by pair."""
    grown = [
        Sample(one.accuracy, one.clips * growth, one.speakers + more, one.worth * growth)
        for one in samples
        for growth in [1 + more / one.speakers]
    ]
    pairs = list(itertools.permutations(grown, 2))
    lows, highs = [], []
    for first, second in pairs:
        difference = first.accuracy - second.accuracy
        tail = 0.05 / len(pairs)
        lows.append(
            difference - math.hypot(first.accuracy - first.bounds(tail)[0], second.bounds(tail)[1] - second.accuracy)
        )
        highs.append(difference + math.hypot(first.bounds()[1] - first.accuracy, second.accuracy - second.bounds()[0]))
    return max(0, *lows), max(highs)


@pytest.mark.parametrize(("accuracies", "speakers"), [([0.9, 0.7], 3), ([0.99, 0.9, 0.85, 0.6], 12), ([0.9] * 5, 40)])
def test_the_gap_equals_one_worked_out_pair_by_pair(accuracies, speakers):
    groups = drawn(np.random.default_rng(0), accuracies, speakers)
    samples = [Sample.of(*group) for group in groups.values()]
    found = gap(groups)
    assert (found.low, found.high) == pytest.approx(plain_bounds(samples, 0))
    too_few, enough = (np.ptp(plain_bounds(samples, found.more_speakers - less)) for less in (1, 0))
    assert enough <= (found.high - found.low) / 2 < too_few
