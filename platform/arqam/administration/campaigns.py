"""The admin's pages for campaigns."""

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from arqam.accounts import audit
from arqam.accounts.access import StaffRequest, admins_only
from arqam.accounts.audit import Action
from arqam.accounts.receipts import Done, once
from arqam.administration.campaign_form import CampaignForm, Overtaken
from arqam.corpus import campaigns, totals
from arqam.corpus.live import live_model
from arqam.corpus.models import Campaign, Stage
from arqam.jobs import leases
from arqam.jobs.models import JobStatus


@admins_only
def campaign_list(request: StaffRequest) -> HttpResponse:
    """Each campaign, with its count of speakers and its live model."""
    speakers = totals.speakers_by_campaign()
    rows = [(campaign, speakers[campaign.pk], live_model(campaign)) for campaign in campaigns.reachable()]
    return render(request, "administration/campaigns.html", {"rows": rows})


@admins_only
def overview(request: StaffRequest, slug: str) -> HttpResponse:
    """One campaign's progress towards its targets, and its failed takes."""
    campaign = get_object_or_404(Campaign, slug=slug)
    progress = campaigns.progress(campaign)
    failed = campaign.takes.unblocked().filter(status=JobStatus.FAILED)
    context = {
        "campaign": campaign,
        "progress": progress,
        "speakers": sum(row.speakers for row in progress),
        "clips": totals.by_status(campaign),
        "live": live_model(campaign),
        "failed": failed.values("error", "error_code").annotate(takes=Count("pk")),
    }
    return render(request, "administration/campaign.html", context)


@admins_only
@once
def edit(request: StaffRequest, slug: str | None = None) -> HttpResponse:
    """Edit a campaign, or create a draft if there is no slug."""
    while True:
        campaign = get_object_or_404(Campaign, slug=slug) if slug else None
        form = CampaignForm(request.POST or None, campaign)
        if campaign is None:
            form.instance.stage = Stage.DRAFT
        if stored := form.already_stored():
            message = _("This campaign was already saved. Nothing more was done.")
            return Done(reverse("campaign", args=[stored.slug]), message)
        if not form.is_valid():
            if slug is None:
                return render(request, "administration/new_campaign.html", {"form": form})
            # The form's own instance holds what was typed.
            context = {"form": form, "campaign": Campaign.objects.get(slug=slug)}
            return render(request, "administration/campaign_form.html", context)
        try:
            saved = form.store()
        except Overtaken:
            # Validate again, against what is stored now.
            continue
        audit.record(Action.SETTINGS_CHANGED if slug else Action.CAMPAIGN_CREATED, saved)
        return Done(reverse("campaign", args=[saved.slug]), _saved_message(saved))


def _saved_message(campaign: Campaign) -> str:
    live = live_model(campaign)
    if live and campaign.pinned:
        return _("The campaign was saved. %(model)s is pinned, and stays live.") % {"model": live.id}
    return _("The campaign was saved.")


@admins_only
@require_POST
def pause(request: StaffRequest, slug: str) -> HttpResponse:
    """Pause a campaign, or resume it if the form says `resume`."""
    Campaign.objects.filter(slug=slug).update(paused="resume" not in request.POST)
    return redirect("campaign", slug)


@admins_only
@require_POST
def retry_failed(request: StaffRequest, slug: str) -> HttpResponse:
    """Queue a campaign's failed takes again."""
    leases.retry(get_object_or_404(Campaign, slug=slug).takes.unblocked())
    return redirect("campaign", slug)
