"""Make one channel of several: their mean, unless that loses the voice."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain

import numpy as np

from recognizer.audio import RATE, Floats

# More channels than this are measured as they go by, and not kept.
_MOST_KEPT_CHANNELS = 2
# A tenth of a second holds whole cycles of mains hum at both 50 and 60 Hz.
_WINDOW_SAMPLES = RATE // 10
_BACKGROUND_PERCENTILE = 20
# Ratios of a channel's loudest window to its background, in power. Hum and hiss stay under the first.
_STEADY_RATIO = 2.0
_VOICE_RATIO = 10.0
# About -80 dB of full scale: anything quieter is a dead input's rounding.
_QUIETEST_VOICE_POWER = 1e-8


def mix_down(chunks: Iterable[Floats]) -> Floats | int:
    """Mixes chunks of shape (samples, channels), of which there is at least one, in memory that stereo would take.

    Where one channel of more than two has the voice, returns its number, for the caller to fetch.
    """
    rest = iter(chunks)
    first = next(rest)
    if first.shape[1] <= _MOST_KEPT_CHANNELS:
        return mix_whole(np.concatenate([first, *rest]).T)
    means = []
    window_powers = []
    sums = np.zeros(first.shape[1])
    squares = np.zeros(first.shape[1])
    for windows in _in_whole_windows(chain([first], rest)):
        means.append(windows.mean(axis=1))
        window_powers.append(_window_powers(windows.T))
        sums += windows.sum(axis=0, dtype=np.float64)
        squares += np.square(windows).sum(axis=0, dtype=np.float64)
    mean = np.concatenate(means)
    if not mean.size:
        return mean
    powers = squares / len(mean) - np.square(sums / len(mean))
    if _keeps_the_sound(mean, powers):
        return mean
    return _voiced_channel(powers, np.concatenate(window_powers, axis=1))


def mix_whole(channels: Floats) -> Floats:
    """Mixes sound of shape (channels, samples) that is all in memory."""
    if len(channels) == 1 or not channels.size:
        return channels[0]
    # Several times quicker than `mean`, on samples that are interleaved.
    mean = reduce(np.add, channels) / len(channels)
    powers = channels.var(axis=1)
    if _keeps_the_sound(mean, powers):
        return mean
    return channels[_voiced_channel(powers, _window_powers(channels))]


def _keeps_the_sound(mean: Floats, powers: Floats) -> bool:
    """Microphones wired in antiphase cancel out, and a dead one halves the other."""
    return bool(mean.var() > powers.max() / 2)


def _voiced_channel(powers: Floats, window_powers: Floats) -> int:
    """The loudest channel, unless that one only drones while another rises and falls as speech does."""
    loudest = int(powers.argmax())
    if not window_powers.size:
        return loudest
    peaks = window_powers.max(axis=1)
    backgrounds = np.percentile(window_powers, _BACKGROUND_PERCENTILE, axis=1)
    if peaks[loudest] > _STEADY_RATIO * backgrounds[loudest]:
        return loudest
    voiced = peaks > np.maximum(_VOICE_RATIO * backgrounds, _QUIETEST_VOICE_POWER)
    return int(np.where(voiced, powers, 0).argmax()) if voiced.any() else loudest


def _window_powers(channels: Floats) -> Floats:
    """The power in each whole window, with shape (channels, windows)."""
    count = channels.shape[1] // _WINDOW_SAMPLES
    whole_windows = channels[:, : count * _WINDOW_SAMPLES]
    return np.stack([channel.reshape(count, _WINDOW_SAMPLES).var(axis=1) for channel in whole_windows])


def _in_whole_windows(chunks: Iterator[Floats]) -> Iterator[Floats]:
    """The same samples, cut so that only the last chunk ends within a window."""
    waiting = next(chunks)
    for chunk in chunks:
        whole = len(waiting) // _WINDOW_SAMPLES * _WINDOW_SAMPLES
        if whole:
            yield waiting[:whole]
        waiting = np.concatenate([waiting[whole:], chunk])
    yield waiting
