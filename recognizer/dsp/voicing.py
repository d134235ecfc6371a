"""Tell a voice from a breath, a cough or a knock, by whether it has a pitch."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from recognizer.audio import RATE, Audio, Span
from recognizer.dsp.spectrum import squared_size

_FRAME = 800
_HOP = 320
_FFT_SIZE = 2048
_LOUDEST_FRAMES = 5
_PERIODS = slice(RATE // 450, RATE // 70)
_WINDOW = np.hanning(_FRAME).astype(np.float32)
_WINDOW_CORRELATION = fft.irfft(squared_size(fft.rfft(_WINDOW, _FFT_SIZE)))
_HZ = fft.rfftfreq(_FFT_SIZE, 1 / RATE)
# Above a room's rumble, which can pass for a pitch, and below the hiss of consonants.
_HARMONICS = (_HZ >= 200) & (_HZ <= 2500)


def voicing(audio: Audio, span: Span) -> float:
    """The best autocorrelation at a voice's period, in the span's loudest frames: near 1 for a vowel, 0.3 for hiss."""
    samples = np.pad(audio.cut(span).samples, _FRAME // 2)
    frames = sliding_window_view(samples, _FRAME)[::_HOP] * _WINDOW
    power = squared_size(fft.rfft(frames, _FFT_SIZE)) * _HARMONICS
    loudest = power[np.argsort(power.sum(axis=1))[-_LOUDEST_FRAMES:]]
    correlation = fft.irfft(loudest)
    periodic = correlation[:, _PERIODS] / _WINDOW_CORRELATION[_PERIODS]
    return float((periodic / (correlation[:, :1] / _WINDOW_CORRELATION[0] + 1e-20)).max())
