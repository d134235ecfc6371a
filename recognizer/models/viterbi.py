"""Find the words in a run of tag scores, with no prompt."""

import numpy as np

from recognizer.audio import Floats
from recognizer.dsp.activity import runs
from recognizer.models.tags import OTHER, SILENCE

# In nats. Starting a word costs something, or every flicker of doubt would become one.
_START_COST = 7.0
_NO_PAUSE_COST = 4.0
# Steps this surely silent cannot be inside a word, so the search skips them.
_SURELY_SILENT = np.log(0.98)
_LONGEST_INNER_PAUSE_STEPS = 8


def find_words(tags: Floats, positions: Floats) -> list[slice]:
    """The steps of each word or other sound, from log probabilities (steps, tags) and (steps, 3)."""
    found: list[slice] = []
    for stretch in runs(tags[:, SILENCE] < _SURELY_SILENT, bridge=_LONGEST_INNER_PAUSE_STEPS):
        words = _best_path(tags[stretch], positions[stretch])
        found += [slice(stretch.start + word.start, stretch.start + word.stop) for word in words]
    return found


def _best_path(tags: Floats, positions: Floats) -> list[slice]:
    """Each word passes through its beginning, middle and end under one tag."""
    steps, kinds = len(tags), tags.shape[1] - OTHER
    scores = tags[:, None, OTHER:] + positions[:, :, None]
    in_word = np.full((steps + 1, 3, kinds), -np.inf)
    in_silence, entering = np.zeros(steps + 1), np.zeros(steps)
    previous = np.empty((3, kinds))
    for step in range(steps):
        ended = in_word[step, 2].max()
        entering[step] = max(in_silence[step], ended - _NO_PAUSE_COST) - _START_COST
        in_silence[step + 1] = max(in_silence[step], ended) + tags[step, SILENCE]
        previous[0], previous[1:] = entering[step], in_word[step, :2]
        in_word[step + 1] = np.maximum(in_word[step], previous) + scores[step]

    words: list[slice] = []
    step, handicap = steps, 0.0
    while step > 0:
        if in_silence[step] >= in_word[step, 2].max() - handicap:
            step, handicap = step - 1, 0.0
            continue
        stop, kind, position = step, in_word[step, 2].argmax(), 2
        while position >= 0:
            step -= 1
            advanced = in_word[step, position - 1, kind] if position else entering[step]
            position -= int(advanced > in_word[step, position, kind])
        words.append(slice(step, stop))
        handicap = _NO_PAUSE_COST
    return words[::-1]
