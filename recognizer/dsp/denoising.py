"""Take steady noise out of a note, with a profile measured in the note's own pauses."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.ndimage import uniform_filter

from recognizer.audio import RATE, Audio, Floats, Mask, Span
from recognizer.dsp.spectrum import squared_size

_HOP = 256
_WINDOW = np.sqrt(np.hanning(2 * _HOP + 1)[:-1]).astype(np.float32)
_OVER_SUBTRACTION = 2.0
# Leaving some noise in sounds more natural than the warbling that comes from taking all of it out.
_LEAST_GAIN = 0.12
_FEWEST_PAUSE_FRAMES = 6


def in_pauses(levels: Floats, times: Floats, words: Sequence[Span]) -> Mask:
    """Which frames hold only background. With too little pause, the quietest tenth stands in."""
    pause = levels > 0
    for word in words:
        first, last = np.searchsorted(times, (word.start - 0.06, word.end + 0.1))
        pause[first:last] = False
    if pause.sum() < _FEWEST_PAUSE_FRAMES:
        return levels <= np.percentile(levels, 10)
    # A knock or a breath in a pause is not steady noise.
    return pause & (levels <= 4 * np.median(levels[pause]))


def denoise(audio: Audio, words: Sequence[Span]) -> Audio:
    length = len(audio.samples)
    padded = np.pad(audio.samples, (_HOP, 2 * _HOP - length % _HOP))
    spectrum = fft.rfft(sliding_window_view(padded, 2 * _HOP)[::_HOP] * _WINDOW)
    power = squared_size(spectrum)
    noise = power[in_pauses(power.sum(axis=1), np.arange(len(power)) * _HOP / RATE, words)].mean(axis=0)
    gain = 1 - _OVER_SUBTRACTION * noise / np.maximum(uniform_filter(power, 3), 1e-20)
    frames = fft.irfft(spectrum * np.maximum(gain, _LEAST_GAIN)) * _WINDOW
    return Audio((frames[:-1, _HOP:] + frames[1:, :_HOP]).ravel()[:length])
