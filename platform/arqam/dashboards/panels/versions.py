"""A campaign's versions, side by side: over time, and ranked."""

from django.utils.translation import gettext as _

from arqam.corpus.models import Campaign
from arqam.dashboards.panels import charts
from arqam.dashboards.panels.links import version_url
from arqam.dashboards.panels.panel import Cell, Column, Kind, Panel, Row
from arqam.training.evaluation.summaries import Summary, summarise_each
from arqam.training.models import ModelVersion, Purpose

_VERSIONS_IN_TREND = 40
_LEADERBOARD_SNR_DB = 20
_BYTES_PER_MEGABYTE = 1e6


def trend(campaign: Campaign) -> Panel:
    """Test accuracy as the corpus grew, over the latest versions of the campaign's model."""
    retrained = campaign.versions.filter(name=campaign.model_name, run__purpose=Purpose.LIVE)
    latest = retrained.select_related("run").defer("run__curves")[:_VERSIONS_IN_TREND]
    rows: list[Row] = [
        [str(version), version.run.notes.get("speakers"), version.run.notes.get("clips"), summary.test]
        for version, summary in summarise_each(reversed(latest)).items()
        if summary.test.speakers
    ]
    series = charts.series(_("Test"), [(f"{name} ({clips})", score) for name, _speakers, clips, score in rows])
    return Panel(
        "trend",
        _("As the corpus grows"),
        columns=[
            Column(_("Version"), Kind.NAME),
            Column(_("Training speakers"), Kind.NUMBER),
            Column(_("Training clips"), Kind.NUMBER),
            Column(_("Test"), Kind.SCORE),
        ],
        rows=rows,
        note=_("Test speakers are added too, so compare two versions on the speakers they share."),
        chart=charts.lines(_("Version (training clips)"), _("Accuracy"), series),
        layout="chart",
    )


def leaderboard(summaries: dict[ModelVersion, Summary]) -> Panel:
    """Versions by test accuracy, best first, with what each costs."""
    ranked = sorted(summaries, key=lambda version: -(summaries[version].test.accuracy or 0))
    series = charts.series(_("Test"), [(version.name, summaries[version].test) for version in ranked])
    return Panel(
        "leaderboard",
        _("Leaderboard"),
        columns=[
            Column(_("Model"), Kind.NAME),
            Column(_("Test"), Kind.SCORE),
            Column(_("Validation"), Kind.SCORE),
            Column(_("Test, with noise at 20 decibels"), Kind.SCORE),
            Column(_("Megabytes"), Kind.NUMBER),
            Column(_("Training, in seconds"), Kind.NUMBER),
            Column(_("A clip, in milliseconds"), Kind.NUMBER),
        ],
        rows=[_leaderboard_row(version, summaries[version]) for version in ranked],
        note=_("Where two intervals overlap, compare the versions before ranking them."),
        chart=charts.bars(_("Model"), _("Accuracy"), series, sideways=True),
        layout="wide",
    )


def _leaderboard_row(version: ModelVersion, summary: Summary) -> Row:
    return [
        Cell(str(version), version_url(version)),
        summary.test,
        summary.validation,
        summary.in_noise.get(_LEADERBOARD_SNR_DB),
        version.size_bytes / _BYTES_PER_MEGABYTE,
        version.run.seconds,
        version.latency_ms,
    ]
