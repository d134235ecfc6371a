"""Find the words in a run of tag scores, with no prompt."""

from dataclasses import dataclass

import numpy as np

from recognizer.audio import Floats
from recognizer.dsp.activity import runs
from recognizer.models.tags import OTHER, POSITIONS, SILENCE

# In nats. Starting a word costs something, or every flicker of doubt would become one.
START_COST = 7.0
NO_PAUSE_COST = 4.0
# Steps this surely silent cannot be inside a word, so the search skips them.
SURELY_SILENT = np.log(0.98)
LONGEST_INNER_PAUSE_STEPS = 8
_WORD_END = POSITIONS - 1


@dataclass(frozen=True, eq=False)
class _Trellis:
    """The best score with which each state is reached, before each step.

    A word passes through its beginning, middle and end under one tag, so `in_word` is (steps + 1, 3, tags).
    """

    in_word: Floats
    in_silence: list[float]
    after_word: list[float]
    entering_word: list[float]


def find_words(tags: Floats, positions: Floats) -> list[slice]:
    """The steps of each word or other sound, from log probabilities (steps, tags) and (steps, 3)."""
    words: list[slice] = []
    for stretch in runs(tags[:, SILENCE] < SURELY_SILENT, bridge=LONGEST_INNER_PAUSE_STEPS):
        for word in _backtrack(_fill_trellis(tags[stretch], positions[stretch])):
            words.append(slice(stretch.start + word.start, stretch.start + word.stop))
    return words


def _fill_trellis(tags: Floats, positions: Floats) -> _Trellis:
    """Whatever is one number to a step is a plain float, since NumPy takes far longer over so little."""
    scores = (tags[:, None, OTHER:] + positions[:, :, None]).astype(np.float64)
    steps, _, sound_tags = scores.shape
    # A row for entering a word lies before its positions, so each position's way in is the row above it.
    states = np.full((steps + 1, 1 + POSITIONS, sound_tags), -np.inf)
    trellis = _Trellis(states[:, 1:], in_silence=[0.0], after_word=[-np.inf], entering_word=[])
    for step, silence in enumerate(tags[:, SILENCE].tolist()):
        in_silence = trellis.in_silence[step]
        after_word = trellis.after_word[step]
        entering_word = max(in_silence, after_word - NO_PAUSE_COST) - START_COST
        states[step, 0] = entering_word
        reached = np.maximum(states[step, :-1], trellis.in_word[step], out=trellis.in_word[step + 1])
        reached += scores[step]
        trellis.entering_word.append(entering_word)
        trellis.in_silence.append(max(in_silence, after_word) + silence)
        trellis.after_word.append(max(reached[_WORD_END].tolist()))
    return trellis


def _backtrack(trellis: _Trellis) -> list[slice]:
    words = []
    step = len(trellis.entering_word)
    cost_of_ending = 0.0
    while step > 0:
        if trellis.in_silence[step] >= trellis.after_word[step] - cost_of_ending:
            step -= 1
            cost_of_ending = 0.0
        else:
            start = _word_start(trellis, stop=step)
            words.append(slice(start, step))
            step = start
            cost_of_ending = NO_PAUSE_COST
    return words[::-1]


def _word_start(trellis: _Trellis, *, stop: int) -> int:
    in_word = trellis.in_word[:, :, trellis.in_word[stop, _WORD_END].argmax()].tolist()
    step = stop
    position = _WORD_END
    while position >= 0:
        step -= 1
        advancing = in_word[step][position - 1] if position else trellis.entering_word[step]
        if advancing > in_word[step][position]:
            position -= 1
    return step
