"""Downloading a model, and loading one from another instance."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from arqam.accounts.access import StaffRequest, admins_only, researchers_only
from arqam.accounts.receipts import Done, once
from arqam.dashboards.downloads import attachment
from arqam.dashboards.version import address, find
from arqam.errors import Refused
from arqam.training.versions import sharing
from arqam.web.selection import campaign_url, selected_campaign
from recognizer.errors import ModelUnavailable


@researchers_only
def download(request: StaffRequest, slug: str, number: int) -> HttpResponse:
    version, card_only = find(slug, number), "card" in request.GET
    if sharing.holds_voices(version.name) and not request.user.is_admin and not card_only:
        raise PermissionDenied
    try:
        bundle = sharing.with_card(version.campaign, version.ref)
    except (Refused, ModelUnavailable) as error:
        messages.error(request, str(error))
        return redirect(address(version))
    if card_only:
        return attachment(bundle.card.encode(), f"{version}.md", "text/markdown; charset=utf-8")
    return attachment(bundle.to_bytes(), f"{version}.arqam", "application/zip")


@admins_only
@require_POST
@once
def load(request: StaffRequest) -> HttpResponse:
    campaign = selected_campaign(request)
    back = campaign_url("models", campaign.slug)
    packed = b"".join(file.read() for file in request.FILES.getlist("bundle")[:1])
    try:
        version = sharing.adopt(campaign, packed)
    except Refused as error:
        messages.error(request, str(error))
        return redirect(back)
    return Done(back, _("Loaded as %(model)s. Pin it to make it live.") % {"model": version})
