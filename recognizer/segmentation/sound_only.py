"""Find words with no model, for a vocabulary that has none yet. It needs pauses between the words.

Nothing here knows the prompt: a search that aims at a number of words finds that many, whatever was said.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from recognizer.audio import Floats, Span
from recognizer.dsp.activity import runs, to_span
from recognizer.dsp.analysis import Analysis
from recognizer.dsp.filters import moving_maximum
from recognizer.dsp.spectrum import FRAMES_PER_SECOND
from recognizer.dsp.voicing import voicing

# A speaker may hesitate inside a word. Its two pieces then make up to this many typical words.
LONGEST_HESITATION_SECONDS = 0.55
BROKEN_WORD_AT_MOST = 1.8

# Decibels are measured from the background, and lengths in frames of 10 ms.
_NOISE_SWELLS_DB = 10.0
_WORDS_DIFFER_DB = 12.0
_LOUD_WORD_PERCENTILE = 75
_LOWEST_EDGE_DB = 4.5
_WORD_RANGE_DB = 22.0
_CORE_ABOVE_EDGE_DB = 1.5
_CORE_FRAMES = 3

_NO_PAUSE_FRAMES = 12
_LONGEST_INNER_PAUSE_FRAMES = 28
_LONGEST_WORD_FRAMES = 125
_SHORTEST_WORD_FRAMES = 8

# As multiples of the note's typical word, or of its typical pause.
_ONE_WORD_AT_MOST = 1.25
_TWO_WORDS_AT_LEAST = 2.2
_ODDLY_SHORT_PAUSE = 0.45

_WORDS_TO_KNOW_THE_PACE = 5
_USUAL_WORD_SECONDS = 0.4

# Strength is decibels above the edge, summed over frames. Between these two, a sound may or may not be a word.
_BACKGROUND_STRENGTH = 12.0
_WORD_STRENGTH = 40.0
_VOICED_CORRELATION = 0.5
_BREATH_BELOW_WORDS_DB = 8.0


@dataclass(frozen=True)
class Sound:
    """A stretch of a recording that stands out from the background, by `peak_db` at most.

    A `misshapen` sound may be a part of a word, or several words.
    """

    span: Span
    peak_db: float
    maybe_noise: bool
    misshapen: bool

    @property
    def one_word(self) -> bool:
        return not (self.maybe_noise or self.misshapen)


def find_sounds(analysis: Analysis) -> list[Sound]:
    """Everything that may be a word, in order. Breaths, clicks and the background's swells are left out."""
    rise = analysis.rise
    word_db = _typical_peak(rise)
    if word_db is None:
        return []
    # Set by the words themselves as well as by the floor, since real backgrounds swell and rattle.
    edge_db = max(_LOWEST_EDGE_DB, word_db - _WORD_RANGE_DB)
    excess = np.maximum(rise - edge_db, 0)
    pieces = runs(excess > 0, bridge=_NO_PAUSE_FRAMES)
    pieces = [piece for piece in pieces if (excess[piece] > _CORE_ABOVE_EDGE_DB).sum() >= _CORE_FRAMES]

    sounds = []
    for frames, crowded in _join(pieces):
        peak_db = float(rise[frames].max())
        strength = float(excess[frames].sum())
        voiced = voicing(analysis.audio, to_span(frames)) >= _VOICED_CORRELATION
        is_click = np.count_nonzero(excess[frames]) < _SHORTEST_WORD_FRAMES
        is_breath = not voiced and peak_db < word_db - _BREATH_BELOW_WORDS_DB
        is_background = is_click or is_breath or strength < _BACKGROUND_STRENGTH
        # The loudest sound stays, since a closely cropped word has no background to rise from.
        if is_background and peak_db < rise.max():
            continue
        is_weak = strength < _WORD_STRENGTH or peak_db < _NOISE_SWELLS_DB
        sounds.append(Sound(to_span(frames), peak_db, maybe_noise=is_weak or not voiced, misshapen=crowded))
    odd = _odd_in_length(sounds)
    return [replace(sound, misshapen=True) if index in odd else sound for index, sound in enumerate(sounds)]


def pauses_between(sounds: Sequence[Sound]) -> list[float]:
    """The seconds between each sound and the next."""
    return [after.span.start - before.span.end for before, after in pairwise(sounds)]


def _typical_peak(rise: Floats) -> float | None:
    """How far the note's words rise above the background, in decibels. None if nothing rises more than noise does."""
    is_peak = rise == moving_maximum(rise, FRAMES_PER_SECOND)
    peaks = rise[is_peak & (rise >= _NOISE_SWELLS_DB)]
    if not len(peaks):
        return None
    loud_word_db = np.percentile(peaks, _LOUD_WORD_PERCENTILE, method="lower")
    return float(np.median(peaks[peaks >= loud_word_db - _WORDS_DIFFER_DB]))


def _join(pieces: list[slice], *, crowded: bool = False) -> Iterator[tuple[slice, bool]]:
    """Bridges the pauses inside words. Speech too long for a word is cut at its longest pauses, and is `crowded`."""
    if not pieces:
        return
    whole = slice(pieces[0].start, pieces[-1].stop)
    pauses = [after.start - before.stop for before, after in pairwise(pieces)]
    ends = [index + 1 for index, pause in enumerate(pauses) if pause > _LONGEST_INNER_PAUSE_FRAMES]
    too_long = whole.stop - whole.start > _LONGEST_WORD_FRAMES
    if too_long and not ends:
        crowded = True
        ends = [int(np.argmax(pauses)) + 1] if pauses else []
    if not ends:
        yield whole, crowded
        return
    for first, last in pairwise([0, *ends, len(pieces)]):
        yield from _join(pieces[first:last], crowded=crowded)


def _odd_in_length(sounds: list[Sound]) -> set[int]:
    """The indices of sounds that are long enough for two words, and of neighbours that would make one."""
    lengths = [sound.span.seconds for sound in sounds if not sound.maybe_noise]
    if not lengths:
        return set()
    typical = float(np.median(lengths))
    if len(lengths) < _WORDS_TO_KNOW_THE_PACE:
        typical = max(typical, _USUAL_WORD_SECONDS)
    odd = {index for index, sound in enumerate(sounds) if sound.span.seconds > _TWO_WORDS_AT_LEAST * typical}
    pauses = pauses_between(sounds)
    oddly_short = _ODDLY_SHORT_PAUSE * np.median(pauses or [0])
    for index, pause in enumerate(pauses):
        if pause > LONGEST_HESITATION_SECONDS:
            continue
        together = sounds[index].span.seconds + sounds[index + 1].span.seconds
        longest = BROKEN_WORD_AT_MOST if pause <= oddly_short else _ONE_WORD_AT_MOST
        if together < longest * typical:
            odd |= {index, index + 1}
    return odd
