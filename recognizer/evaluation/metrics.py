"""Scores for a set of predictions. A rejected word (None) counts as wrong."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class LabelScore:
    """A rate is None when nothing was counted for it."""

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
    scores = []
    for index, label in enumerate(labels):
        right, said, heard = matrix[index][index], sum(matrix[index]), sum(row[index] for row in matrix)
        scores.append(LabelScore(label, said, _rate(right, heard), _rate(right, said), _rate(2 * right, said + heard)))
    return scores


def calibration_error(confidences: Sequence[float], right: Sequence[bool], *, bins: int = 10) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, over bins of equal width."""
    confidence = np.asarray(confidences)
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, weights=confidence - np.asarray(right))).sum() / len(confidence))


def _rate(count: int, total: int) -> float | None:
    return count / total if total else None
