"""The dashboard that anyone may see. It has no audio and no filters, which could single out a few people."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from arqam.accounts.access import StaffRequest, admins_only
from arqam.corpus.models import Campaign, Split
from arqam.dashboards import downloads, reliability
from arqam.dashboards.coverage import Coverage
from arqam.dashboards.failures import Failures
from arqam.dashboards.panels import Panel
from arqam.training.evaluation import results
from arqam.training.versions import promotion
from arqam.web.selection import campaign_url, selected_campaign

FEWEST_SPEAKERS = 5


def dashboard(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign, slug=slug, public_dashboard=True)
    context: dict[str, object] = {"campaign": campaign, "fewest": FEWEST_SPEAKERS}
    panels: list[Panel] = []
    if version := promotion.measured_live_version(campaign):
        context["version"] = version
        found = results.load(version, Split.TEST)
        if (score := found.words.score()).speakers >= FEWEST_SPEAKERS:
            context["score"] = score
            panels += [*Failures(campaign, found.words, fewest=FEWEST_SPEAKERS).panels(), reliability.noise(found)]
    panels.append(Coverage(campaign).panels(fewest=FEWEST_SPEAKERS)[0])
    return downloads.show(request, "dashboards/public.html", panels, context)


@admins_only
@require_POST
def publish(request: StaffRequest) -> HttpResponse:
    campaign = selected_campaign(request)
    Campaign.objects.filter(pk=campaign.pk).update(public_dashboard="public" in request.POST)
    return redirect(campaign_url("models", campaign.slug))
