"""Other speakers, imitated on power spectra: their pace, vocal tract, pitch and timbre."""

import numpy as np
from scipy import fft

from recognizer.audio import Floats, Ints
from recognizer.dsp.spectrum import BIN_HZ
from recognizer.training.augmentation.signals import MEL_AXIS, random_mel_curve

# Rates, the vocal tract, the pitch and the drift are drawn as natural logarithms of a factor.
_PACE_FRAMES_PER_KNOT = 12
_PACE_MEAN = -0.05
_PACE_SPREAD = 0.14
_PACE_LOCAL_SPREAD = (0, 0.35)
_SLOWEST_PACE = 0.35
_FASTEST_PACE = 1.9

_TRACT_SPREAD = 0.05
_FORMANT_SPREAD = 0.04
_FORMANT_KNOTS = 5
_PITCH_MEAN = 0.05
_PITCH_SPREAD = 0.2
_HARMONIC_DEPTH = (0.7, 1.25)
_DRIFT_SPREAD = (0, 0.9)
_DRIFT_FRAMES_PER_KNOT = 10
_DRIFT_BANDS = 5

# These first cepstral terms hold the vocal tract; the pitch of any voice lies above them.
_ENVELOPE_TERMS = 36
_BINS = np.arange(len(BIN_HZ))
_ENVELOPE_DCT = fft.dct(np.eye(len(_BINS)), norm="ortho", axis=0)[:_ENVELOPE_TERMS]
_TO_ENVELOPE = (_ENVELOPE_DCT.T @ _ENVELOPE_DCT).astype(np.float32)
# Just short of the last bin, so that interpolation always has a bin above.
_HIGHEST_SOURCE_BIN = len(_BINS) - 1.001


def warp_time(rng: np.random.Generator, frames: int) -> Ints:
    """For each of `frames` output frames, the input frame to read: drawn-out vowels, hurried endings."""
    knots = frames // _PACE_FRAMES_PER_KNOT + 2
    overall = rng.normal(_PACE_MEAN, _PACE_SPREAD)
    local = rng.normal(0, rng.uniform(*_PACE_LOCAL_SPREAD), knots)
    log_rates = np.interp(np.linspace(0, knots - 1, frames), np.arange(knots), overall + local)
    rates = np.exp(log_rates).clip(_SLOWEST_PACE, _FASTEST_PACE)
    return np.rint(np.cumsum(rates) - rates[0]).astype(int)


def perturb_voice(rng: np.random.Generator, power: Floats) -> Floats:
    """Move the formants and the pitch independently, and let the timbre drift within a word."""
    log_power = np.log(power + 1e-9)
    envelope = log_power @ _TO_ENVELOPE
    tract = np.exp(rng.normal(0, _TRACT_SPREAD) + random_mel_curve(rng, _FORMANT_SPREAD, _FORMANT_KNOTS))
    pitch = float(np.exp(rng.normal(_PITCH_MEAN, _PITCH_SPREAD)))
    harmonics = _warp_frequency(log_power - envelope, pitch) * rng.uniform(*_HARMONIC_DEPTH)
    drift = _drift(rng, len(power)) * rng.uniform(*_DRIFT_SPREAD)
    return np.exp(_warp_frequency(envelope, tract) + harmonics + drift)


def _warp_frequency(spectra: Floats, factor: Floats | float) -> Floats:
    source = np.minimum(_BINS / factor, _HIGHEST_SOURCE_BIN)
    below = source.astype(int)
    share = (source - below).astype(np.float32)
    return spectra[:, below] * (1 - share) + spectra[:, below + 1] * share


def _drift(rng: np.random.Generator, frames: int) -> Floats:
    """Random values of shape (frames, 201) that change slowly along both axes."""
    knots = frames // _DRIFT_FRAMES_PER_KNOT + 2
    grid = rng.standard_normal((knots, _DRIFT_BANDS), np.float32)
    return _interpolation(np.linspace(0, 1, frames), knots) @ grid @ _interpolation(MEL_AXIS, _DRIFT_BANDS).T


def _interpolation(places: Floats, knots: int) -> Floats:
    """Weights of shape (places, knots) that interpolate between knots evenly spaced from 0 to 1."""
    return np.maximum(0, 1 - np.abs(places[:, None] * (knots - 1) - np.arange(knots))).astype(np.float32)
