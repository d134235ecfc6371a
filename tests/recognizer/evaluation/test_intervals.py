import numpy as np
import pytest
from scipy import stats

from recognizer.evaluation.intervals import paired_test, score


@pytest.mark.parametrize(
    ("speakers", "accuracy", "likeness"),
    [
        (3, 0.9, 20),
        (6, 0.7, 10),
        (6, 0.9, 20),
        (6, 0.99, 200),
        (20, 0.9, 10),
        (100, 0.8, 3),
        (6, 0.97, 5),
        (6, 0.9, 3),
        (20, 0.99, 20),
    ],
)
def test_intervals_cover_the_truth_where_intervals_over_clips_do_not(speakers, accuracy, likeness):
    rng, covered, naive, widths = np.random.default_rng(0), [], [], []
    for _ in range(1000):
        clips = rng.integers(30, 150, speakers)
        found = score(rng.binomial(clips, rng.beta(accuracy * likeness, (1 - accuracy) * likeness, speakers)), clips)
        covered.append(found.low <= accuracy <= found.high)
        naive.append(abs(found.accuracy - accuracy) <= 1.96 * np.sqrt(accuracy * (1 - accuracy) / found.clips))
        widths.append(found.high - found.low)
    assert np.mean(naive) < 0.92 <= np.mean(covered)
    assert speakers < 20 or likeness > 10 or np.mean(covered) < 0.975


def test_a_flawless_group_still_has_an_interval_and_a_small_one_has_none():
    flawless = score(np.full(6, 100), np.full(6, 100))
    assert 0.9 < flawless.low < 0.97 and flawless.high == 1
    assert score(np.array([90, 80, 0]), np.array([100, 100, 0])).low is None


@pytest.mark.parametrize("speakers", [2, 6, 12, 40])
def test_the_paired_test_agrees_with_scipy(speakers):
    gains = np.random.default_rng(speakers).integers(-3, 6, speakers)
    expected = stats.permutation_test([gains], np.sum, permutation_type="samples", rng=0).pvalue
    assert paired_test(gains) == pytest.approx(expected, abs=0.01 if speakers == 40 else 1e-9)
    assert paired_test(gains * 0) == 1
