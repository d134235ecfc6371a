"""Which campaign a staff page is about. It travels in the address, so each tab keeps its own."""

from django.core.exceptions import BadRequest
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse

from arqam.corpus.models import Campaign
from arqam.corpus.spelling import without_nul


def selected_campaign(request: HttpRequest) -> Campaign:
    """The campaign in `?campaign=`. Without one, a page shows the default, and an action never guesses."""
    if slug := request.GET.get("campaign"):
        return get_object_or_404(Campaign, slug=without_nul(slug))
    is_action = request.method not in ("GET", "HEAD")
    if is_action and Campaign.objects.count() > 1:
        raise BadRequest("The address does not say which campaign this is for.")
    return get_object_or_404(Campaign, slug=Campaign.DEFAULT_SLUG)


def campaign_url(url_name: str, slug: str | None, *args: object) -> str:
    """The address of a page, carrying a campaign if one is given."""
    return reverse(url_name, args=args, query={"campaign": slug} if slug else None)
