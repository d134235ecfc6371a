"""Scores for a set of predictions. A rejected word counts as wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from recognizer.audio import Ints


@dataclass(frozen=True)
class LabelScore:
    """How well one word is recognised. A rate is None when nothing was counted for it."""

    label: str
    clips: int
    precision: float | None
    recall: float | None
    f1: float | None


def confusion_matrix(words: int, said: Ints, heard: Ints) -> Ints:
    """A row for each word said, a column for each heard, and a last one for rejections.

    `said` and `heard` index a vocabulary of so many words, with -1 for no word. Such a sound that was said has no row.
    """
    cells = said * (words + 1) + heard % (words + 1)
    return np.bincount(cells[said >= 0], minlength=words * (words + 1)).reshape(words, words + 1)


def label_scores(labels: Sequence[str], matrix: ArrayLike) -> list[LabelScore]:
    """Each word's precision, recall and F1, from a `confusion_matrix`."""
    scores = []
    counts = np.asarray(matrix)
    totals = (counts.diagonal().tolist(), counts.sum(axis=1).tolist(), counts.sum(axis=0)[: len(labels)].tolist())
    for label, right, said, heard in zip(labels, *totals, strict=True):
        precision = _rate(right, heard)
        recall = _rate(right, said)
        f1 = _rate(2 * right, said + heard)
        scores.append(LabelScore(label, said, precision, recall, f1))
    return scores


def calibration_error(confidences: ArrayLike, right: ArrayLike, *, bins: int = 10) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, over bins of equal width."""
    confidence = np.asarray(confidences)
    bin_indices = np.minimum((confidence * bins).astype(int), bins - 1)
    gaps = np.bincount(bin_indices, weights=confidence - np.asarray(right, float))
    return float(np.abs(gaps).sum() / len(confidence))


def _rate(count: int, total: int) -> float | None:
    return count / total if total else None
