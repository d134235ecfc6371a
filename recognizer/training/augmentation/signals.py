"""Fading, mixing and the mel axis, which several augmentations share."""

from typing import Any

import numpy as np

from recognizer.audio import RATE, Floats
from recognizer.dsp.spectrum import BIN_HZ

_MEL_BREAK_HZ = 700
# Each frequency bin's place on the mel scale, from 0 to 1.
MEL_AXIS = np.log1p(BIN_HZ / _MEL_BREAK_HZ) / np.log1p(BIN_HZ[-1] / _MEL_BREAK_HZ)


def amplitude(gain_db: Any) -> Any:
    """The factor that changes samples by so many decibels."""
    return 10 ** (gain_db / 20)


def random_length(rng: np.random.Generator, seconds: tuple[float, float]) -> int:
    """A number of samples, drawn from a range in seconds."""
    return int(rng.uniform(*seconds) * RATE)


def random_mel_curve(rng: np.random.Generator, spread: float, knots: int) -> Floats:
    """A value for each frequency bin, on straight lines between random knots that are evenly spaced in mels."""
    return np.interp(MEL_AXIS, np.linspace(0, 1, knots), rng.normal(0, spread, knots))


def faded(samples: Floats, rise: int, fall: int) -> Floats:
    """A float32 copy with linear ramps of the given number of samples."""
    result = samples.astype(np.float32)
    rise = min(rise, len(result))
    fall = min(fall, len(result))
    result[:rise] *= np.linspace(0, 1, rise, dtype=np.float32)
    result[len(result) - fall :] *= np.linspace(1, 0, fall, dtype=np.float32)
    return result


def mix_in(samples: Floats, sound: Floats, start: int) -> None:
    """Add `sound` in place from sample `start`, dropping what falls outside `samples`."""
    inside = sound[max(0, -start) : len(samples) - start]
    first = max(0, start)
    samples[first : first + len(inside)] += inside
