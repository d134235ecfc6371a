"""Power spectra, mel filters and cepstra. Frame i is centred on second i / 100.

They follow librosa's definitions. Importing librosa itself would cost a worker seconds and 100 MB.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from recognizer.audio import RATE, Audio, Floats

FFT_SIZE = 400
HOP = 160
FRAMES_PER_SECOND = RATE // HOP
BIN_HZ = np.linspace(0, RATE / 2, FFT_SIZE // 2 + 1)

HANN = np.hanning(FFT_SIZE + 1)[:-1].astype(np.float32)

# Slaney's scale is linear up to a knee, and logarithmic above it.
_KNEE_HZ = 1000.0
_KNEE_MELS = 15.0
_MELS_PER_LOG_UNIT = 27 / np.log(6.4)


@dataclass(frozen=True)
class MelScale:
    """How many mel bands there are, and the frequencies that they cover."""

    bands: int = 40
    low_hz: float = 60.0
    high_hz: float = 7600.0


def power_spectrum(audio: Audio, *, padding_frames: int = 0) -> Floats:
    """The power in each frequency bin of each frame.

    Its shape is (1 + samples // 160, 201), with `padding_frames` more at each end, as if silence lay there.
    """
    padded = with_zeros(audio.samples, FFT_SIZE // 2 + padding_frames * HOP)
    return squared_magnitude(short_time_fft(padded, HANN, hop=HOP))


def with_zeros(values: Floats, count: int) -> Floats:
    """`count` zeros before and after values of one dimension. `numpy.pad` spends longer on reading its options."""
    zeros = np.zeros(count, values.dtype)
    return np.concatenate([zeros, values, zeros])


def framed(samples: Floats, length: int, *, hop: int) -> Floats:
    """A view of each whole window, with shape (frames, length)."""
    return sliding_window_view(samples, length)[::hop]


def short_time_fft(samples: Floats, window: Floats, *, hop: int, fft_size: int | None = None) -> np.ndarray:
    """The complex spectrum of each whole window of `samples`, with shape (frames, fft_size // 2 + 1)."""
    fft_size = fft_size or len(window)
    frames = framed(samples, len(window), hop=hop)
    # With no `norm`, NumPy works in double precision and takes four times as long. The window undoes its scaling.
    return np.fft.rfft(frames * (window * fft_size), fft_size, norm="forward")


def squared_magnitude(spectrum: np.ndarray) -> Floats:
    """The power of each complex value. It is quicker than squaring `abs`, which takes a square root."""
    return spectrum.real**2 + spectrum.imag**2


def band_between(low_hz: float, high_hz: float = RATE / 2) -> slice:
    """The bins of a power spectrum from one frequency to another, both included."""
    return slice(int(BIN_HZ.searchsorted(low_hz)), int(BIN_HZ.searchsorted(high_hz, side="right")))


def mel_filters(scale: MelScale) -> Floats:
    """Triangles of equal area on Slaney's mel scale, with shape (201, bands): `librosa.filters.mel`, transposed."""
    corners = _to_hz(np.linspace(_to_mels(scale.low_hz), _to_mels(scale.high_hz), scale.bands + 2))
    starts = corners[:-2]
    peaks = corners[1:-1]
    ends = corners[2:]
    rising = (BIN_HZ[:, None] - starts) / (peaks - starts)
    falling = (ends - BIN_HZ[:, None]) / (ends - peaks)
    triangles = np.minimum(rising, falling).clip(0)
    return (triangles * 2 / (ends - starts)).astype(np.float32)


def cepstrum(log_mel: Floats) -> Floats:
    """The orthonormal type II cosine transform along the last axis."""
    return log_mel @ _cosine_basis(log_mel.shape[-1])


@cache
def _cosine_basis(bands: int) -> Floats:
    angles = np.outer(np.arange(bands) + 0.5, np.arange(bands)) * np.pi / bands
    cosines = np.cos(angles)
    return (cosines / np.linalg.norm(cosines, axis=0)).astype(np.float32)


def _to_mels(hz: float) -> float:
    if hz < _KNEE_HZ:
        return hz * _KNEE_MELS / _KNEE_HZ
    return _KNEE_MELS + _MELS_PER_LOG_UNIT * np.log(hz / _KNEE_HZ)


def _to_hz(mels: Floats) -> Floats:
    linear = mels * _KNEE_HZ / _KNEE_MELS
    logarithmic = _KNEE_HZ * np.exp((mels - _KNEE_MELS) / _MELS_PER_LOG_UNIT)
    return np.where(mels < _KNEE_MELS, linear, logarithmic)
