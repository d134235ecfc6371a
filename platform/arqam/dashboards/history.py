"""A campaign's versions, the runs under way, and how accuracy has moved as the corpus grew."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from arqam.accounts.access import StaffRequest, admins_only, researchers_only
from arqam.accounts.receipts import Done, once
from arqam.corpus.live import live_model, starter_for
from arqam.corpus.models import Campaign
from arqam.dashboards import charts, downloads, learning
from arqam.dashboards.panels import Column, Kind, Panel, score_html
from arqam.dashboards.version import find
from arqam.errors import Refused
from arqam.jobs import leases
from arqam.jobs.models import UNFINISHED, JobStatus
from arqam.training.evaluation.summaries import summarise_each
from arqam.training.models import Purpose, TrainingRun
from arqam.training.runs import scheduling
from arqam.training.versions import promotion
from arqam.web.selection import campaign_url, selected_campaign
from recognizer.catalogue import MODEL_NAMES
from recognizer.errors import RecognizerError

_VERSIONS_IN_TREND = 40


@researchers_only
def versions(request: StaffRequest) -> HttpResponse:
    campaign = selected_campaign(request)
    page = Paginator(promotion.listed(campaign), 20).get_page(request.GET.get("page"))
    own_runs = campaign.runs.filter(experiment=None).order_by("pk")
    running, last = list(own_runs.filter(status__in=UNFINISHED)), own_runs.last()
    context = {
        "campaign": campaign,
        "live": live_model(campaign),
        "starter": starter_for(campaign, campaign.model_name),
        "model_names": MODEL_NAMES,
        "page": page,
        "rows": [
            (version, [score_html(scores.validation), score_html(scores.test)])
            for version, scores in summarise_each(page).items()
        ],
        "running": running,
        "failed": last if last and last.status == JobStatus.FAILED else None,
    }
    panels = [*(panel for run in running for panel in learning.curves(run)), trend(campaign)]
    return downloads.show(request, "dashboards/versions.html", panels, context)


def trend(campaign: Campaign) -> Panel:
    line = campaign.versions.filter(name=campaign.model_name, run__purpose=Purpose.LIVE).select_related("run")
    found = summarise_each(reversed(line.defer("run__curves")[:_VERSIONS_IN_TREND]))
    rows: list[list[Any]] = [
        [str(version), version.run.notes.get("speakers"), version.run.notes.get("clips"), scores.test]
        for version, scores in found.items()
        if scores.test.speakers
    ]
    counts = [Column(_("Training speakers"), Kind.NUMBER), Column(_("Training clips"), Kind.NUMBER)]
    drawn = charts.series(_("Test"), [(f"{name} ({clips})", score) for name, _speakers, clips, score in rows])
    return Panel(
        "trend",
        _("As the corpus grows"),
        [Column(_("Version"), Kind.NAME), *counts, Column(_("Test"), Kind.SCORE)],
        rows,
        _("Test speakers are added too, so compare two versions on the speakers they share."),
        charts.lines(_("Version (training clips)"), _("Accuracy"), drawn),
        "chart",
    )


@admins_only
@require_POST
@once
def train(request: StaffRequest) -> HttpResponse:
    campaign = selected_campaign(request)
    back = campaign_url("models", campaign.slug)
    try:
        run = scheduling.request_run(campaign, request.POST.get("model") or campaign.model_name)
    except RecognizerError as error:
        messages.error(request, str(error))
        return redirect(back)
    return Done(back, _("A run of %(model)s is under way.") % {"model": run.model_name})


@researchers_only
@require_POST
@once
def repeat(request: StaffRequest, slug: str, number: int) -> HttpResponse:
    version = find(slug, number)
    back = campaign_url("models", slug)
    try:
        leases.send(scheduling.open_repeat(version))
    except Refused as error:
        messages.error(request, str(error))
        return redirect(back)
    return Done(back, _("A repeat of %(model)s is under way.") % {"model": version})


@researchers_only
@require_POST
def cancel(request: StaffRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(TrainingRun, pk=run_id)
    if run.purpose == Purpose.LIVE and not request.user.is_admin:
        raise PermissionDenied
    leases.cancel(run)
    return redirect(campaign_url("models", run.campaign.slug))


@admins_only
@require_POST
def pin(request: StaffRequest) -> HttpResponse:
    campaign = selected_campaign(request)
    try:
        if model_id := request.POST.get("model"):
            pinned = promotion.pin(campaign, model_id)
            messages.success(request, _("%(model)s is live, and stays so until you unpin it.") % {"model": pinned.id})
        elif live := promotion.unpin(campaign, request.POST.get("unpin", "")):
            messages.success(request, _("Nothing is pinned now, and %(model)s is live.") % {"model": live.id})
    except Refused as error:
        messages.error(request, str(error))
    except RecognizerError as error:
        messages.error(request, f"{_('The model cannot be loaded just now.')} {error}")
    return redirect(campaign_url("models", campaign.slug))
