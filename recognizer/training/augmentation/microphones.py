"""Other microphones, and what phones do to their signal, imitated on power spectra."""

import numpy as np
from scipy.ndimage import uniform_filter

from recognizer.audio import Floats
from recognizer.dsp.spectrum import BIN_HZ
from recognizer.training.augmentation.signals import MEL_AXIS, random_mel_curve

_RESPONSE_SPREAD_DB = (1, 6)
_RESPONSE_KNOTS = 9
_TILT_SPREAD_DB = 8

_LOW_PASS_CHANCE = 0.3
_LOW_PASS_HZ = (3200, 7200)
_LOW_PASS_HZ_PER_DB = (5, 50)
_LOW_PASS_DEPTH_DB = 80
_HIGH_PASS_CHANCE = 0.3
_HIGH_PASS_HZ = (100, 450)
_HIGH_PASS_DB_PER_OCTAVE = 18
_HIGH_PASS_DEPTH_DB = 60
# Keeps the bin at 0 Hz a finite number of octaves away.
_HIGH_PASS_OFFSET_HZ = 10

_SUPPRESSOR_CHANCE = 0.25
_NOISE_PERCENTILE = 35
_NOISE_FRAME_STRIDE = 4
_NOISE_OVERESTIMATE = (1, 8)
_SUPPRESSOR_SMOOTHING_CELLS = 3
_SUPPRESSOR_LEAST_GAIN = (0.02, 0.3)

_GAIN_CONTROL_CHANCE = 0.25
_GAIN_CONTROL_FRAMES = 7
_GAIN_CONTROL_FLOOR = 1e-4
# Below zero it evens out the level; above zero it is a gate.
_GAIN_CONTROL_EXPONENT = (-0.45, 0.4)


def perturb_microphone(rng: np.random.Generator, power: Floats) -> Floats:
    """Apply a random frequency response, and at times a noise suppressor or gain control."""
    power = power * 10 ** (_response_db(rng) / 10).astype(np.float32)
    if rng.random() < _SUPPRESSOR_CHANCE:
        power = _suppress_noise(rng, power)
    if rng.random() < _GAIN_CONTROL_CHANCE:
        power = _control_gain(rng, power)
    return power


def _response_db(rng: np.random.Generator) -> Floats:
    gain_db = random_mel_curve(rng, rng.uniform(*_RESPONSE_SPREAD_DB), _RESPONSE_KNOTS)
    gain_db += MEL_AXIS * rng.normal(0, _TILT_SPREAD_DB)
    if rng.random() < _LOW_PASS_CHANCE:
        hz_above = BIN_HZ - rng.uniform(*_LOW_PASS_HZ)
        gain_db -= np.clip(hz_above / rng.uniform(*_LOW_PASS_HZ_PER_DB), 0, _LOW_PASS_DEPTH_DB)
    if rng.random() < _HIGH_PASS_CHANCE:
        octaves_below = np.log2(rng.uniform(*_HIGH_PASS_HZ) / (BIN_HZ + _HIGH_PASS_OFFSET_HZ))
        gain_db -= np.clip(octaves_below * _HIGH_PASS_DB_PER_OCTAVE, 0, _HIGH_PASS_DEPTH_DB)
    return gain_db


def _suppress_noise(rng: np.random.Generator, power: Floats) -> Floats:
    """A Wiener filter like a phone's own, which also eats soft consonants."""
    floor = np.percentile(power[::_NOISE_FRAME_STRIDE], _NOISE_PERCENTILE, axis=0).astype(np.float32)
    noise = floor * rng.uniform(*_NOISE_OVERESTIMATE) + 1e-12
    smooth = uniform_filter(power, _SUPPRESSOR_SMOOTHING_CELLS).clip(0)
    gain = np.maximum(smooth / (smooth + noise), rng.uniform(*_SUPPRESSOR_LEAST_GAIN))
    return power * gain**2


def _control_gain(rng: np.random.Generator, power: Floats) -> Floats:
    level = uniform_filter(power.sum(axis=1), _GAIN_CONTROL_FRAMES).clip(0)
    share_of_peak = level / (level.max() + 1e-12) + _GAIN_CONTROL_FLOOR
    gain = share_of_peak ** rng.uniform(*_GAIN_CONTROL_EXPONENT)
    return power * gain[:, None]
