"""How far a version can be relied on: in noise, in its confidence, and when it says "no word"."""

from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from arqam.dashboards import charts
from arqam.dashboards.panels import Column, Kind, Panel
from arqam.training.evaluation.results import Results
from recognizer.evaluation.metrics import calibration_error

_THRESHOLDS = (0.0, 0.5, 0.7, 0.9, 0.95, 0.99)
_BINS = 10


def level_name(level: int | None) -> str:
    return _("Clean") if level is None else str(level)


def noise(found: Results) -> Panel:
    scores = [(level_name(level), part.score()) for level, part in found.in_noise().items()]
    axis = _("Signal to noise, in decibels")
    return Panel(
        "noise",
        _("Accuracy in noise"),
        [Column(axis), Column(_("Accuracy"), Kind.SCORE)],
        [list(pair) for pair in scores],
        _("Gaussian noise added to a sample of the clips."),
        charts.lines(axis, _("Accuracy"), charts.series(_("Accuracy"), scores)),
        "chart",
    )


def calibration(words: Results) -> Panel | None:
    if not len(words):
        return None
    which = np.minimum((words.confidence * _BINS).astype(int), _BINS - 1)
    bins = [(float(part.confidence.mean()), part.score()) for part in (words[which == n] for n in np.unique(which))]
    error = calibration_error(words.confidence.tolist(), words.right.tolist(), bins=_BINS)
    ideal = charts.series(_("Perfect calibration"), [(0, 0), (1, 1)], dashed=True)
    return Panel(
        "calibration",
        _("Calibration"),
        [Column(_("Confidence"), Kind.SHARE), Column(_("Accuracy"), Kind.SCORE)],
        [list(pair) for pair in bins],
        _("Expected calibration error: %(error).3f.") % {"error": error},
        charts.lines(_("Confidence"), _("Accuracy"), charts.series(_("Accuracy"), bins), ideal) | {"xShares": True},
        "chart",
    )


def rejection(found: Results) -> Panel | None:
    words, others = found.words, found.non_words
    rows: list[list[Any]] = []
    if not len(words):
        return None
    for least in _THRESHOLDS:
        answered = (words.heard >= 0) & (words.confidence >= least)
        refused = (others.heard < 0) | (others.confidence < least)
        rows.append([least, words.score(~answered), words[answered].score(), others.score(refused)])
    titles = (_("Words rejected"), _("Right, of those answered"), _("Other sounds rejected"))
    drawn = [charts.series(title, [(row[0], row[n]) for row in rows]) for n, title in enumerate(titles, start=1)]
    note = _("What a program gets if it also drops answers below a confidence.")
    if not len(others):
        note += " " + _("Reviewers have marked no other sounds from these speakers.")
    return Panel(
        "rejection",
        _("Rejection"),
        [Column(_("Least confidence"), Kind.SHARE), *(Column(title, Kind.SCORE) for title in titles)],
        rows,
        note,
        charts.lines(_("Least confidence"), _("Share of clips"), *drawn) | {"xShares": True},
        "chart",
    )
