"""How much of the recording around a word goes into its clip."""

from itertools import pairwise

import numpy as np

from recognizer.audio import Ints, Span
from recognizer.dsp.activity import runs, to_frames, to_span
from recognizer.dsp.analysis import Analysis
from recognizer.dsp.spectrum import FRAMES_PER_SECOND

# Measured from the word's loud core, which noise cannot hide, and long enough for any soft onset or tail that it can.
_CORE_MARGIN_SECONDS = 0.4
_CORE_RANGE_DB = 4.0
_WORD_MARGIN_SECONDS = 0.02

# What counts as sound that adjoins a word.
_STILL_LOUD_DB = 22.0
_CLEAR_OF_NOISE_DB = 10.0
_FURTHEST_FRAMES = 50
_LONGEST_GAP_FRAMES = 5


def clip_spans(analysis: Analysis, words: list[Span]) -> list[Span]:
    """Each word with its margins. A clip never reaches past the middle of a pause."""
    pause_middles = [(before.end + after.start) / 2 for before, after in pairwise(words)]
    borders = [0.0, *pause_middles, analysis.audio.seconds]
    spans = []
    for word, (earliest, latest) in zip(words, pairwise(borders), strict=False):
        frames = to_frames(word, len(analysis.level))
        core = _core(analysis, frames)
        whole = _with_adjoining_sound(analysis, frames)
        start = min(core.start - _CORE_MARGIN_SECONDS, whole.start - _WORD_MARGIN_SECONDS)
        end = max(core.end + _CORE_MARGIN_SECONDS, whole.end + _WORD_MARGIN_SECONDS)
        spans.append(Span(round(float(max(start, earliest)), 3), round(float(min(end, latest)), 3)))
    return spans


def _core(analysis: Analysis, frames: Ints) -> Span:
    """The part of a word that is both loud and clear of the noise. A rumble is only the first, and an s the second."""
    level = analysis.level[frames]
    rise = analysis.rise[frames]
    strength = np.minimum(level - level.max(), rise - rise.max())
    times = frames[strength >= strength.max() - _CORE_RANGE_DB] / FRAMES_PER_SECOND
    return Span(times[0], times[-1])


def _with_adjoining_sound(analysis: Analysis, frames: Ints) -> Span:
    """The word, extended for as long as it is still loud: the model may not know this dialect's ending."""
    near = slice(max(0, frames[0] - _FURTHEST_FRAMES), frames[-1] + _FURTHEST_FRAMES)
    still_loud = analysis.level[near] > analysis.level[frames].max() - _STILL_LOUD_DB
    sounding = still_loud & (analysis.rise[near] > _CLEAR_OF_NOISE_DB)
    sounding[frames - near.start] = True
    run = next(run for run in runs(sounding, bridge=_LONGEST_GAP_FRAMES) if run.stop > frames[0] - near.start)
    return to_span(slice(near.start + run.start, near.start + run.stop))
