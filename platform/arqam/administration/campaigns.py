from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from arqam.accounts.access import StaffRequest, admins_only
from arqam.administration.campaign_form import CampaignForm
from arqam.corpus import campaigns
from arqam.corpus.live import live_model
from arqam.corpus.models import Campaign, Speaker, Take
from arqam.jobs import leases
from arqam.jobs.models import JobStatus
from arqam.privacy import withdrawal


@admins_only
def campaign_list(request: StaffRequest) -> HttpResponse:
    rows = [(one, campaigns.counted_speakers(one.pk).count(), live_model(one)) for one in Campaign.objects.all()]
    return render(request, "administration/campaigns.html", {"rows": rows})


@admins_only
def overview(request: StaffRequest, slug: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign, slug=slug)
    progress = campaigns.progress(campaign)
    context = {
        "campaign": campaign,
        "progress": progress,
        "speakers": sum(row.speakers for row in progress),
        "clips": campaign.clips.count_by_status(),
        "live": live_model(campaign),
        "failed": Take.objects.filter(status=JobStatus.FAILED, campaign=campaign)
        .values("error")
        .annotate(takes=Count("pk")),
    }
    return render(request, "administration/campaign.html", context)


@admins_only
def edit(request: StaffRequest, slug: str | None = None) -> HttpResponse:
    campaign = get_object_or_404(Campaign, slug=slug) if slug else None
    form = CampaignForm(request.POST or None, campaign)
    if form.is_valid():
        return redirect("campaign", form.store().slug)
    return render(request, "administration/campaign_form.html", {"form": form, "editing": campaign})


@admins_only
@require_POST
def pause(request: StaffRequest, slug: str) -> HttpResponse:
    Campaign.objects.filter(slug=slug).update(paused="resume" not in request.POST)
    return redirect("campaign", slug)


@admins_only
@require_POST
def retry_failed(request: StaffRequest, slug: str) -> HttpResponse:
    leases.retry(get_object_or_404(Campaign, slug=slug).takes.all())
    return redirect("campaign", slug)


@admins_only
def withdraw(request: StaffRequest, speaker_id: int) -> HttpResponse:
    speaker = get_object_or_404(Speaker, pk=speaker_id, merged_into=None)
    if request.method != "POST":
        return render(request, "administration/withdraw.html", {"speaker": speaker})
    withdrawal.withdraw(speaker)
    messages.success(request, _("The speaker's recordings have been deleted."))
    return redirect("speakers")
