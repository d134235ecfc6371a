"""A clip as the papers had it: at their rate, and cut to the word."""

import numpy as np
import soxr

from recognizer.audio import RATE, Audio, Floats, Ints

_SHORTEST_SECONDS = 0.1
_LONGEST_SECONDS = 3.0

_FRAMES_PER_SECOND = 100
_QUIET_FRAMES = 10
_LOWER_SHARE_OF_RANGE = 0.03
_LOWER_MULTIPLE_OF_FLOOR = 4
_LEAST_LOWER_SHARE_OF_PEAK = 0.01
_UPPER_MULTIPLE_OF_LOWER = 5
_LEAST_HISS_CROSSINGS = 25
_HISS_DEVIATIONS = 2
_HISS_SEARCH_FRAMES = 25
_LEAST_HISS_FRAMES = 3


def word_samples(audio: Audio, rate: int) -> Floats:
    """Resampled, cut at the word's endpoints, and scaled to a peak of 1."""
    shortest = round(_SHORTEST_SECONDS * rate)
    samples = _at_least(soxr.resample(audio.samples, RATE, rate), 2 * shortest)
    word = _at_least(samples[endpoints(samples, rate)][: round(_LONGEST_SECONDS * rate)], shortest)
    return word / max(float(np.abs(word).max()), 1e-9)


def _at_least(samples: Floats, length: int) -> Floats:
    return np.pad(samples, (0, max(0, length - len(samples))))


def endpoints(samples: Floats, rate: int) -> slice:
    """The samples that hold the word, by Rabiner and Sambur (1975): energy first, then the hiss on either side.

    They take the first 100 ms for silence. A clip may start with its word, so its quietest 100 ms serve here.
    """
    size = rate // _FRAMES_PER_SECOND
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    energy = np.abs(frames).sum(axis=1)
    quiet = np.argsort(energy)[:_QUIET_FRAMES]
    first, end = _loud_frames(energy, floor=energy[quiet].mean())
    hissing = _hissing_frames(frames, quiet)
    before = hissing[(hissing < first) & (hissing >= first - _HISS_SEARCH_FRAMES)]
    after = hissing[(hissing >= end) & (hissing < end + _HISS_SEARCH_FRAMES)]
    if len(before) >= _LEAST_HISS_FRAMES:
        first = int(before[0])
    if len(after) >= _LEAST_HISS_FRAMES:
        end = int(after[-1]) + 1
    return slice(first * size, end * size)


def _loud_frames(energy: Floats, *, floor: float) -> tuple[int, int]:
    """The start and end of the frames above an upper threshold, widened while they stay above a lower one."""
    peak = energy.max()
    lower = min(_LOWER_SHARE_OF_RANGE * (peak - floor) + floor, _LOWER_MULTIPLE_OF_FLOOR * floor)
    # A clip padded with digital silence has no floor to multiply.
    lower = max(lower, _LEAST_LOWER_SHARE_OF_PEAK * peak)
    upper = min(_UPPER_MULTIPLE_OF_LOWER * lower, peak)
    loud = np.flatnonzero(energy >= upper)
    below = np.flatnonzero(energy < lower)
    first = below[below < loud[0]].max(initial=-1) + 1
    end = below[below > loud[-1]].min(initial=len(energy))
    return int(first), int(end)


def _hissing_frames(frames: Floats, quiet: Ints) -> Ints:
    """The frames that cross zero far more often than the `quiet` ones."""
    crossings = np.diff(np.signbit(frames), axis=1).sum(axis=1)
    unusual = crossings[quiet].mean() + _HISS_DEVIATIONS * crossings[quiet].std()
    return np.flatnonzero(crossings > max(_LEAST_HISS_CROSSINGS, unusual))
