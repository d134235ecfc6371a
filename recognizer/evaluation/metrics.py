"""Scores for a set of predictions. A rejected word (None) counts as wrong."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class LabelScore:
    """How well one word is recognised. A rate is None when nothing was counted for it."""

    label: str
    clips: int
    precision: float | None
    recall: float | None
    f1: float | None


def confusion_matrix(labels: Sequence[Hashable], pairs: Iterable[tuple[Hashable, Hashable]]) -> list[list[int]]:
    """From (said, heard) pairs: a row for each word said, a column for each heard, and a last one for rejections."""
    counts = Counter(pairs)
    return [[counts[said, heard] for heard in [*labels, None]] for said in labels]


def label_scores(labels: Sequence[str], matrix: Sequence[Sequence[int]]) -> list[LabelScore]:
    """Each word's precision, recall and F1, from a `confusion_matrix`."""
    scores = []
    for index, label in enumerate(labels):
        right = matrix[index][index]
        said = sum(matrix[index])
        heard = sum(row[index] for row in matrix)
        precision = _rate(right, heard)
        recall = _rate(right, said)
        f1 = _rate(2 * right, said + heard)
        scores.append(LabelScore(label, said, precision, recall, f1))
    return scores


def calibration_error(confidences: Sequence[float], right: Sequence[bool], *, bins: int = 10) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, over bins of equal width."""
    confidence = np.asarray(confidences)
    bin_indices = np.minimum((confidence * bins).astype(int), bins - 1)
    gaps = np.bincount(bin_indices, weights=confidence - np.asarray(right, float))
    return float(np.abs(gaps).sum() / len(confidence))


def _rate(count: int, total: int) -> float | None:
    return count / total if total else None
