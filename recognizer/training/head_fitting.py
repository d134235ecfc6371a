"""Fit a word head in closed form."""

import numpy as np

from recognizer.audio import Floats, Ints
from recognizer.models.word_head import WordHead, directions, kernel

_CLIPS_AT_ONCE = 1024
# Keeps the equations solvable when two clips are the same.
_JITTER = 1e-6


def fit_word_head(
    vectors: Floats, labels: Ints, *, vocabulary_size: int, ridge: float, most_exemplars: int, seed: int
) -> WordHead:
    """Regress each clip's word on its likeness to the exemplars, which are some of the clips (Nyström's method).

    Clips are read a batch at a time, so the memory used does not grow with them.
    """
    centre = vectors.mean(axis=0, dtype=np.float64)
    exemplars = directions(vectors[_in_turns(labels, seed)[:most_exemplars]], centre)
    gram = ridge * (kernel(exemplars, exemplars) + _JITTER * np.eye(len(exemplars)))
    moments = np.zeros((len(exemplars), vocabulary_size))
    for first in range(0, len(vectors), _CLIPS_AT_ONCE):
        batch = slice(first, first + _CLIPS_AT_ONCE)
        likeness = kernel(directions(vectors[batch], centre), exemplars)
        gram += likeness.T @ likeness
        moments += likeness.T @ np.eye(vocabulary_size)[labels[batch]]
    coefficients = np.linalg.solve(gram, moments)
    return WordHead(centre.astype(np.float32), exemplars.astype(np.float32), coefficients.astype(np.float32))


def _in_turns(labels: Ints, seed: int) -> Ints:
    """The clips in a random order in which words take turns, so that a rare word keeps all of its own."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    turns = np.empty(len(labels), int)
    for label in np.unique(labels):
        clips = shuffled[labels[shuffled] == label]
        turns[clips] = np.arange(len(clips))
    return np.argsort(turns, kind="stable")
