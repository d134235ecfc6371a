"""OpenAI's transcription route, so that its clients work once their base URL is changed."""

from math import log
from statistics import fmean
from typing import Any

from django.conf.locale import LANG_INFO
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.api.audio_requests import Choice, OptionsSerializer, Recognising
from arqam.api.endpoints.predict import DoubtsSerializer, SpanSerializer
from arqam.api.errors import ERROR_STATUSES
from arqam.web.openai_errors import openai_error_body

LIVE_MODEL = "whisper-1"
_IGNORED = "Accepted, since clients send it. It changes nothing."


class TranscriptionRequestSerializer(OptionsSerializer):
    file = serializers.FileField(allow_empty_file=True, help_text="A recording in any usual format. It is not stored.")
    model = serializers.CharField(default=LIVE_MODEL, help_text=f"An id or name. `{LIVE_MODEL}` is the live model.")
    response_format = Choice(("json", "text", "verbose_json"), default="json")
    timestamp_granularities = serializers.ListField(
        child=serializers.ChoiceField(("word", "segment"), allow_blank=True),
        required=False,
        help_text="`verbose_json` always gives both.",
    )
    stream = serializers.BooleanField(default=False, help_text="Only `false`.")
    language = serializers.CharField(required=False, help_text=_IGNORED)
    prompt = serializers.CharField(required=False, help_text=_IGNORED)
    temperature = serializers.FloatField(required=False, help_text=_IGNORED)

    def validate_model(self, name: str) -> str:
        return "" if name == LIVE_MODEL else name

    def validate_stream(self, stream: bool) -> bool:
        if stream:
            raise serializers.ValidationError("The answer comes whole, and cannot be streamed.")
        return stream


class TimedWordSerializer(SpanSerializer):
    word = serializers.CharField(source="label")
    probability = serializers.FloatField(source="confidence")


class SegmentSerializer(SpanSerializer):
    id = serializers.IntegerField()
    text = serializers.CharField()
    avg_logprob = serializers.FloatField(help_text="The mean logarithm of its words' probabilities.")
    # Typed clients require these, which mean something only for Whisper's decoder.
    seek = serializers.IntegerField(default=0)
    tokens = serializers.ListField(child=serializers.IntegerField(), default=list)
    temperature = serializers.FloatField(default=0.0)
    compression_ratio = serializers.FloatField(default=1.0)
    no_speech_prob = serializers.FloatField(default=0.0)


class TranscriptionSerializer(DoubtsSerializer):
    """`json` gives only `text`."""

    text = serializers.CharField(allow_blank=True, help_text="The words in order. Empty if no reading is acceptable.")
    task = serializers.CharField(required=False)
    language = serializers.CharField(required=False, help_text="The campaign's.")
    duration = serializers.FloatField(required=False, help_text="Seconds.")
    words = TimedWordSerializer(many=True, required=False)
    segments = SegmentSerializer(many=True, required=False)
    model = serializers.CharField(required=False)

    def get_fields(self) -> dict[str, serializers.Field]:
        fields = super().get_fields()
        for name in DoubtsSerializer().fields:
            fields[name].required = False
        return fields


class OpenAiFaultSerializer(serializers.Serializer):
    message = serializers.CharField()
    type = serializers.CharField()
    param = serializers.CharField(allow_null=True)
    code = serializers.CharField(help_text="The same as on the other endpoints.")


class OpenAiErrorSerializer(serializers.Serializer):
    error = OpenAiFaultSerializer()


OPENAI_ERRORS = dict.fromkeys(ERROR_STATUSES, OpenAiErrorSerializer)
_TRANSCRIPTION = TranscriptionSerializer()


class Transcriptions(Recognising):
    @extend_schema(
        operation_id="transcribe",
        request=TranscriptionRequestSerializer,
        responses={
            (200, "application/json"): TranscriptionSerializer,
            (200, "text/plain"): OpenApiTypes.STR,
            **OPENAI_ERRORS,
        },
    )
    def post(self, request: Request) -> HttpResponse:
        """Recognise a recording, in the form of OpenAI's API. It takes the options of `predict/` too."""
        campaign, fields, predictor = self.read_options(TranscriptionRequestSerializer)
        audio = predictor.decode(fields["file"].read())
        answer = predictor.recognise(audio)
        text = answer["text"] or ""
        if fields["response_format"] == "text":
            return HttpResponse(f"{text}\n", content_type="text/plain; charset=utf-8")
        if fields["response_format"] == "json":
            return Response({"text": text})
        # A client that joins the words must not get the string that was refused.
        words = answer["words"] if text else []
        verbose = {"task": "transcribe", "language": _language_name(campaign.language), "duration": audio.seconds}
        verbose |= {"text": text, "words": words, "segments": [_segment(text, words)] if words else []}
        return Response(_TRANSCRIPTION.to_representation(answer | verbose))

    def handle_exception(self, error: Exception) -> Response:
        return in_openai_shape(super().handle_exception(error), TranscriptionRequestSerializer)


def in_openai_shape(response: Response, request_serializer: type[serializers.Serializer]) -> Response:
    """Rewrite an error's body as OpenAI's clients expect it."""
    message = response.data["error"]
    # A message about one option begins with its name.
    name = message.partition(":")[0]
    param = name if name in request_serializer().fields else None
    response.data = openai_error_body(message, response.data["code"], response.status_code, param=param)
    return response


def _segment(text: str, words: list[dict[str, Any]]) -> dict[str, Any]:
    mean_log = fmean(log(word["confidence"]) for word in words)
    return {"id": 0, "start": words[0]["start"], "end": words[-1]["end"], "text": text, "avg_logprob": mean_log}


def _language_name(code: str) -> str:
    """In English and in lower case, as OpenAI gives it, or else the code."""
    return LANG_INFO.get(code, {}).get("name", code).lower()
