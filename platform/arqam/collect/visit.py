"""Recording a take, sending it, and seeing what came of it."""

import uuid

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from arqam.accounts.throttles import throttle
from arqam.collect import tickets
from arqam.collect.addresses import Visitor, address, speaker_required, turn_over
from arqam.collect.forms import TakeForm
from arqam.collect.tiles import Finding, tiles_for
from arqam.collect.uploads import upload_context
from arqam.corpus import campaigns, dialects
from arqam.corpus.models import Campaign, Register
from arqam.corpus.takes import submission
from arqam.corpus.takes.refusals import explain
from arqam.errors import ErrorCode, Refused
from arqam.jobs.models import JobStatus
from arqam.web.errors import error_response
from recognizer.errors import UnusableAudio


def home(request: HttpRequest) -> HttpResponse:
    listed = [(one, campaigns.counted_speakers(one.pk).count()) for one in Campaign.objects.filter(paused=False)]
    return render(request, "collect/home.html", {"campaigns": listed})


@speaker_required
def record(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    speaker = visitor.speaker
    campaign = speaker.campaign
    if not visitor.device.has_turn(speaker):
        return turn_over(request, visitor.device, speaker)
    if campaign.paused or speaker.consent_id != campaign.consent.pk:
        return redirect(address("welcome", speaker))
    last = submission.counted_takes(speaker).order_by("created_at").last()
    standard = campaign.spoken_forms.get(dialects.STANDARD.code, {}) if campaign.register == Register.STANDARD else {}
    visit = {
        "ticket": tickets.ticket_for(speaker),
        "speaker": speaker.public_id,
        "uploadUrl": reverse("upload"),
        "takesUrl": reverse("welcome", args=[campaign.slug]) + "takes/",
        "vocabulary": campaign.vocabulary,
        "order": submission.next_prompt(speaker),
        "maxSeconds": settings.MAX_SECONDS,
        "maxBytes": settings.MAX_AUDIO_BYTES,
        "lastTake": last and last.pk,
    }
    words = [(word, standard.get(word, [""])[0]) for word in campaign.vocabulary]
    context = {**visitor.context, **upload_context(), "visit": visit, "words": words}
    return render(request, "collect/record.html", context)


@csrf_exempt
@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    """No cookie is read here, so there is no request to forge."""
    throttle(request, "upload")
    form = TakeForm(request.POST)
    try:
        if not form.is_valid() or "audio" not in request.FILES:
            raise Refused(_("The page is out of date. Reload it and try again."), ErrorCode.BAD_REQUEST)
        sent = form.cleaned_data
        if (holder := tickets.read_ticket(sent["ticket"])) is None:
            raise Refused(_("This speaker can no longer send recordings."), ErrorCode.SPEAKER_GONE)
        speaker, consent_id = holder
        take = submission.submit(
            speaker,
            request.FILES.getlist("audio")[0].read(),
            take_id=sent["id"],
            prompt=sent["prompt"],
            consent_id=consent_id,
            redo_of=sent["redo_of"],
            shown_at=sent["shown_at"],
        )
    except UnusableAudio as error:
        return error_response(explain(error.code), error.code)
    except Refused as error:
        return error_response(error, error.code)
    return JsonResponse({"id": take.pk}, status=201)


@speaker_required
def result(request: HttpRequest, visitor: Visitor, take_id: uuid.UUID) -> HttpResponse:
    """A fragment of the recording page; 202 while the worker has not finished."""
    speaker = visitor.speaker
    sent = get_object_or_404(speaker.takes, pk=take_id)
    take = sent.redo_of or sent
    if take.unfinished or any(redo.unfinished for redo in take.redos.all()):
        return HttpResponse(status=202)
    tiles = tiles_for(take) if take.status == JobStatus.DONE else []
    context = {
        **visitor.context,
        "take": take,
        "tiles": tiles,
        "again": [tile.word for tile in tiles if tile.again],
        "all_heard": all(tile.heard for tile in tiles),
        "unfinished": any(tile.finding == Finding.NOT_REACHED for tile in tiles),
        "problem": "" if sent.status == JobStatus.DONE else explain(sent.error_code),
        "next_order": submission.next_prompt(speaker),
        "takes_left": speaker.campaign.takes_per_speaker - submission.counted_takes(speaker).count(),
    }
    return render(request, "collect/result.html", context)
