"""OpenAI's routes for models, which its clients call to fill a menu or to check a key."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.accounts.models import Scope
from arqam.api.base import Endpoint, InCampaign
from arqam.api.endpoints.transcriptions import LIVE_MODEL, OPENAI_ERRORS, in_openai_shape
from arqam.corpus.live import live_model, starter_for
from arqam.corpus.models import Campaign
from arqam.errors import ErrorCode, Refused
from arqam.training.versions import promotion
from recognizer.models.front_ends import TAGGER_NAMES


class OpenAiModelSerializer(serializers.Serializer):
    id = serializers.CharField(help_text="What `audio/transcriptions` takes as its `model`.")
    object = serializers.CharField(default="model")
    created = serializers.IntegerField(help_text="Seconds since 1970. For a starter or `whisper-1`, 0.")
    owned_by = serializers.CharField(help_text="The campaign's slug.")


class OpenAiModelListSerializer(serializers.Serializer):
    object = serializers.CharField(default="list")
    data = OpenAiModelSerializer(many=True)


def _models(campaign: Campaign) -> list[dict[str, object]]:
    """The live model, the starters, and the versions that still have their files, newest first."""
    starters = [starter.id for name in TAGGER_NAMES if (starter := starter_for(campaign, name))]
    untrained = [LIVE_MODEL, *starters] if live_model(campaign) else []
    made = dict.fromkeys(untrained, 0)
    for version in promotion.listed(campaign).filter(retired=False).order_by("-pk"):
        made[str(version)] = int(version.created_at.timestamp())
    return [{"id": name, "created": created, "owned_by": campaign.slug} for name, created in made.items()]


class _OpenAiEndpoint(Endpoint):
    scope = Scope.PREDICT

    def handle_exception(self, error: Exception) -> Response:
        return in_openai_shape(super().handle_exception(error), InCampaign)


class OpenAiModels(_OpenAiEndpoint):
    @extend_schema(
        operation_id="list_transcription_models",
        parameters=[InCampaign],
        responses={200: OpenAiModelListSerializer, **OPENAI_ERRORS},
    )
    def get(self, request: Request) -> Response:
        """List the models that can transcribe, in the form of OpenAI's API."""
        campaign, _query = self.read_in_campaign(InCampaign)
        return Response(OpenAiModelListSerializer().to_representation({"data": _models(campaign)}))


class OneOpenAiModel(_OpenAiEndpoint):
    @extend_schema(
        operation_id="get_transcription_model",
        parameters=[InCampaign],
        responses={200: OpenAiModelSerializer, **OPENAI_ERRORS},
    )
    def get(self, request: Request, model: str) -> Response:
        """One of the models that can transcribe, in the form of OpenAI's API."""
        campaign, _query = self.read_in_campaign(InCampaign)
        found = next((one for one in _models(campaign) if one["id"] == model.lower()), None)
        if found is None:
            raise Refused("There is no such model.", ErrorCode.UNKNOWN_MODEL)
        return Response(OpenAiModelSerializer(found).data)
