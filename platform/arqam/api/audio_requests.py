"""What the endpoints that recognise speech share: their options, wherever in the request they stand."""

from typing import IO, Any

from django.core.exceptions import TooManyFieldsSent
from django.core.files.uploadedfile import SimpleUploadedFile, UploadedFile
from django.http import QueryDict
from django.utils.datastructures import MultiValueDict
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import UnsupportedMediaType
from rest_framework.parsers import BaseParser, DataAndFiles, MultiPartParser
from rest_framework.request import Request

from arqam.accounts.models import Scope
from arqam.api.base import Endpoint, InCampaign, refuse_unknown
from arqam.corpus.models import Campaign
from arqam.prediction.answers import Predictor
from arqam.prediction.lists import list_text
from arqam.training.versions.promotion import find_model
from recognizer.audio.headerless import ENCODINGS
from recognizer.strings.constraints import CHECKSUMS, MOST_ALLOWED, MOST_ALTERNATIVES, USUAL_ALTERNATIVES

_PREDICTOR_OPTIONS = ("length", "checksum", "prefix", "allowed", "alternatives", "encoding", "rate")


@extend_schema_field({"type": "array", "items": {"type": "string"}})
class _Strings(serializers.CharField):
    """Text with a string on each line. The field may be sent several times, and as a file."""

    def get_value(self, dictionary: Any) -> Any:
        parts = dictionary.getlist(self.field_name)
        texts = [list_text(part) if isinstance(part, UploadedFile) else part for part in parts]
        # An empty field or file is an empty list, which is an error, and not the lack of a list.
        return "\n".join(texts) + "\n" if parts else serializers.empty

    def run_validation(self, data: Any = serializers.empty) -> Any:
        # CharField looks at each character in Python, which is slow for a long list.
        return data if isinstance(data, str) else super().run_validation(data)


class Choice(serializers.ChoiceField):
    """One of a few names, in any letter case. A refusal lists them."""

    def to_internal_value(self, data: Any) -> Any:
        name = str(data).strip().lower()
        if name not in self.choices:
            raise serializers.ValidationError(f"Choose from {', '.join(self.choices)}.")
        return name


class OptionsSerializer(InCampaign):
    model = serializers.CharField(required=False, allow_blank=True, help_text="An id or name. Default: the live model.")
    length = serializers.CharField(required=False, help_text="How many words there are, or a range such as `13-16`.")
    checksum = Choice(CHECKSUMS, required=False, help_text="The check that the last digit passes.")
    prefix = serializers.CharField(required=False, help_text="How the string begins, such as `07`.")
    allowed = _Strings(required=False, help_text=f"What it may be: up to {MOST_ALLOWED:,}, between commas or on lines.")
    alternatives = serializers.IntegerField(
        default=USUAL_ALTERNATIVES, min_value=0, max_value=MOST_ALTERNATIVES, help_text="How many readings to list."
    )
    encoding = Choice(ENCODINGS, required=False, help_text="Only for audio with no header.")
    rate = serializers.IntegerField(required=False, help_text="Only for audio with no header: samples a second.")


class BodyParser(BaseParser):
    """Takes a whole body for the file `audio`. Its stated type says little: curl calls any body a form."""

    media_type = "*/*"

    def parse(self, stream: IO[bytes], media_type: str | None = None, parser_context: Any = None) -> DataAndFiles:
        if "json" in (media_type or ""):
            raise UnsupportedMediaType(media_type, "Send a multipart form, or the audio itself as the body.")
        return DataAndFiles(QueryDict(), MultiValueDict({"audio": [SimpleUploadedFile("body", stream.read())]}))


class Recognising(Endpoint):
    """An endpoint that takes audio, with its options in the form or the query."""

    scope = Scope.PREDICT
    parser_classes = [MultiPartParser]

    def read(self, serializer_class: type[serializers.Serializer]) -> dict[str, Any]:
        return serializer_class().run_validation(_given_fields(self.request, serializer_class))

    def read_options(self, serializer_class: type[OptionsSerializer]) -> tuple[Campaign, dict[str, Any], Predictor]:
        """The request's campaign and validated fields, and its model, ready to run with its options."""
        campaign, fields = self.read_in_campaign(serializer_class)
        options = {name: fields[name] for name in _PREDICTOR_OPTIONS if name in fields}
        return campaign, fields, Predictor(find_model(campaign, fields.get("model")), **options)


def _given_fields(request: Request, serializer_class: type[serializers.Serializer]) -> MultiValueDict:
    """The fields of the query and of the body together. One that is unknown or given twice is an error."""
    known = serializer_class._declared_fields
    given = _merged_fields(request)
    refuse_unknown(given, known)
    for name in given:
        values = [value for value in given.getlist(name) if value != ""]
        given.setlist(name, values or [""])
        takes_many = isinstance(known[name], _Strings | serializers.ListField)
        if not takes_many and len(set(values)) > 1:
            is_file = isinstance(known[name], serializers.FileField)
            advice = "Send one file here, or several to predict/batch/." if is_file else "It is given more than once."
            raise serializers.ValidationError({name: advice})
    return given


def _merged_fields(request: Request) -> MultiValueDict:
    try:
        sources = (request.query_params, request.data)
    except TooManyFieldsSent:
        advice = "The request has too many fields. Send a long `allowed` list as one text, with commas between."
        raise serializers.ValidationError(advice) from None
    given: MultiValueDict = MultiValueDict()
    for source in sources:
        for name in source:
            values = source.getlist(name)
            # Some clients, such as OpenAI's, write a list's name with brackets. A pair of lengths is a range.
            if name == "length[]" and len(values) == 2:
                values = ["-".join(map(str, values))]
            given.setlistdefault(name.removesuffix("[]")).extend(values)
    return given
