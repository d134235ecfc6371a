"""Other throats and other microphones, imitated on power spectra of shape (frames, 201)."""

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter

from recognizer.audio import Floats, Ints
from recognizer.dsp.spectrum import BIN_HZ

_BINS = np.arange(len(BIN_HZ))
_DCT = fft.dct(np.eye(len(_BINS)), norm="ortho", axis=0)
# The first 36 cepstral terms hold the vocal tract; the pitch of any voice lies above them.
_ENVELOPE = (_DCT[:36].T @ _DCT[:36]).astype(np.float32)
_MEL = np.log1p(BIN_HZ / 700) / np.log1p(BIN_HZ[-1] / 700)


def uneven_pace(rng: np.random.Generator, frames: int) -> Ints:
    """For each output frame, the input frame to read: drawn-out vowels, hurried endings."""
    knots = frames // 12 + 2
    log_rates = rng.normal(-0.05, 0.14) + rng.normal(0, rng.uniform(0, 0.35), knots)
    rates = np.exp(np.interp(np.linspace(0, knots - 1, frames), np.arange(knots), log_rates)).clip(0.35, 1.9)
    return np.rint(np.cumsum(rates) - rates[0]).astype(int)


def _stretched(values: Floats, factor: Floats | float) -> Floats:
    source = np.minimum(_BINS / factor, len(_BINS) - 1.001)
    below = source.astype(int)
    share = (source - below).astype(np.float32)
    return values[:, below] * (1 - share) + values[:, below + 1] * share


def another_voice(rng: np.random.Generator, power: Floats) -> Floats:
    """Move the formants and the pitch apart from each other, and let the timbre drift within a word."""
    log_power = np.log(power + 1e-9)
    envelope = log_power @ _ENVELOPE
    tract = np.exp(rng.normal(0, 0.05) + np.interp(_MEL, np.linspace(0, 1, 5), rng.normal(0, 0.04, 5)))
    harmonics = _stretched(log_power - envelope, float(np.exp(rng.normal(0.05, 0.2)))) * rng.uniform(0.7, 1.25)
    drift = _smooth_field(rng, len(power), every=10, bands=5) * rng.uniform(0, 0.9)
    return np.exp(_stretched(envelope, tract) + harmonics + drift)


def _smooth_field(rng: np.random.Generator, frames: int, *, every: int, bands: int) -> Floats:
    def spread(places: Floats, knots: int) -> Floats:
        return np.maximum(0, 1 - np.abs(places[:, None] * (knots - 1) - np.arange(knots))).astype(np.float32)

    knots = frames // every + 2
    return (
        spread(np.linspace(0, 1, frames), knots)
        @ rng.standard_normal((knots, bands), np.float32)
        @ spread(_MEL, bands).T
    )


def another_microphone(rng: np.random.Generator, power: Floats) -> Floats:
    gain_db = np.interp(_MEL, np.linspace(0, 1, 9), rng.normal(0, rng.uniform(1, 6), 9)) + _MEL * rng.normal(0, 8)
    if rng.random() < 0.3:
        gain_db -= np.clip((BIN_HZ - rng.uniform(3200, 7200)) / rng.uniform(5, 50), 0, 80)
    if rng.random() < 0.3:
        gain_db -= np.clip(np.log2(rng.uniform(100, 450) / (BIN_HZ + 10)) * 18, 0, 60)
    power = power * 10 ** (gain_db / 10).astype(np.float32)
    if rng.random() < 0.25:
        # A phone's own noise suppressor, which also eats soft consonants.
        noise = np.percentile(power[::4], 35, axis=0).astype(np.float32) * rng.uniform(1, 8) + 1e-12
        smooth = uniform_filter(power, 3).clip(0)
        power = power * np.maximum(smooth / (smooth + noise), rng.uniform(0.02, 0.3)) ** 2
    if rng.random() < 0.25:
        # Automatic gain control, or a gate.
        level = uniform_filter(power.sum(axis=1), 7).clip(0)
        power = power * ((level / (level.max() + 1e-12) + 1e-4) ** rng.uniform(-0.45, 0.4))[:, None]
    return power


def with_gaps(rng: np.random.Generator, power: Floats) -> Floats:
    """Hide a band and a few moments, so that no single cue decides a word."""
    power = power.copy()
    centre, width = rng.random(), rng.uniform(0, 0.08)
    power[:, np.abs(_MEL - centre) < width] *= 10 ** rng.uniform(-3, -1)
    for start in rng.integers(0, len(power), len(power) // 70):
        power[start : start + rng.integers(2, 7)] *= 10 ** rng.uniform(-2.5, -0.7)
    return power
