"""Where a recording has sound, judged by loudness alone."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from recognizer.audio import Audio, Floats, Ints, Mask, Span, decibels
from recognizer.dsp.spectrum import BIN_HZ, FRAMES_PER_SECOND, power_spectrum

_SPEECH_BAND = (BIN_HZ >= 120) & (BIN_HZ <= 7000)
_BAND_EDGES_HZ = (120, 500, 1000, 2000, 3500, 7000)
_HISS_BAND = (BIN_HZ >= 2800) & (BIN_HZ <= 7600)


def loudness(power: Floats, band: Mask = _SPEECH_BAND) -> Floats:
    """Decibels for each frame, on an arbitrary scale."""
    return decibels(uniform_filter1d(power[:, band].sum(axis=1, dtype=np.float64), 3))


def rise_above_noise(power: Floats) -> Floats:
    """Decibels for each frame. Each band is measured against its own floor, so a hum does not hide a soft s."""
    edges = np.searchsorted(BIN_HZ, _BAND_EDGES_HZ)
    bands = uniform_filter1d(np.add.reduceat(power, edges, axis=1, dtype=np.float64)[:, :-1], 5, axis=0).clip(0)
    floor = np.maximum(np.percentile(bands, 20, axis=0), bands.max() * 1e-4 + 1e-12)
    return decibels((bands / floor).mean(axis=1))


def runs(active: Mask, *, bridge: int) -> list[slice]:
    """Stretches of active frames, joined where they are at most `bridge` frames apart."""
    frames = np.flatnonzero(active)
    groups = np.split(frames, np.flatnonzero(np.diff(frames) > bridge) + 1)
    return [slice(int(group[0]), int(group[-1]) + 1) for group in groups if len(group)]


def to_span(frames: slice) -> Span:
    return Span(frames.start / FRAMES_PER_SECOND, frames.stop / FRAMES_PER_SECOND)


def to_frames(span: Span, count: int) -> Ints:
    """The indices of the span's frames, among `count`. There is always at least one."""
    first, last = (min(round(time * FRAMES_PER_SECOND), count - 1) for time in (span.start, span.end))
    return np.arange(first, last + 1)


def word_extent(audio: Audio) -> Span:
    """Where the word lies in a clip of one word, with its soft hissing edges (the s of "sifr")."""
    power = power_spectrum(audio)
    level, hiss = loudness(power), loudness(power, _HISS_BAND)
    peak = level.max()
    loud = level > min(max(peak - 27, np.percentile(level, 10) + 8), peak - 12)
    hissing = (hiss > np.percentile(hiss, 10) + 10) & (hiss > peak - 38)
    lasting = uniform_filter1d((loud | hissing).astype(float), 5) > 0.5
    lasting[level.argmax()] = True
    candidates = runs(lasting, bridge=28)
    # Amplitude summed over time prefers a word to a louder but shorter click.
    return to_span(max(candidates, key=lambda frames: (10 ** (level[frames] / 30)).sum()))
