from dataclasses import asdict
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.accounts.models import Scope
from arqam.api.base import Endpoint, InCampaign, Paging, documented, page_of
from arqam.corpus.models import AgeBand, Gender, Split
from arqam.training.evaluation import results
from arqam.training.evaluation.summaries import summarise
from arqam.training.models import ModelVersion
from arqam.training.versions import promotion, sharing
from recognizer.evaluation.metrics import calibration_error, label_scores


class ScoreSerializer(serializers.Serializer):
    accuracy = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="Of a 95% interval over speakers. Null if too few.")
    high = serializers.FloatField(allow_null=True)
    right = serializers.IntegerField()
    clips = serializers.IntegerField()
    speakers = serializers.IntegerField()


class VersionSerializer(serializers.Serializer):
    id = serializers.CharField()
    name = serializers.CharField()
    live = serializers.BooleanField()
    retired = serializers.BooleanField()
    created_at = serializers.DateTimeField()
    validation = ScoreSerializer()
    test = ScoreSerializer()


class MetricsFilter(InCampaign):
    split = serializers.ChoiceField([Split.TEST.value, Split.VALIDATION.value], default=Split.TEST.value)
    dialect = serializers.CharField(required=False)
    gender = serializers.ChoiceField(Gender.values, required=False)
    age_band = serializers.ChoiceField(AgeBand.values, required=False)


class WordScoreSerializer(serializers.Serializer):
    label = serializers.CharField()
    clips = serializers.IntegerField()
    precision = serializers.FloatField(allow_null=True)
    recall = serializers.FloatField(allow_null=True)
    f1 = serializers.FloatField(allow_null=True)


class MetricsSerializer(serializers.Serializer):
    model = serializers.CharField()
    score = ScoreSerializer()
    words = WordScoreSerializer(many=True)
    matrix = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="A row for each word said and a column for each heard, as in `words`, and a last column for none.",
    )
    dialects = serializers.DictField(child=ScoreSerializer())
    noise = serializers.DictField(child=ScoreSerializer(), help_text="By signal-to-noise ratio, in decibels.")
    calibration_error = serializers.FloatField(allow_null=True)


def _describe(version: ModelVersion) -> dict[str, Any]:
    scores = summarise(version)
    return {
        **{name: getattr(version, name) for name in ("name", "retired", "created_at")},
        "validation": results.as_json(scores.validation),
        "test": results.as_json(scores.test),
        "id": str(version),
        "live": version.bundle == version.campaign.live_bundle,
    }


class Versions(Endpoint):
    scope = Scope.METRICS

    @documented("list_models", {200: page_of(VersionSerializer)}, parameters=[Paging])
    def get(self, request: Request) -> Response:
        """List the trained versions."""
        campaign, given = self.in_campaign(Paging)
        return self.page(promotion.listed(campaign), given, _describe)


class Metrics(Endpoint):
    scope = Scope.METRICS

    @documented("get_metrics", {200: MetricsSerializer}, parameters=[MetricsFilter])
    def get(self, request: Request, model: str) -> Response:
        """A version's figures. `model` is its id, or a model's name for the newest."""
        campaign, given = self.in_campaign(MetricsFilter)
        version, split = promotion.find_version(campaign, model), given.pop("split")
        found = results.load(version, results.reported_split(version) if split == Split.TEST else split, **given)
        words = found.words
        matrix, dialects = words.matrix(len(campaign.vocabulary)), words.by(results.trait_of(campaign, "dialect"))
        figures = {
            "model": str(version),
            "score": results.as_json(words.score()),
            "words": list(map(asdict, label_scores(campaign.vocabulary, matrix))),
            "matrix": matrix,
            "dialects": {code: results.as_json(part.score()) for code, part in dialects.items()},
            "noise": {db: results.as_json(part.score()) for db, part in found.in_noise().items() if db is not None},
            "calibration_error": calibration_error(words.confidence.tolist(), words.right.tolist()) if words else None,
        }
        return Response(figures)


class ModelBundle(Endpoint):
    scope = Scope.RELEASES

    @documented("get_bundle", {(200, "application/zip"): OpenApiTypes.BINARY}, parameters=[InCampaign])
    def get(self, request: Request, model: str) -> HttpResponse:
        """A bundle, with its model card inside. One that holds voices also needs the scope `review`."""
        campaign, _given = self.in_campaign()
        chosen = promotion.find_model(campaign, model)
        if sharing.holds_voices(chosen.name):
            self.require(Scope.REVIEW)
        headers = {"Content-Disposition": str(content_disposition_header(True, f"{chosen.id}.arqam"))}
        return HttpResponse(sharing.with_card(campaign, chosen).to_bytes(), "application/zip", headers=headers)
