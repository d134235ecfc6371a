"""How much of the recording around a word goes into its clip."""

from itertools import pairwise

import numpy as np

from recognizer.audio import Audio, Floats, Ints, Span
from recognizer.dsp.activity import loudness, rise_above_noise, runs, to_frames, to_span
from recognizer.dsp.spectrum import FRAMES_PER_SECOND, power_spectrum

# Measured from the word's loud core, which noise cannot hide, and long enough for any soft onset or tail that it can.
_AROUND_THE_CORE = 0.4
_AROUND_THE_WORD = 0.02
_CORE_DB = 4.0
_STILL_LOUD_DB, _CLEAR_OF_NOISE_DB, _FURTHEST_FRAMES = 22.0, 10.0, 50


def clip_spans(audio: Audio, words: list[Span]) -> list[Span]:
    """A clip never reaches past the middle of a pause."""
    power = power_spectrum(audio)
    level, rise = loudness(power), rise_above_noise(power)
    borders = [0.0, *((a.end + b.start) / 2 for a, b in pairwise(words)), audio.seconds]
    spans = []
    for word, (earliest, latest) in zip(words, pairwise(borders), strict=False):
        frames = to_frames(word, len(level))
        # Loud and clear of the noise at once: a rumble is only the first, and an s is only the second.
        strength = np.minimum(level[frames] - level[frames].max(), rise[frames] - rise[frames].max())
        loud = strength >= strength.max() - _CORE_DB
        core = frames[loud] / FRAMES_PER_SECOND
        whole = _with_adjoining_sound(frames, level, rise)
        start = min(core[0] - _AROUND_THE_CORE, whole.start - _AROUND_THE_WORD)
        end = max(core[-1] + _AROUND_THE_CORE, whole.end + _AROUND_THE_WORD)
        spans.append(Span(round(float(max(start, earliest)), 3), round(float(min(end, latest)), 3)))
    return spans


def _with_adjoining_sound(frames: Ints, level: Floats, rise: Floats) -> Span:
    """Never cut while it is still loud: the model may not know this dialect's ending."""
    near = slice(max(0, frames[0] - _FURTHEST_FRAMES), frames[-1] + _FURTHEST_FRAMES)
    sounding = (level[near] > level[frames].max() - _STILL_LOUD_DB) & (rise[near] > _CLEAR_OF_NOISE_DB)
    sounding[frames - near.start] = True
    run = next(run for run in runs(sounding, bridge=5) if run.stop > frames[0] - near.start)
    return to_span(slice(near.start + run.start, near.start + run.stop))
