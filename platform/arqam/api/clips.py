from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.accounts.keys import reviewer_for
from arqam.accounts.models import Scope
from arqam.api.base import Endpoint, Paging, documented, find, page_of
from arqam.corpus.models import Clip, ClipStatus, RejectReason, Split
from arqam.corpus.review import decisions
from arqam.errors import ErrorCode, Refused
from arqam.web import playback
from recognizer.audio import Span

_LOOKUPS = {"status": "status", "label": "label", "dialect": "take__speaker__dialect", "split": "take__speaker__split"}
# A replaced clip was redone or merged away. Approving it would double a word.
_CLIPS = Clip.objects.exclude(status=ClipStatus.REPLACED).select_related("take__speaker")


class ClipFilter(Paging):
    status = serializers.ChoiceField(ClipStatus.values, required=False)
    label = serializers.CharField(required=False)
    dialect = serializers.CharField(required=False)
    split = serializers.ChoiceField(Split.values, required=False)


class ClipSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    take = serializers.UUIDField()
    revision = serializers.IntegerField(help_text="Its take's. It goes up when any clip of the take changes.")
    speaker = serializers.CharField(help_text="The pseudonym that releases use.")
    dialect = serializers.CharField(allow_blank=True)
    split = serializers.CharField(allow_blank=True)
    label = serializers.CharField(allow_null=True, help_text="Null for a stray sound.")
    start = serializers.FloatField()
    end = serializers.FloatField()
    heard = serializers.CharField(allow_null=True)
    confidence = serializers.FloatField(allow_null=True)
    flags = serializers.ListField(child=serializers.CharField())
    status = serializers.ChoiceField(ClipStatus.values)


class DecisionSerializer(serializers.Serializer):
    action = serializers.ChoiceField(["approve", "reject"])
    label = serializers.CharField(required=False, help_text="A new label.")
    start = serializers.FloatField(required=False, min_value=0)
    end = serializers.FloatField(required=False, min_value=0)
    reason = serializers.ChoiceField(RejectReason.values, default=RejectReason.UNCLEAR.value)
    revision = serializers.IntegerField(
        required=False, min_value=0, max_value=2**30, help_text="If given, a take that has changed since is a conflict."
    )


def describe_clip(clip: Clip) -> dict[str, Any]:
    speaker = clip.take.speaker
    return {
        **{name: getattr(clip, name) for name in ("id", "start", "end", "confidence", "flags", "status")},
        "label": clip.label or None,
        "heard": clip.heard or None,
        "take": clip.take_id,
        "revision": clip.take.revision,
        "speaker": speaker.pseudonym,
        "dialect": speaker.dialect,
        "split": speaker.split,
    }


class Clips(Endpoint):
    scope = Scope.REVIEW

    @documented("list_clips", {200: page_of(ClipSerializer)}, parameters=[ClipFilter])
    def get(self, request: Request) -> Response:
        """List clips, but for those of blocked speakers and sources."""
        campaign, given = self.in_campaign(ClipFilter)
        wanted = {lookup: given[name] for name, lookup in _LOOKUPS.items() if given.get(name)}
        return self.page(_CLIPS.unblocked().filter(campaign=campaign, **wanted), given, describe_clip)


class ClipAudio(Endpoint):
    scope = Scope.REVIEW

    @documented("get_clip_audio", {(200, "audio/wav"): OpenApiTypes.BINARY})
    def get(self, request: Request, clip_id: int) -> HttpResponse:
        """A clip as a levelled 16 kHz WAV."""
        return playback.play_clip(request, find(_CLIPS, clip_id, "clip"))


class ClipReview(Endpoint):
    scope = Scope.REVIEW

    @documented("review_clip", {200: ClipSerializer}, request=DecisionSerializer)
    def post(self, request: Request, clip_id: int) -> Response:
        """Vote on a clip, as one reviewer. Where two must agree, a lone vote leaves it pending."""
        clip, given = find(_CLIPS, clip_id, "clip"), self.read(DecisionSerializer)
        label, reason = given.get("label", clip.label), given["reason"] if given["action"] == "reject" else ""
        if not label and not reason:
            raise serializers.ValidationError({"label": "A stray sound needs a label to be approved."})
        reviewer = reviewer_for(self.key)
        if given.keys() & {"start", "end", "revision"}:
            span = Span(given.get("start", clip.start), given.get("end", clip.end))
            revision = given.get("revision", clip.take.revision)
            decisions.save_review(clip.take_id, reviewer, revision, [decisions.Decision(clip.pk, label, span, reason)])
        else:
            stamps = {clip.pk: decisions.stamp(clip)}
            results = decisions.decide_clips(clip.campaign, reviewer, stamps, label=label, reason=reason)
            if results[clip.pk] != decisions.Result.DONE:
                raise Refused(
                    "Someone else changed this clip first, so your decision was not saved.", ErrorCode.CONFLICT
                )
        return Response(describe_clip(find(_CLIPS, clip_id, "clip")))
