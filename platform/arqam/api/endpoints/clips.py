"""Listing, hearing and reviewing clips."""

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.accounts.credentials.keys import reviewer_for
from arqam.accounts.models import Scope, User
from arqam.api.base import Endpoint, documented, find
from arqam.api.pagination import PageQuery, page_serializer, paginate
from arqam.corpus import totals
from arqam.corpus.models import Clip, ClipStatus, RejectReason, Split
from arqam.corpus.review import decisions
from arqam.errors import ErrorCode, Refused
from arqam.web import playback
from arqam.web.ids import LARGEST_REVISION
from recognizer.audio import Span

# A replaced clip was redone or merged away. Approving it would double a word.
_CLIPS = Clip.objects.exclude(status=ClipStatus.REPLACED).select_related("take__speaker")


class ClipQuery(PageQuery):
    status = serializers.ChoiceField(ClipStatus.values, required=False)
    label = serializers.CharField(required=False)
    dialect = serializers.CharField(required=False)
    split = serializers.ChoiceField(Split.values, required=False)


class LabelField(serializers.CharField):
    # The database holds "no word" as an empty string.
    def to_representation(self, label: str) -> str | None:
        return label or None


class ClipSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    take = serializers.UUIDField(source="take_id")
    revision = serializers.IntegerField(
        source="take.revision", help_text="Its take's. It goes up when any clip of the take changes."
    )
    speaker = serializers.CharField(source="take.speaker.pseudonym", help_text="The pseudonym that releases use.")
    dialect = serializers.CharField(source="take.speaker.dialect", allow_blank=True)
    split = serializers.CharField(source="take.speaker.split", allow_blank=True)
    label = LabelField(allow_null=True, help_text="Null for a stray sound.")
    start = serializers.FloatField()
    end = serializers.FloatField()
    heard = LabelField(allow_null=True)
    confidence = serializers.FloatField(allow_null=True)
    flags = serializers.ListField(child=serializers.CharField())
    status = serializers.ChoiceField(ClipStatus.values)


ClipPage = page_serializer(ClipSerializer)


class DecisionSerializer(serializers.Serializer):
    action = serializers.ChoiceField(["approve", "reject"])
    label = serializers.CharField(required=False, help_text="A new label.")
    start = serializers.FloatField(required=False, min_value=0)
    end = serializers.FloatField(required=False, min_value=0)
    reason = serializers.ChoiceField(RejectReason.values, default=RejectReason.UNCLEAR.value)
    revision = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=LARGEST_REVISION,
        help_text="If given, a take that has changed since is a conflict.",
    )


class Clips(Endpoint):
    scope = Scope.REVIEW

    @documented("list_clips", {200: ClipPage}, parameters=[ClipQuery])
    def get(self, request: Request) -> Response:
        """List clips, but for those of blocked speakers and sources."""
        campaign, query = self.read_in_campaign(ClipQuery)
        statuses = {query["status"]} if query.get("status") else set(ClipStatus.values)
        narrowing = {name: query.get(name, "") for name in ("label", "dialect", "split")}
        ids = totals.select(campaign, totals.Selection(statuses - {ClipStatus.REPLACED}, **narrowing))
        return Response(ClipPage(paginate(_CLIPS, request, query["limit"], ids=ids)).data)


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
        clip = find(_CLIPS, clip_id, "clip")
        fields = self.read(DecisionSerializer)
        label = fields.get("label", clip.label)
        reason = fields["reason"] if fields["action"] == "reject" else ""
        if not label and not reason:
            raise serializers.ValidationError({"label": "A stray sound needs a label to be approved."})
        reviewer = reviewer_for(self.key)
        if fields.keys() & {"start", "end", "revision"}:
            span = Span(fields.get("start", clip.start), fields.get("end", clip.end))
            revision = fields.get("revision", clip.take.revision)
            decisions.save_review(clip.take_id, reviewer, revision, [decisions.Decision(clip.pk, label, span, reason)])
        else:
            _vote(clip, reviewer, label, reason)
        return Response(ClipSerializer(find(_CLIPS, clip_id, "clip")).data)


def _vote(clip: Clip, reviewer: User, label: str, reason: str) -> None:
    """Decide one clip as it stands, whatever has become of the others in its take."""
    stamps = {clip.pk: decisions.stamp(clip)}
    results = decisions.decide_clips(clip.campaign, reviewer, stamps, label=label, reason=reason)
    if results[clip.pk] != decisions.Result.DONE:
        raise Refused("Someone else changed this clip first, so your decision was not saved.", ErrorCode.CONFLICT)
