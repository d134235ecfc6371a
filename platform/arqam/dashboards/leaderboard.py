"""Each model's newest version on one snapshot."""

from django.db.models import Count, Max
from django.http import HttpResponse
from django.utils.translation import gettext as _

from arqam.accounts.access import StaffRequest, researchers_only
from arqam.dashboards import charts, downloads
from arqam.dashboards.panels import Cell, Column, Kind, Panel
from arqam.dashboards.version import address
from arqam.training.evaluation.summaries import Summary, summarise_each
from arqam.training.models import ModelVersion, Verdict
from arqam.training.versions import promotion
from arqam.web.selection import selected_campaign

_SHOWN_SNR_DB = 20


@researchers_only
def leaderboard(request: StaffRequest) -> HttpResponse:
    """It opens on the snapshot with the most models, and the newest of those."""
    campaign = selected_campaign(request)
    trained = promotion.listed(campaign).exclude(verdict=Verdict.LOADED)
    tally = {"models": Count("name", distinct=True), "at": Max("created_at")}
    snapshots = list(trained.values("run__snapshot").annotate(**tally).order_by("-models", "-at")[:20])
    ids = [row["run__snapshot"] for row in snapshots]
    chosen = next((pk for pk in ids if str(pk) == request.GET.get("snapshot")), ids[0] if ids else None)
    newest = {one.name: one for one in trained.filter(run__snapshot=chosen).select_related("run").order_by("number")}
    context = {"campaign": campaign, "snapshots": snapshots, "chosen": chosen}
    return downloads.show(request, "dashboards/leaderboard.html", _panels(summarise_each(newest.values())), context)


def _panels(found: dict[ModelVersion, Summary]) -> list[Panel]:
    ranked = sorted(found.items(), key=lambda pair: -(pair[1].test.accuracy or 0))
    rows = [
        [
            Cell(str(version), address(version)),
            scores.test,
            scores.validation,
            scores.in_noise.get(_SHOWN_SNR_DB),
            version.size_bytes / 1e6,
            version.run.seconds,
            version.latency_ms,
        ]
        for version, scores in ranked
    ]
    columns = [
        Column(_("Model"), Kind.NAME),
        *(Column(title, Kind.SCORE) for title in (_("Test"), _("Validation"), _("Test, with noise at 20 decibels"))),
        *(Column(x, Kind.NUMBER) for x in (_("Megabytes"), _("Training, in seconds"), _("A clip, in milliseconds"))),
    ]
    drawn = charts.series(_("Test"), [(version.name, scores.test) for version, scores in ranked])
    chart = charts.bars(_("Model"), _("Accuracy"), drawn, sideways=True)
    note = _("Where two intervals overlap, compare the versions before ranking them.")
    return [Panel("leaderboard", _("Leaderboard"), columns, rows, note, chart, "wide")]
