"""How runs went: their curves, and what they were made from."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from arqam.dashboards import charts
from arqam.dashboards.panels import Column, Kind, Panel
from arqam.training.models import TrainingRun
from recognizer.models.front_ends import TAGGER_NAMES


def curves(run: TrainingRun) -> list[Panel]:
    lines = {"": _("Training"), "validation_": _("Validation")}
    altered = _("Measured on deliberately noisy and distorted audio, so below the accuracy on real clips.")
    return [
        _curve(
            f"{key}-{run.pk}",
            title,
            key,
            {name: (run, prefix + key) for prefix, name in lines.items()},
            altered if key == "accuracy" and run.model_name in TAGGER_NAMES else "",
        )
        for key, title in (("loss", _("Loss during training")), ("accuracy", _("Accuracy during training")))
    ]


def overlaid(runs: Sequence[TrainingRun]) -> list[Panel]:
    titles = {
        "accuracy": _("Training accuracy"),
        "validation_accuracy": _("Validation accuracy"),
        "loss": _("Training loss"),
        "validation_loss": _("Validation loss"),
    }
    return [_curve(key, title, key, {run.title: (run, key) for run in runs}) for key, title in titles.items()]


def _curve(name: str, title: str, measure: str, lines: dict[str, tuple[TrainingRun, str]], note: str = "") -> Panel:
    points = {
        label: [(check["step"], check[key]) for check in run.curves if check[key] is not None]
        for label, (run, key) in lines.items()
    }
    shares = measure.endswith("accuracy")
    value = Column(_("Accuracy"), Kind.SHARE) if shares else Column(_("Loss"), Kind.NUMBER)
    return Panel(
        name,
        title,
        [Column(_("Curve"), Kind.NAME), Column(_("Step"), Kind.NUMBER), value],
        [[label, *point] for label, line in points.items() for point in line],
        note,
        charts.lines(_("Step"), value.title, *(charts.series(*line) for line in points.items()), shares=shares),
        "chart",
    )


def error_histogram(run: TrainingRun) -> Panel:
    counts = run.notes.get("error_histogram", [])
    points = [(f"{(2 * n + 1) / len(counts) - 1:.2f}", count) for n, count in enumerate(counts)]
    axis = _("Target minus output")
    return Panel(
        "errors",
        _("Error histogram"),
        [Column(axis, Kind.NUMBER), Column(_("Outputs"), Kind.NUMBER)],
        [[float(middle), count] for middle, count in points],
        _("Over every output for every frame of the validation clips."),
        charts.bars(axis, _("Outputs"), charts.series(_("Outputs"), points), shares=False),
        "chart",
    )


def record(run: TrainingRun) -> Panel:
    facts = {
        _("Snapshot"): run.corpus_digest[:12],
        _("Training speakers"): run.notes.get("speakers"),
        _("Training clips"): run.notes.get("clips"),
        _("Settings"): ", ".join(f"{name}={value}" for name, value in (run.settings | run.partition).items()),
        _("Seed"): run.seed,
        _("Code version"): run.code_version,
        _("Trained on"): run.device,
        _("Training, in seconds"): run.seconds and round(run.seconds),
    }
    rows = [[name, value] for name, value in facts.items() if value not in (None, "") and run.code_version]
    return Panel("run", _("The run"), [Column(_("Fact")), Column(_("Value"), Kind.NAME)], rows)
