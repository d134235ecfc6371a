"""Recognising the words in a recording, or in several. No audio is stored."""

from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.accounts.models import Scope
from arqam.api.base import Endpoint, InCampaign, documented
from arqam.api.errors import ErrorSerializer
from arqam.corpus.live import ModelRef
from arqam.prediction import answers
from arqam.training.versions.promotion import find_model
from arqam.web.errors import error_body
from recognizer.audio.decoding import decode
from recognizer.errors import TooLong, UnusableAudio

_MOST_IN_A_BATCH = 50


class AudioSerializer(InCampaign):
    audio = serializers.FileField(allow_empty_file=True, help_text="A recording in any usual format. It is not stored.")
    model = serializers.CharField(required=False, allow_blank=True, help_text="An id or name. Default: the live model.")


class BatchSerializer(AudioSerializer):
    audio = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), min_length=1, max_length=_MOST_IN_A_BATCH
    )


class WordSerializer(serializers.Serializer):
    label = serializers.CharField()
    start = serializers.FloatField(help_text="Seconds.")
    end = serializers.FloatField(help_text="Seconds.")
    confidence = serializers.FloatField()


class PredictionSerializer(serializers.Serializer):
    file = serializers.CharField()
    label = serializers.CharField(allow_null=True, help_text="The surest word, or null if there is none.")
    confidence = serializers.FloatField(help_text="The chance that `label` is right.")
    probabilities = serializers.DictField(
        child=serializers.FloatField(), help_text="What they lack of 1 is the chance of a sound outside the vocabulary."
    )
    words = WordSerializer(many=True)
    model = serializers.CharField()


class UnusableFileSerializer(ErrorSerializer):
    file = serializers.CharField()


# Built once, since building a serializer's fields costs far more than rendering with them.
_PREDICTION = PredictionSerializer()
_UNUSABLE_FILE = UnusableFileSerializer()


@extend_schema_field(PolymorphicProxySerializer("FileResult", [PredictionSerializer, UnusableFileSerializer], None))
class FileResult(serializers.Field):
    def to_representation(self, result: dict[str, Any]) -> dict[str, Any]:
        serializer = _UNUSABLE_FILE if "error" in result else _PREDICTION
        return serializer.to_representation(result)


class BatchResultSerializer(serializers.Serializer):
    results = serializers.ListField(child=FileResult())


class Predict(Endpoint):
    scope = Scope.PREDICT
    parser_classes = [MultiPartParser]

    @documented("predict", {200: PredictionSerializer}, request=AudioSerializer)
    def post(self, request: Request) -> Response:
        """Recognise every vocabulary word in a recording."""
        campaign, fields = self.read_in_campaign(AudioSerializer)
        if len(request.FILES.getlist("audio")) > 1:
            raise serializers.ValidationError({"audio": "Send one file here, or several to predict/batch/."})
        model = find_model(campaign, fields.get("model"))
        file = fields["audio"]
        prediction = answers.predict(file.read(), model)
        return Response(_PREDICTION.to_representation({"file": file.name, **prediction}))


class PredictBatch(Endpoint):
    scope = Scope.PREDICT
    parser_classes = [MultiPartParser]

    @documented("predict_batch", {200: BatchResultSerializer}, request=BatchSerializer)
    def post(self, request: Request) -> Response:
        """Recognise several recordings, in order. Together they have the size and length limits of one."""
        campaign, fields = self.read_in_campaign(BatchSerializer)
        model = find_model(campaign, fields.get("model"))
        files = fields["audio"]
        if self.key.per_minute and len(files) > self.key.per_minute:
            raise serializers.ValidationError({"audio": f"This key may send {self.key.per_minute} files a minute."})
        # The request itself has paid for one file.
        self.spend(len(files) - 1)
        return Response(BatchResultSerializer({"results": _predict_each(files, model)}).data)


def _predict_each(files: list[UploadedFile], model: ModelRef) -> list[dict[str, Any]]:
    """A prediction or an error for each file. Raises `TooLong` once they pass the limit together."""
    seconds_left = float(settings.MAX_SECONDS)
    results: list[dict[str, Any]] = []
    for file in files:
        try:
            audio = decode(file.read(), max_seconds=seconds_left)
        except TooLong:
            raise TooLong(f"The batch is too long: the limit is {settings.MAX_SECONDS} seconds in all.") from None
        except UnusableAudio as error:
            results.append({"file": file.name, **error_body(error, error.code)})
        else:
            seconds_left -= audio.seconds
            results.append({"file": file.name, **answers.recognise(audio, model)})
    return results
