"""Tell a voice from a breath, a cough or a knock, by whether it has a pitch."""

import numpy as np

from recognizer.audio import RATE, Audio, Span
from recognizer.dsp.spectrum import short_time_fft, squared_magnitude

_FRAME_SAMPLES = 800
_HOP = 320
_FFT_SIZE = 2048
_LOUDEST_FRAMES = 5
_LOWEST_PITCH_HZ = 70
_HIGHEST_PITCH_HZ = 450
_PERIODS = slice(RATE // _HIGHEST_PITCH_HZ, RATE // _LOWEST_PITCH_HZ)
_WINDOW = np.hanning(_FRAME_SAMPLES).astype(np.float32)
_WINDOW_CORRELATION = np.fft.irfft(squared_magnitude(np.fft.rfft(_WINDOW, _FFT_SIZE)))
_BIN_HZ = np.fft.rfftfreq(_FFT_SIZE, 1 / RATE)
# Above a room's rumble, which can pass for a pitch, and below the hiss of consonants.
_HARMONICS_BAND = (_BIN_HZ >= 200) & (_BIN_HZ <= 2500)


def voicing(audio: Audio, span: Span) -> float:
    """The best autocorrelation at a voice's period, in the span's loudest frames: near 1 for a vowel, 0.3 for hiss."""
    samples = np.pad(audio.cut(span).samples, _FRAME_SAMPLES // 2)
    power = squared_magnitude(short_time_fft(samples, _WINDOW, hop=_HOP, fft_size=_FFT_SIZE)) * _HARMONICS_BAND
    loudest = power[np.argsort(power.sum(axis=1))[-_LOUDEST_FRAMES:]]
    correlation = np.fft.irfft(loudest)
    at_periods = correlation[:, _PERIODS] / _WINDOW_CORRELATION[_PERIODS]
    at_no_lag = correlation[:, :1] / _WINDOW_CORRELATION[0]
    return float((at_periods / (at_no_lag + 1e-20)).max())
