"""Spectra and mel filters. Frame i is centred on second i / 100."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from recognizer.audio import RATE, Audio, Floats

FFT_SIZE = 400
HOP = 160
FRAMES_PER_SECOND = RATE // HOP
BIN_HZ = np.linspace(0, RATE / 2, FFT_SIZE // 2 + 1)

_HANN = np.hanning(FFT_SIZE + 1)[:-1].astype(np.float32)
_spectra: WeakKeyDictionary[Audio, Floats] = WeakKeyDictionary()


@dataclass(frozen=True)
class MelScale:
    bands: int = 40
    low_hz: float = 60.0
    high_hz: float = 7600.0


def mel_filters(scale: MelScale) -> Floats:
    """Shape (201, bands). Bundles store theirs, since librosa takes seconds to load."""
    import librosa

    filters = librosa.filters.mel(sr=RATE, n_fft=FFT_SIZE, n_mels=scale.bands, fmin=scale.low_hz, fmax=scale.high_hz)
    return np.ascontiguousarray(filters.T)


def power_spectrum(audio: Audio) -> Floats:
    """Shape (1 + samples // 160, 201). Several stages need it, so it is kept for as long as `audio` is."""
    if audio not in _spectra:
        frames = sliding_window_view(np.pad(audio.samples, FFT_SIZE // 2), FFT_SIZE)[::HOP]
        _spectra[audio] = squared_size(fft.rfft(frames * _HANN))
    return _spectra[audio]


def squared_size(spectrum: np.ndarray) -> Floats:
    """Quicker than squaring `abs`, which takes a square root."""
    return spectrum.real**2 + spectrum.imag**2


def cepstrum(log_mel: Floats) -> Floats:
    return fft.dct(log_mel, norm="ortho")
