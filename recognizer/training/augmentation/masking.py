"""Frequency and time masks on power spectra, after SpecAugment, so that no single cue decides a word."""

import numpy as np

from recognizer.audio import Floats
from recognizer.training.augmentation.signals import MEL_AXIS

# As a share of the mel axis.
_BAND_HALF_WIDTH = (0, 0.08)
_BAND_LOG10_GAIN = (-3, -1)
_FRAMES_PER_TIME_MASK = 70
_TIME_MASK_FRAMES = (2, 7)
_TIME_MASK_LOG10_GAIN = (-2.5, -0.7)


def mask(rng: np.random.Generator, power: Floats) -> Floats:
    """A copy with one band and a few moments turned down."""
    power = power.copy()
    centre = rng.random()
    half_width = rng.uniform(*_BAND_HALF_WIDTH)
    power[:, np.abs(MEL_AXIS - centre) < half_width] *= 10 ** rng.uniform(*_BAND_LOG10_GAIN)
    for start in rng.integers(0, len(power), len(power) // _FRAMES_PER_TIME_MASK):
        end = start + rng.integers(*_TIME_MASK_FRAMES)
        power[start:end] *= 10 ** rng.uniform(*_TIME_MASK_LOG10_GAIN)
    return power
