"""Changing whose turn it is on a device: by a private link, by taking the turn back, or by handing over."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from arqam.collect.addresses import Visitor, address, for_named_speaker, named_speaker, speaker_required, with_device
from arqam.collect.devices import Device, Login
from arqam.errors import ErrorCode
from arqam.web.errors import error_notice


@never_cache
def private_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Give the turn to the link's speaker, and lead on to their own page."""
    login = Login.from_secret(secret)
    if login is None:
        return _invalid_link(request)
    target = reverse("mine", args=[login.speaker.campaign.slug])
    if "text/html" in request.headers.get("Accept", ""):
        # Browsers list and suggest an address that redirected, but not one that answered with an error status.
        response = render(request, "collect/opening.html", {"target": target}, status=HTTPStatus.FORBIDDEN)
        response["Referrer-Policy"] = "no-referrer"
    else:
        response = redirect(target)
    return _give_turn(request, login, response)


@require_POST
def paste_link(request: HttpRequest) -> HttpResponse:
    """Opens a private link that never was in the address bar, so that no browser can have recorded it."""
    link = request.POST.get("link", "").strip()
    secret = link.rstrip("/").split("/")[-1]
    login = Login.from_secret(secret)
    if login is None:
        return _invalid_link(request)
    return _give_turn(request, login, redirect(address("mine", login.speaker)))


def _give_turn(request: HttpRequest, login: Login, response: HttpResponse) -> HttpResponse:
    device = Device(request, login.speaker.campaign)
    device.give_turn(login)
    device.save(response)
    return response


def _invalid_link(request: HttpRequest) -> HttpResponse:
    notice = _("This link is not valid. If you withdrew, your recordings have been deleted.")
    return error_notice(request, notice, ErrorCode.UNKNOWN_SPEAKER)


@require_POST
@speaker_required
def take_turn(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    """Give the turn back to a speaker who is waiting."""
    visitor.device.give_turn(visitor.login)
    return redirect(address("record", visitor.speaker))


@with_device
def next_person(request: HttpRequest, device: Device) -> HttpResponseBase:
    """Hand the device over to someone new."""
    handed_over_already = device.current is None and device.find(named_speaker(request)) is None
    if handed_over_already:
        return redirect("welcome", device.campaign.slug)
    return _hand_over(request, device)


@for_named_speaker
def _hand_over(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    """Shows the private link first: once the device has forgotten it, nobody can recover it."""
    if request.method != "POST":
        return render(request, "collect/hand_over.html", {**visitor.context, "link": visitor.private_link})
    visitor.device.hand_over(visitor.speaker)
    return redirect("welcome", visitor.device.campaign.slug)
