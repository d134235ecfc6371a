"""Reverberation, from synthetic impulse responses."""

import numpy as np
from scipy import signal

from recognizer.audio import Floats
from recognizer.training.augmentation.signals import amplitude, random_length

_DECAY_SECONDS = (0.1, 0.7)
# The tail falls by 60 dB in that time.
_DECAY_DECADES = 3
_EARLY_REFLECTIONS = 6
_REFLECTION_DELAY_SAMPLES = (16, 500)
_REFLECTION_SPREAD = 5
# The pole of the low-pass filter that stands for soft walls.
_DAMPING = (0, 0.7)
_REVERBERANT_TO_DIRECT_DB = (-18, 3)


def reverberate(rng: np.random.Generator, samples: Floats) -> Floats:
    """The samples as heard in a random room, at the same length and about the same level."""
    return signal.fftconvolve(samples, _impulse_response(rng))[: len(samples)]


def _impulse_response(rng: np.random.Generator) -> Floats:
    length = random_length(rng, _DECAY_SECONDS)
    time = np.linspace(0, 1, length, dtype=np.float32)
    response = rng.standard_normal(length, np.float32) * 10 ** (-_DECAY_DECADES * time)
    delays = rng.integers(*_REFLECTION_DELAY_SAMPLES, size=_EARLY_REFLECTIONS)
    response[delays] += rng.normal(0, _REFLECTION_SPREAD, _EARLY_REFLECTIONS)
    damping = rng.uniform(*_DAMPING)
    response = signal.lfilter([1], [1, -damping], response).astype(np.float32)
    response *= amplitude(rng.uniform(*_REVERBERANT_TO_DIRECT_DB)) / np.linalg.norm(response)
    response[0] = 1
    return response / np.linalg.norm(response)
