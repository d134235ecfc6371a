"""Choose how readily a model says "not a word", then make its confidence match its accuracy."""

from collections.abc import Sequence

import numpy as np

from recognizer.evaluation.metrics import calibration_error
from recognizer.models.bundle import Calibration
from recognizer.models.tagger import Tagging, read_words

_TEMPERATURES = np.geomspace(0.4, 2.5, 21)


def calibrate(
    labels: tuple[str, ...], words: Sequence[tuple[str, Tagging]], others: Sequence[Tagging], *, rejected: float
) -> Calibration:
    """Losing a real word is the worse error, so the bias is the least that rejects the share `rejected` of `others`."""
    margins = [max((_margin(tagging, steps) for steps in tagging.sounds), default=-np.inf) for tagging in others]
    bias = round(float(np.quantile(margins, rejected, method="higher")), 3)

    def error(temperature: float) -> float:
        heard = [(label, read_words(tagging, labels, Calibration(temperature, bias))) for label, tagging in words]
        return calibration_error([p.confidence for _, p in heard], [p.label == label for label, p in heard])

    return Calibration(round(float(min(_TEMPERATURES, key=error)), 3), bias)


def _margin(tagging: Tagging, steps: slice) -> float:
    scores = tagging.scores(steps)
    return float(scores[1:].max() - scores[0])
