"""NumPy's percentiles, without the preparation that takes it ten times as long as the work on a clip."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def percentile(values: ArrayLike, percent: float) -> Any:
    """`numpy.percentile` along the first axis. There must be at least one value."""
    array = np.asarray(values)
    place = (len(array) - 1) * (percent / 100)
    below = int(place)
    share = place - below
    parted = np.partition(array, below, axis=0)
    lower = parted[below]
    upper = parted[below + 1 :].min(axis=0) if share else lower
    if share < 0.5:
        return lower + (upper - lower) * share
    return upper - (upper - lower) * (1 - share)


def median(values: ArrayLike) -> float:
    return float(percentile(values, 50))
