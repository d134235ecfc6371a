"""Submitting a take, and following it while it is cut into clips."""

import uuid
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.accounts.models import Scope
from arqam.api import idempotency
from arqam.api.base import Endpoint, documented, find
from arqam.api.endpoints.clips import ClipSerializer
from arqam.api.endpoints.speakers import current_consent, find_speaker
from arqam.corpus.models import Campaign, ClipStatus, Speaker, Take
from arqam.corpus.takes import files, submission
from arqam.corpus.takes.refusals import explain
from arqam.corpus.vocabulary import Vocabulary
from arqam.errors import Refused
from arqam.jobs.models import JobStatus

_LONGEST_PROMPT_CHARACTERS = 10_000


class NewTakeSerializer(serializers.Serializer):
    speaker = serializers.UUIDField()
    audio = serializers.FileField(allow_empty_file=True)
    prompt = serializers.CharField(
        required=False,
        max_length=_LONGEST_PROMPT_CHARACTERS,
        help_text="The words asked for. Default: the vocabulary in order, unless it is recorded in blocks or strings.",
    )


class TakeSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(JobStatus.values)
    error = serializers.SerializerMethodField(help_text="Why it was refused or failed.")
    error_code = serializers.CharField(allow_blank=True)
    prompt = serializers.ListField(child=serializers.CharField())
    seconds = serializers.FloatField()
    missing = serializers.ListField(child=serializers.CharField(), help_text="Words to ask for again.")
    flags = serializers.ListField(child=serializers.CharField())
    clips = serializers.SerializerMethodField()

    def get_error(self, take: Take) -> str:
        if take.unfinished or not take.error_code:
            return ""
        # Not `take.error`: a crash's own message is for admins.
        return explain(take.error_code)

    @extend_schema_field(ClipSerializer(many=True))
    def get_clips(self, take: Take) -> list[dict[str, Any]]:
        return ClipSerializer(take.clips.exclude(status=ClipStatus.REPLACED), many=True).data


class Takes(Endpoint):
    scope = Scope.SUBMIT
    parser_classes = [MultiPartParser]

    @documented("submit_take", {201: TakeSerializer}, request=NewTakeSerializer, parameters=[idempotency.PARAMETER])
    def post(self, request: Request) -> Response:
        """Store a voice note. A worker then cuts it into clips."""
        fields = self.read(NewTakeSerializer)
        speaker = find_speaker(fields["speaker"])
        owner = speaker.merged_into or speaker
        campaign = speaker.campaign
        audio = fields["audio"].read()
        prompt = _read_prompt(campaign, fields.get("prompt", ""))
        secret = idempotency.derived_secret(request, "take")
        take_id = uuid.UUID(bytes=secret[:16]) if secret else uuid.uuid4()
        take = Take.objects.filter(pk=take_id).first()
        if take is None:
            assert speaker.consent
            consent = current_consent(campaign, speaker.consent.version)
            take = submission.submit(owner, audio, take_id=take_id, prompt=prompt, consent_id=consent.pk, redo_of=None)
        if secret and not _was_made_from(take, owner, prompt, audio):
            raise idempotency.key_reused()
        return Response(TakeSerializer(take).data, status=201)


def _read_prompt(campaign: Campaign, text: str) -> list[str]:
    if text:
        return Vocabulary.of(campaign).prompt(text)
    if campaign.is_in_blocks or campaign.string_length:
        raise Refused("This campaign's takes do not hold its whole list. Give the words that were asked for in prompt.")
    return campaign.vocabulary


def _was_made_from(take: Take, speaker: Speaker, prompt: list[str], audio: bytes) -> bool:
    if take.speaker_id != speaker.pk or take.prompt != prompt:
        return False
    return files.read(take.pk) == audio


class OneTake(Endpoint):
    scope = Scope.SUBMIT

    @documented("get_take", {200: TakeSerializer})
    def get(self, request: Request, take_id: uuid.UUID) -> Response:
        """Follow a take until its status is neither `queued` nor `running`."""
        return Response(TakeSerializer(find(Take.objects.all(), take_id, "take")).data)
