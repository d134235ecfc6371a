import uuid
from typing import Any

from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.accounts.models import Scope
from arqam.api.base import IDEMPOTENCY_KEY, Endpoint, documented, find
from arqam.api.clips import ClipSerializer, describe_clip
from arqam.api.speakers import current_consent, derived_secret, find_speaker, key_reused
from arqam.corpus.models import ClipStatus, Take
from arqam.corpus.takes import files, submission
from arqam.corpus.takes.refusals import explain
from arqam.corpus.vocabulary import Vocabulary
from arqam.jobs.models import JobStatus


class NewTakeSerializer(serializers.Serializer):
    speaker = serializers.UUIDField()
    audio = serializers.FileField(allow_empty_file=True)
    prompt = serializers.CharField(
        required=False, max_length=10_000, help_text="The words asked for. Default: the vocabulary in order."
    )


class TakeSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(JobStatus.values)
    error = serializers.CharField(allow_blank=True, help_text="Why it was refused or failed.")
    error_code = serializers.CharField(allow_blank=True)
    prompt = serializers.ListField(child=serializers.CharField())
    seconds = serializers.FloatField()
    missing = serializers.ListField(child=serializers.CharField(), help_text="Words to ask for again.")
    flags = serializers.ListField(child=serializers.CharField())
    clips = ClipSerializer(many=True)


def _describe(take: Take) -> dict[str, Any]:
    plain = ("id", "status", "error_code", "prompt", "seconds", "missing", "flags")
    return {
        **{name: getattr(take, name) for name in plain},
        # A crash's own message is for admins.
        "error": explain(take.error_code) if take.error_code and not take.unfinished else "",
        "clips": list(map(describe_clip, take.clips.exclude(status=ClipStatus.REPLACED))),
    }


class Takes(Endpoint):
    scope, parser_classes = Scope.SUBMIT, [MultiPartParser]

    @documented("submit_take", {201: TakeSerializer}, request=NewTakeSerializer, parameters=[IDEMPOTENCY_KEY])
    def post(self, request: Request) -> Response:
        """Store a voice note. A worker then cuts it into clips."""
        given = self.read(NewTakeSerializer)
        speaker, data = find_speaker(given["speaker"]), given["audio"].read()
        campaign, owner = speaker.campaign, speaker.merged_into or speaker
        prompt = Vocabulary.of(campaign).prompt(given["prompt"]) if given.get("prompt") else campaign.vocabulary
        take_id = uuid.UUID(bytes=secret[:16]) if (secret := derived_secret(self, "take")) else uuid.uuid4()
        take = Take.objects.filter(pk=take_id).first()
        if take is None:
            assert speaker.consent
            consent = current_consent(campaign, speaker.consent.version)
            take = submission.submit(owner, data, take_id=take_id, prompt=prompt, consent_id=consent.pk, redo_of=None)
        if secret and (take.speaker_id, take.prompt, files.read(take.pk, "original")) != (owner.pk, prompt, data):
            raise key_reused()
        return Response(_describe(take), status=201)


class OneTake(Endpoint):
    scope = Scope.SUBMIT

    @documented("get_take", {200: TakeSerializer})
    def get(self, request: Request, take_id: uuid.UUID) -> Response:
        """Follow a take until its status is neither `queued` nor `running`."""
        return Response(_describe(find(Take.objects.all(), take_id, "take")))
