"""Trained models: their list, their figures and their bundles."""

from dataclasses import dataclass
from datetime import UTC
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.accounts.models import Scope
from arqam.api.base import Endpoint, InCampaign, documented
from arqam.api.pagination import Page, PageQuery, page_serializer, paginate
from arqam.corpus.models import AgeBand, Campaign, Gender, Split
from arqam.training.evaluation import lookup, results
from arqam.training.evaluation.summaries import Summary, summarise_each
from arqam.training.models import Evaluation, ModelVersion
from arqam.training.versions import promotion, sharing
from arqam.web.attachments import attachment
from recognizer.evaluation.intervals import Score
from recognizer.evaluation.metrics import LabelScore, calibration_error, label_scores


class ScoreSerializer(serializers.Serializer):
    accuracy = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="Of a 95% interval over speakers. Null if too few.")
    high = serializers.FloatField(allow_null=True)
    right = serializers.IntegerField()
    clips = serializers.IntegerField()
    speakers = serializers.IntegerField()


@dataclass(frozen=True)
class ScoredVersion:
    version: ModelVersion
    summary: Summary

    @property
    def live(self) -> bool:
        return self.version.bundle == self.version.campaign.live_bundle


class VersionSerializer(serializers.Serializer):
    id = serializers.CharField(source="version")
    name = serializers.CharField(source="version.name")
    live = serializers.BooleanField()
    retired = serializers.BooleanField(source="version.retired")
    created_at = serializers.DateTimeField(source="version.created_at", default_timezone=UTC)
    validation = ScoreSerializer(source="summary.validation")
    test = ScoreSerializer(source="summary.test")


VersionPage = page_serializer(VersionSerializer)


class TraitsQuery(serializers.Serializer):
    dialect = serializers.CharField(required=False)
    gender = serializers.ChoiceField(Gender.values, required=False)
    age_band = serializers.ChoiceField(AgeBand.values, required=False)


class MetricsQuery(InCampaign, TraitsQuery):
    split = serializers.ChoiceField([Split.TEST.value, Split.VALIDATION.value], default=Split.TEST.value)


class WordScoreSerializer(serializers.Serializer):
    label = serializers.CharField()
    clips = serializers.IntegerField()
    precision = serializers.FloatField(allow_null=True)
    recall = serializers.FloatField(allow_null=True)
    f1 = serializers.FloatField(allow_null=True)


class MatrixField(serializers.ListField):
    # With 2,000 words it has four million numbers, which are too many to go through `child` one by one.
    def to_representation(self, matrix: Any) -> list[list[int]]:
        return matrix.tolist()


class MetricsSerializer(serializers.Serializer):
    model = serializers.CharField()
    score = ScoreSerializer()
    words = WordScoreSerializer(many=True)
    matrix = MatrixField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="A row for each word said and a column for each heard, as in `words`, and a last column for none.",
    )
    dialects = serializers.DictField(child=ScoreSerializer())
    noise = serializers.DictField(child=ScoreSerializer(), help_text="By signal-to-noise ratio, in decibels.")
    calibration_error = serializers.FloatField(allow_null=True)


class EvaluationMetrics:
    """A model's figures in one evaluation, for the speakers with the given traits. With none, they are empty."""

    def __init__(self, campaign: Campaign, model: str, evaluation: Evaluation | None, **traits: str) -> None:
        self.model = model
        self._campaign = campaign
        self._results = results.of(evaluation, **traits)
        self._on_words = self._results.words
        self.score = self._on_words.score()
        self.matrix = self._on_words.matrix(len(self._campaign.vocabulary))

    @property
    def words(self) -> list[LabelScore]:
        return label_scores(self._campaign.vocabulary, self.matrix)

    @property
    def dialects(self) -> dict[str, Score]:
        groups = self._on_words.by(results.trait_of(self._campaign, "dialect"))
        return {code: group.score() for code, group in groups.items()}

    @property
    def noise(self) -> dict[int, Score]:
        return {snr_db: group.score() for snr_db, group in self._results.in_noise().items() if snr_db is not None}

    @property
    def calibration_error(self) -> float | None:
        if not self._on_words.has_confidence:
            return None
        return calibration_error(self._on_words.confidence, self._on_words.right)


class Versions(Endpoint):
    scope = Scope.METRICS

    @documented("list_models", {200: VersionPage}, parameters=[PageQuery])
    def get(self, request: Request) -> Response:
        """List the trained versions."""
        campaign, query = self.read_in_campaign(PageQuery)
        page = paginate(promotion.listed(campaign), request, query["limit"])
        scored = [ScoredVersion(*scored) for scored in summarise_each(page.results).items()]
        return Response(VersionPage(Page(scored, page.next)).data)


class Metrics(Endpoint):
    scope = Scope.METRICS

    @documented("get_metrics", {200: MetricsSerializer}, parameters=[MetricsQuery])
    def get(self, request: Request, model: str) -> Response:
        """A version's or a starter's figures. `model` is its id, or a model's name for the newest version."""
        campaign, query = self.read_in_campaign(MetricsQuery)
        on_validation = query.pop("split") == Split.VALIDATION
        if model.lower().endswith("-starter"):
            model_id = promotion.find_model(campaign, model).id
            evaluation = None if on_validation else lookup.of_starter(campaign, model_id)
        else:
            version = promotion.find_version(campaign, model)
            model_id = str(version)
            evaluation = lookup.of_version(version, Split.VALIDATION if on_validation else "")
        return Response(MetricsSerializer(EvaluationMetrics(campaign, model_id, evaluation, **query)).data)


class ModelBundle(Endpoint):
    scope = Scope.RELEASES

    @documented("get_bundle", {(200, "application/zip"): OpenApiTypes.BINARY}, parameters=[InCampaign])
    def get(self, request: Request, model: str) -> HttpResponse:
        """A bundle, with its model card inside. One that holds voices also needs the scope `review`."""
        campaign, _query = self.read_in_campaign(InCampaign)
        model_ref = promotion.find_model(campaign, model)
        if sharing.holds_voices(model_ref.name):
            self.require(Scope.REVIEW)
        bundle = sharing.with_card(campaign, model_ref)
        return attachment(bundle.to_bytes(), f"{model_ref.id}.arqam", "application/zip")


class ModelOnnx(Endpoint):
    scope = Scope.RELEASES

    @documented("get_onnx", {(200, "application/octet-stream"): OpenApiTypes.BINARY}, parameters=[InCampaign])
    def get(self, request: Request, model: str) -> HttpResponse:
        """A tagger as one ONNX file, from 16 kHz samples to its answer, with its labels and model card inside."""
        campaign, _query = self.read_in_campaign(InCampaign)
        model_ref = promotion.find_model(campaign, model)
        return attachment(sharing.as_onnx(campaign, model_ref), f"{model_ref.id}.onnx", "application/octet-stream")
