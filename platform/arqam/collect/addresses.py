"""Every link and form on a speaker's page names that speaker, as `?speaker=ID`. The id is no secret."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache

from arqam.collect.devices import Device, Login
from arqam.corpus.models import Campaign, Speaker
from arqam.errors import ErrorCode
from arqam.web.errors import error_page

View = Callable[..., HttpResponseBase]


def address(url_name: str, speaker: Speaker) -> str:
    """The address of one of a speaker's pages."""
    return f"{reverse(url_name, args=[speaker.campaign.slug])}?speaker={speaker.public_id}"


def named_speaker(request: HttpRequest) -> str:
    """The id in the address, or empty."""
    return request.GET.get("speaker", "")


@dataclass(frozen=True)
class Visitor:
    """The speaker whom a request is for, on a device that may act for them."""

    device: Device
    login: Login

    @property
    def speaker(self) -> Speaker:
        return self.login.speaker

    @property
    def context(self) -> dict[str, Any]:
        """What `collect/speaker.html` needs."""
        return {"campaign": self.device.campaign, "speaker": self.speaker}

    @property
    def private_link(self) -> str:
        return reverse("private_link", args=[self.login.secret])


def with_device(view: View) -> View:
    """Calls `view(request, device)` in place of the slug, and sends the device's changes to the browser."""

    @wraps(view)
    def wrapped(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
        device = Device(request, get_object_or_404(Campaign, slug=slug))
        response = view(request, device, **kwargs)
        device.save(response)
        return response

    return never_cache(wrapped)


def for_named_speaker(view: View) -> View:
    """Calls `view(request, visitor)` in place of the device. With no name, it shows the current speaker's page."""

    @wraps(view)
    def wrapped(request: HttpRequest, device: Device, **kwargs: Any) -> HttpResponseBase:
        if public_id := named_speaker(request):
            # A form from before a merge would act on more recordings than its page showed.
            login = device.find(public_id, follow_merge=request.method != "POST")
            if login is None:
                return turn_over(request, device)
            return view(request, Visitor(device, login), **kwargs)
        if device.current is None:
            return redirect("welcome", device.campaign.slug)
        if request.method == "POST":
            # The form did not say whom it is for, so the page is shown again and nothing is done.
            return redirect(request.path)
        return view(request, Visitor(device, device.current), **kwargs)

    return wrapped


def speaker_required(view: View) -> View:
    """Calls `view(request, visitor)` in place of the slug."""
    return with_device(for_named_speaker(view))


def turn_over(request: HttpRequest, device: Device, speaker: Speaker | None = None) -> HttpResponse:
    """The answer to a page that was left open. `speaker` is its owner, if they can take the turn back."""
    context = {"campaign": device.campaign, "owner": speaker}
    return error_page(request, "collect/turn_over.html", context, ErrorCode.CONFLICT)
