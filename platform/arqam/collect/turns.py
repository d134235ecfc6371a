"""Changing whose turn it is on a device: by a private link, by taking the turn back, or by handing over."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from arqam.collect.addresses import Visitor, address, for_named_speaker, named_speaker, with_device
from arqam.collect.devices import Device, Login
from arqam.corpus.speakers import find_by_link


@never_cache
def private_link(request: HttpRequest, secret: str) -> HttpResponse:
    login = _login(secret)
    if login is None:
        return _invalid_link(request)
    target = reverse("mine", args=[login.speaker.campaign.slug])
    if "text/html" in request.headers.get("Accept", ""):
        # Browsers list and suggest an address that redirected, but not one that answered with an error status.
        response = render(request, "collect/opening.html", {"target": target}, status=403)
        response["Referrer-Policy"] = "no-referrer"
    else:
        response = redirect(target)
    return _give_turn(request, login, response)


@require_POST
def paste_link(request: HttpRequest) -> HttpResponse:
    """Opens a private link that never was in the address bar, so that no browser can have recorded it."""
    link = request.POST.get("link", "").strip()
    login = _login(link.rstrip("/").rpartition("/")[2])
    if login is None:
        return _invalid_link(request)
    return _give_turn(request, login, redirect(address("mine", login.speaker)))


def _login(secret: str) -> Login | None:
    speaker = find_by_link(secret)
    return Login(speaker, secret) if speaker else None


def _give_turn(request: HttpRequest, login: Login, response: HttpResponse) -> HttpResponse:
    device = Device(request, login.speaker.campaign)
    device.give_turn(login)
    device.save(response)
    return response


def _invalid_link(request: HttpRequest) -> HttpResponse:
    notice = _("This link is not valid. If you withdrew, your recordings have been deleted.")
    return render(request, "notice.html", {"notice": notice}, status=404)


@require_POST
@with_device
@for_named_speaker
def take_turn(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    visitor.device.give_turn(visitor.login)
    return redirect(address("record", visitor.speaker))


@with_device
def next_person(request: HttpRequest, device: Device) -> HttpResponseBase:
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
