"""How far a model can be relied on: in noise, in its confidence, and when it says "no word"."""

import numpy as np
from django.utils.translation import gettext as _

from arqam.dashboards.panels.parts import charts
from arqam.dashboards.panels.parts.panel import Column, Kind, Panel, Row
from arqam.training.evaluation.results import Results
from recognizer.evaluation.metrics import calibration_error

_CONFIDENCE_THRESHOLDS = (0.0, 0.5, 0.7, 0.9, 0.95, 0.99)
_CALIBRATION_BINS = 10


def noise_level_name(snr_db: int | None) -> str:
    """How a signal-to-noise ratio is labelled. None is no added noise."""
    return _("Clean") if snr_db is None else str(snr_db)


def noise(results: Results) -> Panel:
    """Accuracy at each level of added noise."""
    rows: list[Row] = [[noise_level_name(snr_db), part.score()] for snr_db, part in results.in_noise().items()]
    axis = _("Signal to noise, in decibels")
    return Panel(
        "noise",
        _("Accuracy in noise"),
        columns=[Column(axis), Column(_("Accuracy"), Kind.SCORE)],
        rows=rows,
        note=_("Gaussian noise added to a sample of the clips."),
        chart=charts.lines(axis, _("Accuracy"), charts.column_series(_("Accuracy"), rows, 1)),
        layout="chart",
    )


def calibration(words: Results) -> Panel | None:
    """Accuracy against mean confidence, in bins of equal width."""
    if not words.has_confidence:
        return None
    bin_numbers = np.minimum((words.confidence * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    bins = words.grouped(bin_numbers).values()
    rows: list[Row] = [[float(in_bin.confidence.mean()), in_bin.score()] for in_bin in bins]
    error = calibration_error(words.confidence, words.right, bins=_CALIBRATION_BINS)
    measured = charts.column_series(_("Accuracy"), rows, 1)
    ideal = charts.series(_("Perfect calibration"), [(0, 0), (1, 1)], dashed=True)
    return Panel(
        "calibration",
        _("Calibration"),
        columns=[Column(_("Confidence"), Kind.SHARE), Column(_("Accuracy"), Kind.SCORE)],
        rows=rows,
        note=_("Expected calibration error: %(error).3f.") % {"error": error},
        chart=charts.lines(_("Confidence"), _("Accuracy"), measured, ideal, x_shares=True),
        layout="chart",
    )


def rejection(results: Results) -> Panel | None:
    """What dropping the answers below each confidence does to words, and to other sounds."""
    words = results.words
    non_words = results.non_words
    if not words.has_confidence:
        return None
    rows = [_rejection_row(words, non_words, threshold) for threshold in _CONFIDENCE_THRESHOLDS]
    titles = (_("Words rejected"), _("Right, of those answered"), _("Other sounds rejected"))
    series = [charts.column_series(title, rows, column) for column, title in enumerate(titles, start=1)]
    note = _("What a program gets if it also drops answers below a confidence.")
    if not len(non_words):
        note += " " + _("Reviewers have marked no other sounds from these speakers.")
    return Panel(
        "rejection",
        _("Rejection"),
        columns=[Column(_("Least confidence"), Kind.SHARE), *(Column(title, Kind.SCORE) for title in titles)],
        rows=rows,
        note=note,
        chart=charts.lines(_("Least confidence"), _("Share of clips"), *series, x_shares=True),
        layout="chart",
    )


def _rejection_row(words: Results, non_words: Results, threshold: float) -> Row:
    answered = (words.heard >= 0) & (words.confidence >= threshold)
    rejected = (non_words.heard < 0) | (non_words.confidence < threshold)
    return [threshold, words.score(~answered), words[answered].score(), non_words.score(rejected)]
