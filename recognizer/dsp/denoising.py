"""Take steady noise out of a note, with a profile measured in the note's own pauses."""

from collections.abc import Sequence

import numpy as np

from recognizer.audio import RATE, Audio, Floats, Mask, Span
from recognizer.dsp.filters import moving_mean
from recognizer.dsp.percentiles import median, percentile
from recognizer.dsp.spectrum import short_time_fft, squared_magnitude

# These frames overlap by half under a root Hann window, so that they add up to sound again. A note's spectrum does not.
_HOP = 256
_WINDOW = np.sqrt(np.hanning(2 * _HOP + 1)[:-1]).astype(np.float32)
_SMOOTHING_FRAMES = 3
_SMOOTHING_BINS = 3
_OVER_SUBTRACTION = 2.0
# Leaving some noise in sounds more natural than the warbling that comes from taking all of it out.
_LEAST_GAIN = 0.12

_ONSET_SECONDS = 0.06
_TAIL_SECONDS = 0.1
_FEWEST_PAUSE_FRAMES = 6
_QUIETEST_PERCENTILE = 10
# A knock or a breath in a pause has more than this times its median power, and is not steady noise.
_LOUDEST_STEADY_RATIO = 4


def pause_frames(powers: Floats, times: Floats, words: Sequence[Span]) -> Mask:
    """Which frames hold only background, from each one's total power and its time in seconds.

    With too little pause, the quietest tenth stands in.
    """
    in_pause = powers > 0
    for word in words:
        first, last = np.searchsorted(times, (word.start - _ONSET_SECONDS, word.end + _TAIL_SECONDS))
        in_pause[first:last] = False
    if in_pause.sum() < _FEWEST_PAUSE_FRAMES:
        return powers <= percentile(powers, _QUIETEST_PERCENTILE)
    return in_pause & (powers <= _LOUDEST_STEADY_RATIO * median(powers[in_pause]))


def denoise(audio: Audio, words: Sequence[Span]) -> Audio:
    """The recording, at the same length, less the mean spectrum of the pauses between `words`."""
    length = len(audio.samples)
    padded = np.pad(audio.samples, (_HOP, 2 * _HOP - length % _HOP))
    spectrum = short_time_fft(padded, _WINDOW, hop=_HOP)
    power = squared_magnitude(spectrum)
    times = np.arange(len(power)) * _HOP / RATE
    noise = power[pause_frames(power.sum(axis=1), times, words)].mean(axis=0)
    smoothed = moving_mean(moving_mean(power, _SMOOTHING_FRAMES, axis=0), _SMOOTHING_BINS, axis=1)
    gain = 1 - _OVER_SUBTRACTION * noise / np.maximum(smoothed, 1e-20)
    spectrum *= np.maximum(gain, _LEAST_GAIN)
    frames = np.fft.irfft(spectrum)
    frames *= _WINDOW
    overlapped = frames[:-1, _HOP:] + frames[1:, :_HOP]
    return Audio(overlapped.ravel()[:length])
