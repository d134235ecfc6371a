"""Say some words and see what the live model heard. Nothing is stored."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from arqam.accounts.allowances import Exhausted
from arqam.accounts.throttles import throttle
from arqam.collect.uploads import upload_context
from arqam.corpus.live import live_model
from arqam.corpus.models import Campaign
from arqam.corpus.takes.refusals import explain
from arqam.prediction import answers
from recognizer.errors import ModelUnavailable, UnusableAudio


def try_it(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign, slug=slug)
    model = live_model(campaign)
    if model is None:
        return render(request, "notice.html", {"notice": _("This campaign has no model yet.")}, status=404)
    if request.method != "POST":
        return render(request, "collect/try.html", {"campaign": campaign, **upload_context()})
    try:
        throttle(request, "try")
    except Exhausted:
        problem = _("There have been too many attempts from this network. Please try again in a few minutes.")
        return render(request, "collect/heard.html", {"problem": problem}, status=429)
    data = b"".join(file.read() for file in request.FILES.getlist("audio")[:1])
    try:
        return render(request, "collect/heard.html", {"campaign": campaign, **answers.predict(data, model)})
    except UnusableAudio as error:
        return render(request, "collect/heard.html", {"problem": explain(error.code)}, status=400)
    except ModelUnavailable:
        return render(request, "collect/heard.html", {"problem": _("The model cannot be loaded just now.")}, status=503)
