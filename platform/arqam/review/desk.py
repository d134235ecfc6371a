"""One take at a time."""

import contextlib
import uuid
from typing import Any

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from rest_framework import serializers
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

from arqam.accounts.access import StaffRequest, reviewers_only
from arqam.corpus.dialects import dialect_name
from arqam.corpus.models import Clip, ClipStatus, RejectReason, Review, Take
from arqam.corpus.review import decisions, queue
from arqam.errors import Refused
from arqam.jobs.models import JobStatus
from arqam.review.filters import FilterForm
from arqam.web import playback
from arqam.web.errors import error_response
from arqam.web.template_tags import FLAG_NAMES
from recognizer.audio import Span


class SentClip(serializers.Serializer):
    id = serializers.IntegerField(allow_null=True, min_value=1)
    word = serializers.CharField(allow_blank=True)
    start = serializers.FloatField()
    end = serializers.FloatField()
    reason = serializers.CharField(allow_blank=True)


class SentReview(serializers.Serializer):
    revision = serializers.IntegerField(min_value=0, max_value=2**30)
    clips = serializers.ListField(child=SentClip(), max_length=1000)
    removed = serializers.ListField(child=serializers.IntegerField(), max_length=1000)


@reviewers_only
def desk(request: StaffRequest) -> HttpResponse:
    if request.GET.get("take"):
        asked = _asked_take(request)
        if request.GET.get("campaign") != asked.campaign.slug:
            return redirect(reverse("desk", query={"take": str(asked.pk), "campaign": asked.campaign.slug}))
    form = FilterForm(request)
    waiting = queue.waiting_for(request.user, form.filters()).count()
    context = {"campaign": form.campaign, "form": form, "waiting": waiting, "reasons": RejectReason.choices}
    filters = urlencode({**request.GET.dict(), "campaign": form.campaign.slug})
    return render(request, "review/desk.html", {**context, "filters": filters})


def _asked_take(request: StaffRequest) -> Take:
    try:
        return get_object_or_404(Take, pk=uuid.UUID(request.GET["take"]), status=JobStatus.DONE)
    except ValueError:
        raise Http404 from None


@reviewers_only
@require_POST
def next_take(request: StaffRequest) -> HttpResponse:
    skipping = []
    for text in request.POST.getlist("skip"):
        with contextlib.suppress(ValueError):
            skipping.append(uuid.UUID(text))
    filters = FilterForm(request).filters()
    take = queue.hold_next(request.user, filters, skipping=skipping)
    waiting = queue.waiting_for(request.user, filters).count()
    return JsonResponse({"take": take and _describe(take), "waiting": waiting})


@reviewers_only
def take(request: StaffRequest, take_id: uuid.UUID) -> HttpResponse:
    found = Take.objects.filter(pk=take_id, status=JobStatus.DONE).first()
    if found is None:
        return _refusal(decisions.deleted_take())
    if request.method != "POST":
        return JsonResponse({"take": _describe(found)})
    try:
        sent = SentReview(data=JSONParser().parse(request))
        sent.is_valid(raise_exception=True)
        given = sent.validated_data
        decided = [
            decisions.Decision(c["id"], c["word"], Span(c["start"], c["end"]), c["reason"]) for c in given["clips"]
        ]
        review = decisions.save_review(take_id, request.user, given["revision"], decided, removed=given["removed"])
    except (ParseError, serializers.ValidationError):
        return _refusal(Refused(_("The page is out of date. Reload it and try again.")))
    except Refused as error:
        return _refusal(error)
    return JsonResponse({"undoUrl": reverse("undo", args=[review.pk])})


@reviewers_only
@require_POST
def undo(request: StaffRequest, review_id: int) -> HttpResponse:
    review = Review.objects.filter(pk=review_id, reviewer=request.user).first()
    if review is None:
        return _refusal(decisions.deleted_take())
    try:
        decisions.undo(review)
    except Refused as error:
        return _refusal(error)
    return JsonResponse({"take": _describe(get_object_or_404(Take, pk=review.take_id))})


@reviewers_only
def take_audio(request: StaffRequest, take_id: uuid.UUID) -> HttpResponse:
    return playback.play_take(request, get_object_or_404(Take, pk=take_id))


@reviewers_only
def clip_audio(request: StaffRequest, clip_id: int) -> HttpResponse:
    return playback.play_clip(request, get_object_or_404(Clip, pk=clip_id))


def _refusal(error: Refused) -> HttpResponse:
    return error_response(error, error.code)


def _describe(take: Take) -> dict[str, Any]:
    speaker = take.speaker
    forms = take.campaign.spoken_forms.get(speaker.dialect, {})
    clips = [
        {
            "id": clip.pk,
            "word": clip.label,
            "start": clip.start,
            "end": clip.end,
            "reason": clip.reject_reason if clip.status == ClipStatus.REJECTED else "",
            "heard": clip.heard,
            "flags": [FLAG_NAMES[flag] for flag in clip.flags],
        }
        for clip in take.clips.exclude(status=ClipStatus.REPLACED)
    ]
    reviews = take.reviews.select_related("reviewer").order_by("pk")
    return {
        "id": take.pk,
        "url": reverse("take", args=[take.pk]),
        "audioUrl": reverse("take_audio", args=[take.pk]),
        "revision": take.revision,
        "seconds": take.seconds,
        "facts": [str(speaker), dialect_name(speaker.dialect), speaker.get_split_display()],
        "prompt": take.prompt,
        "forms": forms,
        "flags": [FLAG_NAMES[flag] for flag in take.flags],
        "clips": clips,
        "history": [{"who": r.reviewer.username, "when": r.created_at, "undone": bool(r.undone_at)} for r in reviews],
    }
