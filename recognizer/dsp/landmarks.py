"""The loud moments of a recording, and the fine detail of the spectrogram around each.

A codec keeps that detail, and a speaker who says a word again does not. A frame here is 8 ms.
"""

import hashlib
from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy  # It loads each of its parts on first use, which most commands never come to.
import soxr
from numpy.typing import NDArray

from recognizer.audio import RATE, Audio, Floats, Ints, decibels
from recognizer.dsp.percentiles import percentile
from recognizer.dsp.spectrum import framed, with_zeros

FRAMES_PER_SECOND = 125
# The length of `detail`'s vectors.
DIMENSIONS = 2048

_RATE = 4000
HOP = _RATE // FRAMES_PER_SECOND
# 128 ms, which resolves each harmonic of a voice.
WINDOW_LENGTH = 512
_WINDOW = np.hanning(WINDOW_LENGTH).astype(np.float32)
# 100 to 1,500 Hz: the band that every rate and codec keeps best.
_BINS = slice(13, 192)
BIN_COUNT = _BINS.stop - _BINS.start
# A patch is nine spectra, 40 ms apart, so it stays inside a short word.
_PATCH = np.arange(-20, 21, 5)
_PATCH_TAPER = np.array([0.35, 0.9, 1, 1, 1, 1, 1, 0.9, 0.35], np.float32)[:, None]
_TINY = 1e-12

_WORD_REACH_FRAMES = 50
_BACKGROUND_PERCENTILE = 10
_SILENCE_DB = 60


@dataclass(frozen=True)
class Prominence:
    """How far a peak may fall below the loudest of its word and of its recording, and must rise over the background.

    No frame within `reach_frames` of it is louder.
    """

    below_word_db: float
    below_loudest_db: float
    above_background_db: float
    reach_frames: int = 10


@dataclass(frozen=True)
class Sharpness:
    """Which detail of a patch is kept.

    `floor` hides what is below that share of the patch's level. Trends wider than so many cells are taken out.
    """

    floor: float
    time_trend: float
    frequency_trend: float
    saturate: bool


class Spectrogram:
    def __init__(self, audio: Audio) -> None:
        samples = soxr.resample(audio.samples.astype(np.float32, copy=False) / max(audio.peak, _TINY), RATE, _RATE)
        frames = framed(with_zeros(samples, WINDOW_LENGTH // 2), WINDOW_LENGTH, hop=HOP)
        self._spectra = scipy.fft.rfft(frames * _WINDOW)[:, _BINS].copy()
        magnitudes = np.abs(self._spectra)
        self._is_silent = not magnitudes.max()
        self.level = decibels(np.square(magnitudes).sum(axis=1))
        # Each bin's magnitude in the pauses. Silence that was added to the recording does not count.
        sounding = magnitudes[self.level >= self.level.max() - _SILENCE_DB]
        self.background: Floats = np.sort(sounding, axis=0)[len(sounding) * _BACKGROUND_PERCENTILE // 100].copy()

    def __len__(self) -> int:
        return len(self.level)

    def spectra_at(self, frames: Ints) -> NDArray[np.complex64]:
        """Each frame's spectrum, which is zero beyond the recording's ends."""
        inside = (frames >= 0) & (frames < len(self))
        return self._spectra[frames.clip(0, len(self) - 1)] * inside[..., None]

    def peaks(self, prominence: Prominence) -> Ints:
        """The frames at which the level peaks. The loudest is always one, unless all is silent."""
        level = self.level
        if self._is_silent:
            return np.zeros(0, int)
        chosen = level == _loudest_within(level, prominence.reach_frames)
        chosen &= level >= _loudest_within(level, _WORD_REACH_FRAMES) - prominence.below_word_db
        chosen &= level >= level.max() - prominence.below_loudest_db
        chosen &= level >= percentile(level, _BACKGROUND_PERCENTILE) + prominence.above_background_db
        chosen[level.argmax()] = True
        return np.flatnonzero(chosen)

    def detail(self, frames: Ints, sharpness: Sharpness) -> Floats:
        """Unit vectors of shape (frames, DIMENSIONS). Gain, equalisation and steady tones leave them alone."""
        patches = np.abs(self.spectra_at(frames[:, None] + _PATCH))
        level = np.sqrt(np.square(patches).mean(axis=(1, 2), keepdims=True))
        cells = np.log1p(patches / (sharpness.floor * level + _TINY))
        cells = _without_trend(len(_PATCH), sharpness.time_trend) @ cells
        cells = cells @ _without_trend(cells.shape[2], sharpness.frequency_trend)
        if sharpness.saturate:
            # Or a voice with one strong harmonic would be judged by a few cells, which agree by chance.
            cells = np.tanh(cells / (cells.std(axis=(1, 2), keepdims=True) + _TINY))
        flat = (cells * _PATCH_TAPER).reshape(len(frames), cells.shape[1] * cells.shape[2])
        vectors = np.zeros((len(frames), DIMENSIONS), np.float32)
        vectors[:, : flat.shape[1]] = flat / (np.linalg.norm(flat, axis=1, keepdims=True) + _TINY)
        return vectors


def rotated(vectors: Floats, name: str, *, kept: int) -> Floats:
    """The first `kept` values of the random rotation of that name, scaled so that a unit vector's have variance 1."""
    turned = scipy.fft.dct(vectors * _signs(name), norm="ortho", overwrite_x=True)
    return turned[:, :kept] * np.float32(np.sqrt(DIMENSIONS))


@cache
def _signs(name: str) -> Floats:
    # From a hash, since NumPy's generators may change between versions, and stored fingerprints may not.
    bits = np.unpackbits(np.frombuffer(hashlib.shake_128(name.encode()).digest(DIMENSIONS // 8), np.uint8))
    return bits.astype(np.float32) * 2 - 1


@cache
def _without_trend(size: int, width: float) -> Floats:
    """A symmetric matrix that subtracts a Gaussian blur."""
    identity = np.eye(size, dtype=np.float32)
    return identity - scipy.ndimage.gaussian_filter1d(identity, width)


def _loudest_within(level: Floats, reach: int) -> Floats:
    return scipy.ndimage.maximum_filter1d(level, 2 * reach + 1)
