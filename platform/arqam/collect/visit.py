"""The pages of a visit: choosing a campaign, recording a take, and seeing what came of it."""

import uuid
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from arqam.collect.addresses import Visitor, address, speaker_required, turn_over
from arqam.collect.tiles import Finding, tiles_for
from arqam.collect.uploads import ticket_for, upload_context
from arqam.corpus import campaigns, dialects
from arqam.corpus.models import Campaign, Register, Speaker
from arqam.corpus.takes import submission
from arqam.corpus.takes.refusals import explain
from arqam.jobs.models import JobStatus


def home(request: HttpRequest) -> HttpResponse:
    """The campaigns that are open, each with its count of speakers."""
    open_campaigns = Campaign.objects.filter(paused=False)
    rows = [(campaign, campaigns.counted_speakers(campaign.pk).count()) for campaign in open_campaigns]
    return render(request, "collect/home.html", {"campaigns": rows})


@speaker_required
def record(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    """The recording page, for the speaker whose turn it is."""
    speaker = visitor.speaker
    campaign = speaker.campaign
    if not visitor.device.has_turn(speaker):
        return turn_over(request, visitor.device, speaker)
    if campaign.paused or speaker.consent_id != campaign.consent.pk:
        return redirect(address("welcome", speaker))
    context = {**visitor.context, **upload_context(), "visit": _script_settings(speaker), "words": _words(campaign)}
    return render(request, "collect/record.html", context)


def _script_settings(speaker: Speaker) -> dict[str, Any]:
    """What the recording page's script needs."""
    campaign = speaker.campaign
    last_take = submission.counted_takes(speaker).order_by("created_at").last()
    return {
        "ticket": ticket_for(speaker),
        "speaker": speaker.public_id,
        "uploadUrl": reverse("upload"),
        "takesUrl": reverse("welcome", args=[campaign.slug]) + "takes/",
        "vocabulary": campaign.vocabulary,
        "order": submission.next_prompt(speaker),
        "maxSeconds": settings.MAX_SECONDS,
        "maxBytes": settings.MAX_AUDIO_BYTES,
        "lastTake": last_take.pk if last_take else None,
    }


def _words(campaign: Campaign) -> list[tuple[str, str]]:
    """Each word with its standard spoken form, which is empty unless the campaign asks for that register."""
    spoken_forms = {}
    if campaign.register == Register.STANDARD:
        spoken_forms = campaign.spoken_forms.get(dialects.STANDARD.code, {})
    return [(word, spoken_forms.get(word, [""])[0]) for word in campaign.vocabulary]


@speaker_required
def result(request: HttpRequest, visitor: Visitor, take_id: uuid.UUID) -> HttpResponse:
    """The tiles of a take and its redos, as a fragment of the recording page, or a 202 until they are ready."""
    speaker = visitor.speaker
    latest = get_object_or_404(speaker.takes, pk=take_id)
    take = latest.redo_of or latest
    if take.unfinished or any(redo.unfinished for redo in take.redos.all()):
        return HttpResponse(status=HTTPStatus.ACCEPTED)
    tiles = tiles_for(take) if take.status == JobStatus.DONE else []
    context = {
        **visitor.context,
        "take": take,
        "tiles": tiles,
        "again": [tile.word for tile in tiles if tile.again],
        "all_heard": all(tile.heard for tile in tiles),
        "unfinished": any(tile.finding == Finding.NOT_REACHED for tile in tiles),
        "problem": "" if latest.status == JobStatus.DONE else explain(latest.error_code),
        "next_order": submission.next_prompt(speaker),
        "takes_left": speaker.campaign.takes_per_speaker - submission.counted_takes(speaker).count(),
    }
    return render(request, "collect/parts/result.html", context)
