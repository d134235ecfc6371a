"""The distortion of a microphone that is driven too hard."""

import numpy as np

from recognizer.audio import Floats

_LIMIT_SHARE_OF_PEAK = (0.15, 0.8)


def clip_peaks(rng: np.random.Generator, samples: Floats) -> Floats:
    """Flatten every sample beyond a random share of the peak."""
    limit = np.abs(samples).max() * rng.uniform(*_LIMIT_SHARE_OF_PEAK)
    return samples.clip(-limit, limit)
