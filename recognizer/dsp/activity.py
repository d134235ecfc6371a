"""Where a recording has sound, judged by loudness alone."""

import numpy as np

from recognizer.audio import Audio, Floats, Ints, Mask, Span, decibels
from recognizer.dsp.filters import moving_mean
from recognizer.dsp.percentiles import percentile
from recognizer.dsp.spectrum import BIN_HZ, FRAMES_PER_SECOND, band_between, power_spectrum

_SPEECH_BAND = band_between(120, 7000)
_HISS_BAND = band_between(2800, 7600)
_LOUDNESS_SMOOTHING_FRAMES = 3

# The noise floor is measured in each of these bands.
_BAND_EDGES_HZ = (120, 500, 1000, 2000, 3500, 7000)
BAND_EDGE_BINS = np.searchsorted(BIN_HZ, _BAND_EDGES_HZ)
BAND_SMOOTHING_FRAMES = 5
FLOOR_PERCENTILE = 20
# 40 dB under the loudest band, so that digital silence does not make every rustle a word.
LOWEST_FLOOR_RATIO = 1e-4

# What belongs to the word in a clip of one word.
_BACKGROUND_PERCENTILE = 10
_WORD_RANGE_DB = 27
_NARROWEST_WORD_RANGE_DB = 12
_WORD_ABOVE_BACKGROUND_DB = 8
_HISS_RANGE_DB = 38
_HISS_ABOVE_BACKGROUND_DB = 10
_MAJORITY_FRAMES = 5
_LONGEST_INNER_PAUSE_FRAMES = 28


def loudness(power: Floats, band: slice = _SPEECH_BAND) -> Floats:
    """Decibels for each frame of a power spectrum, on an arbitrary scale."""
    return decibels(moving_mean(power[:, band].sum(axis=1, dtype=np.float64), _LOUDNESS_SMOOTHING_FRAMES))


def rise_above_noise(power: Floats) -> Floats:
    """Decibels above the noise floor, for each frame. Each band has its own floor, so a hum does not hide a soft s."""
    bands = np.add.reduceat(power, BAND_EDGE_BINS, axis=1, dtype=np.float64)[:, :-1]
    bands = moving_mean(bands, BAND_SMOOTHING_FRAMES, axis=0)
    lowest_floor = bands.max() * LOWEST_FLOOR_RATIO + 1e-12
    floor = np.maximum(percentile(bands, FLOOR_PERCENTILE), lowest_floor)
    return decibels((bands / floor).mean(axis=1))


def runs(active: Mask, *, bridge: int) -> list[slice]:
    """Stretches of active frames, joined where they are at most `bridge` frames apart."""
    frames = active.nonzero()[0]
    if not len(frames):
        return []
    is_gap = frames[1:] - frames[:-1] > bridge
    firsts = [int(frames[0]), *frames[1:][is_gap].tolist()]
    lasts = [*frames[:-1][is_gap].tolist(), int(frames[-1])]
    return [slice(first, last + 1) for first, last in zip(firsts, lasts, strict=True)]


def to_span(frames: slice) -> Span:
    return Span(frames.start / FRAMES_PER_SECOND, frames.stop / FRAMES_PER_SECOND)


def to_frames(span: Span, count: int) -> Ints:
    """The indices of the span's frames, among `count`. There is always at least one."""
    first = min(round(span.start * FRAMES_PER_SECOND), count - 1)
    last = min(round(span.end * FRAMES_PER_SECOND), count - 1)
    return np.arange(first, last + 1)


def word_extent(audio: Audio) -> Span:
    """Where the word lies in a clip of one word, with its soft hissing edges (the s of "sifr")."""
    return word_extent_in_spectrum(power_spectrum(audio))


def word_extent_in_spectrum(power: Floats) -> Span:
    """`word_extent`, for a clip whose power spectrum is at hand."""
    level = loudness(power)
    sounding = _loud_frames(level) | _hissing_frames(power, peak_db=level.max())
    lasting = moving_mean(sounding.astype(float), _MAJORITY_FRAMES) > 0.5
    lasting[level.argmax()] = True
    candidates = runs(lasting, bridge=_LONGEST_INNER_PAUSE_FRAMES)
    # Summed over time, this prefers a word to a louder but shorter click.
    cube_root_power = np.cbrt(10 ** (level / 10))
    return to_span(max(candidates, key=lambda frames: cube_root_power[frames].sum()))


def _loud_frames(level: Floats) -> Mask:
    peak_db = float(level.max())
    background_db = float(percentile(level, _BACKGROUND_PERCENTILE))
    threshold_db = max(peak_db - _WORD_RANGE_DB, background_db + _WORD_ABOVE_BACKGROUND_DB)
    # A closely cropped word has no background to rise from.
    return level > min(threshold_db, peak_db - _NARROWEST_WORD_RANGE_DB)


def _hissing_frames(power: Floats, *, peak_db: float) -> Mask:
    hiss = loudness(power, _HISS_BAND)
    background_db = float(percentile(hiss, _BACKGROUND_PERCENTILE))
    return hiss > max(peak_db - _HISS_RANGE_DB, background_db + _HISS_ABOVE_BACKGROUND_DB)
