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
    """Fit the bias on `others`, which are no vocabulary word, and then the temperature on the labelled `words`.

    Losing a real word is the worse error, so the bias is the least that rejects the share `rejected` of `others`.
    """
    margins = [_widest_margin(tagging) for tagging in others]
    bias = round(float(np.quantile(margins, rejected, method="higher")), 3)

    def error(temperature: float) -> float:
        calibration = Calibration(temperature, bias)
        predictions = [read_words(tagging, labels, calibration) for _, tagging in words]
        right = [prediction.label == label for prediction, (label, _) in zip(predictions, words, strict=True)]
        return calibration_error([prediction.confidence for prediction in predictions], right)

    return Calibration(round(float(min(_TEMPERATURES, key=error)), 3), bias)


def _widest_margin(tagging: Tagging) -> float:
    return max((_margin(tagging, steps) for steps in tagging.sounds), default=-np.inf)


def _margin(tagging: Tagging, steps: slice) -> float:
    """How far the best word's score is above that of "other"."""
    scores = tagging.scores(steps)
    return float(scores[1:].max() - scores[0])
