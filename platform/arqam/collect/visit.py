"""The pages of a visit: choosing a campaign, recording a take, and seeing what came of it."""

import uuid
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from arqam.collect import references, study
from arqam.collect.addresses import Visitor, address, speaker_required, turn_over
from arqam.collect.devices import current_speakers
from arqam.collect.display.cues import cues_for, hides_spelling
from arqam.collect.display.reading import reading_direction
from arqam.collect.display.tiles import Finding, tiles_for
from arqam.collect.uploads import ticket_for, upload_context
from arqam.corpus import totals
from arqam.corpus.models import Campaign, ClipStatus, Speaker, Take
from arqam.corpus.takes.refusals import explain
from arqam.corpus.words import prompts
from arqam.jobs.models import JobStatus


@never_cache
def home(request: HttpRequest) -> HttpResponse:
    """The campaigns that are open, each with its count of speakers, and the way to this browser's own recordings."""
    speakers = totals.speakers_by_campaign()
    rows = [(campaign, speakers[campaign.pk]) for campaign in Campaign.objects.listed()]
    return render(request, "collect/home.html", {"campaigns": rows, "own": current_speakers(request)})


@speaker_required
def record(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    """The recording page, for the speaker whose turn it is."""
    speaker = visitor.speaker
    campaign = speaker.campaign
    if not visitor.device.has_turn(speaker):
        return turn_over(request, visitor.device, speaker)
    if not speaker.is_reference and (not campaign.is_recording or speaker.consent_id != campaign.consent.pk):
        return redirect(address("welcome", speaker))
    if page := study.stop_without_place(request, visitor):
        return page
    order = prompts.next_prompt(speaker)
    if speaker.is_reference and not order:
        return references.finish(request, visitor)
    return render(request, "collect/record.html", recording_context(visitor, order))


def recording_context(visitor: Visitor, order: list[str]) -> dict[str, Any]:
    """What the recording page needs to ask for these words."""
    return {
        **visitor.context,
        **upload_context(),
        **_prompting(visitor.speaker, order),
        "visit": _script_settings(visitor.speaker, order),
    }


def _prompting(speaker: Speaker, words: list[str]) -> dict[str, Any]:
    """What a page needs to ask for these words, and to say how far the speaker has come."""
    return {
        "cues": cues_for(speaker, words),
        "reading": "" if hides_spelling(speaker) else reading_direction(speaker.campaign.vocabulary),
        "strings": prompts.asks_for_strings(speaker),
        "in_blocks": speaker.campaign.is_in_blocks or speaker.is_reference,
        "progress": prompts.progress(speaker),
    }


def _take_to_show(speaker: Speaker) -> Take | None:
    """The speaker's last take. The references' reader goes straight on, unless theirs has yet to be checked."""
    last = prompts.counted_takes(speaker).order_by("created_at").last()
    if last and speaker.is_reference and not last.unfinished:
        unchecked = speaker.takes.filter(created_at__gte=last.created_at, clips__status=ClipStatus.PENDING)
        return last if unchecked.exists() else None
    return last


def _script_settings(speaker: Speaker, order: list[str]) -> dict[str, Any]:
    """What the recording page's script needs."""
    campaign = speaker.campaign
    last_take = _take_to_show(speaker)
    return {
        "ticket": ticket_for(speaker),
        "speaker": speaker.public_id,
        "uploadUrl": reverse("upload"),
        "takesUrl": reverse("welcome", args=[campaign.slug]) + "takes/",
        "order": order,
        "strings": prompts.asks_for_strings(speaker),
        "maxSeconds": settings.MAX_SECONDS,
        "maxBytes": settings.MAX_AUDIO_BYTES,
        "lastTake": last_take.pk if last_take else None,
    }


@speaker_required
def result(request: HttpRequest, visitor: Visitor, take_id: uuid.UUID) -> HttpResponse:
    """The tiles of a take and its redos, as a fragment of the recording page, or a 202 until they are ready."""
    speaker = visitor.speaker
    latest = get_object_or_404(speaker.takes, pk=take_id)
    take = latest.redo_of or latest
    if take.unfinished or any(redo.unfinished for redo in take.redos.all()):
        return HttpResponse(status=HTTPStatus.ACCEPTED)
    tiles = tiles_for(take) if take.status == JobStatus.DONE else []
    next_order = prompts.next_prompt(speaker)
    prompting = _prompting(speaker, [*take.prompt, *next_order])
    context = {
        **visitor.context,
        **prompting,
        "take": take,
        "cued_tiles": [(tile, prompting["cues"][tile.word]) for tile in tiles],
        "tiles": tiles,
        "again": [tile.word for tile in tiles if tile.again],
        "unconfirmed": sum(not tile.heard for tile in tiles),
        "unfinished": any(tile.finding == Finding.NOT_REACHED for tile in tiles),
        "problem": "" if latest.status == JobStatus.DONE else explain(latest.error_code),
        "next_order": next_order,
        **study.standing(visitor),
    }
    return render(request, "collect/parts/result.html", context)
