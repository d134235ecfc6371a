"""Scoring a model or a table of predictions, and the test sets to score them on."""

from datetime import UTC
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import PolymorphicProxySerializer
from rest_framework import serializers
from rest_framework.parsers import FormParser, JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.accounts.models import Scope
from arqam.api.base import Endpoint, InCampaign, documented, find, refuse_unknown
from arqam.api.endpoints.versions import EvaluationMetrics, MetricsSerializer, ScoreSerializer, TraitsQuery
from arqam.api.pagination import Page, PageQuery, page_serializer, paginate
from arqam.corpus.intake.inputs.input_files import MAX_TEXT_BYTES, InputFile, open_zip
from arqam.corpus.intake.tables.parsing import MAX_ROWS
from arqam.corpus.models import Campaign
from arqam.errors import ErrorCode, Refused
from arqam.jobs.models import JobStatus
from arqam.training.evaluation import bundles, outside_sets, test_sets
from arqam.training.evaluation.descriptions import describe
from arqam.training.evaluation.models import MAX_NAME_LENGTH
from arqam.training.evaluation.outside_models import answers, table_files, tables
from arqam.training.evaluation.outside_models.table_files import Prediction
from arqam.training.evaluation.summaries import headlines
from arqam.training.models import CLEAN, OUTSIDE, Evaluation, Occasion, TestSet
from arqam.training.versions import promotion
from recognizer.conditions import CONDITIONS, Condition, find_conditions
from recognizer.errors import BadSetting

_MAX_PATTERN_LENGTH = 200


class PredictionRowSerializer(serializers.Serializer):
    file_name = serializers.CharField(required=False, help_text="Its path in an outside set, or in a release.")
    id = serializers.CharField(required=False, help_text="Or its id in a release.")
    clip_id = serializers.CharField(required=False, help_text="Or its id in `clips/`.")
    prediction = serializers.CharField(allow_blank=True, allow_null=True, help_text="Free text.")
    confidence = serializers.FloatField(required=False, allow_null=True, min_value=0, max_value=1)

    def validate(self, row: dict[str, Any]) -> dict[str, Any]:
        if not row.keys() & {"file_name", "id", "clip_id"}:
            raise serializers.ValidationError("Give a file_name, an id or a clip_id.")
        return row


class NewEvaluationSerializer(InCampaign):
    model = serializers.CharField(required=False, help_text="A version or a starter. Default: the live model.")
    name = serializers.CharField(required=False, max_length=MAX_NAME_LENGTH, help_text="Of what made the predictions.")
    predictions = PredictionRowSerializer(many=True, required=False, max_length=MAX_ROWS)
    table = serializers.FileField(required=False, help_text="The predictions as a CSV, TSV or xlsx file.")
    test_set = serializers.IntegerField(required=False, help_text="Default: the test speakers as they are now.")
    condition = serializers.CharField(
        default=CLEAN, help_text=f"{', '.join(CONDITIONS)}. For a model, also a kind with all its levels, or `all`."
    )

    def validate_condition(self, name: str) -> list[Condition]:
        try:
            return find_conditions(name)
        except BadSetting as error:
            raise serializers.ValidationError(str(error)) from None

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        # A misspelt test set or condition would give the figures of another.
        refuse_unknown(self.initial_data, list(self.fields))
        sources = fields.keys() & {"model", "predictions", "table"}
        if len(sources) > 1:
            raise serializers.ValidationError("Give only one of model, predictions and table.")
        if bool(sources - {"model"}) != ("name" in fields):
            raise serializers.ValidationError("Give a name with predictions or a table, and only then.")
        if "name" in fields and len(fields["condition"]) > 1:
            raise serializers.ValidationError("Predictions were made in one condition. Give that one.")
        return fields


class StringScoresSerializer(serializers.Serializer):
    whole = ScoreSerializer(help_text="The strings with no error at all.")
    word_error_rate = serializers.FloatField()
    words = serializers.IntegerField()
    substitutions = serializers.IntegerField()
    deletions = serializers.IntegerField()
    insertions = serializers.IntegerField()


class EvaluationSerializer(ScoreSerializer):
    id = serializers.IntegerField()
    status = serializers.ChoiceField(JobStatus.values)
    error = serializers.CharField(allow_blank=True)
    model = serializers.CharField()
    origin = serializers.CharField(help_text="version, starter, table or function.")
    test_set = serializers.IntegerField()
    condition = serializers.CharField()
    speakers = serializers.IntegerField(allow_null=True, help_text="Null if the test set names none.")
    interval_over = serializers.CharField(help_text="speakers, or else clips.")
    training_known = serializers.BooleanField(help_text="False if it cannot be known which voices the model heard.")
    heard_speakers = serializers.IntegerField(allow_null=True, help_text="Left out, since the model has heard them.")
    heard_clips = serializers.IntegerField(allow_null=True)
    missing_rows = serializers.IntegerField(help_text="Recordings with no prediction, which count as wrong.")
    unknown_rows = serializers.IntegerField(help_text="Predictions that name no recording of the test set.")
    unknown = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="The first of those, in the answer to a table."
    )
    latency_ms = serializers.FloatField(allow_null=True)
    strings = StringScoresSerializer(allow_null=True)


class EvaluationListSerializer(serializers.Serializer):
    results = EvaluationSerializer(many=True, help_text="One for each condition.")


EvaluationPage = page_serializer(EvaluationSerializer)
_ONE_OR_SEVERAL = PolymorphicProxySerializer("Evaluated", [EvaluationSerializer, EvaluationListSerializer], None)


def _described(evaluations: list[Evaluation]) -> list[dict[str, Any]]:
    scores = headlines(one for one in evaluations if one.status == JobStatus.DONE)
    return [describe(one, scores.get(one)) | {"error": one.error} for one in evaluations]


def _evaluations() -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(campaign__in=Campaign.objects.all()).select_related("test_set", "version__run")


def _predictions(fields: dict[str, Any]) -> list[Prediction]:
    if table := fields.get("table"):
        return table_files.read_predictions(table.name, InputFile(table.size, table.open).read(MAX_TEXT_BYTES))
    return [_prediction(number, row) for number, row in enumerate(fields["predictions"], start=1)]


def _prediction(number: int, row: dict[str, Any]) -> Prediction:
    name = row.get("file_name") or row.get("id")
    return Prediction(number, name or row["clip_id"], row["prediction"] or "", row.get("confidence"), not name)


class Evaluations(Endpoint):
    scope = Scope.EVALUATE
    parser_classes = [JSONParser, MultiPartParser, FormParser]

    @documented("list_evaluations", {200: EvaluationPage}, parameters=[PageQuery])
    def get(self, request: Request) -> Response:
        """List the evaluations, with those that training made."""
        campaign, query = self.read_in_campaign(PageQuery)
        page = paginate(_evaluations().filter(campaign=campaign), request, query["limit"])
        return Response(EvaluationPage(Page(_described(page.results), page.next)).data)

    @documented("evaluate", {200: _ONE_OR_SEVERAL, 202: _ONE_OR_SEVERAL}, request=NewEvaluationSerializer)
    def post(self, request: Request) -> Response:
        """Score predictions at once, or have a worker score a model. Asking again gives the same evaluation."""
        campaign, fields = self.read_in_campaign(NewEvaluationSerializer)
        conditions = fields["condition"]
        if "name" in fields:
            name = answers.checked_name(fields["name"])
            predictions = _predictions(fields)
            test_set = test_sets.find(campaign, fields.get("test_set"))
            scoring = tables.evaluate(predictions, name, test_set, conditions[0])
            [described] = _described([scoring.evaluation])
            return Response(EvaluationSerializer(described | {"unknown": scoring.unknown_listed}).data)
        model = promotion.find_model(campaign, fields.get("model"))
        evaluations = bundles.request([model], test_sets.find(campaign, fields.get("test_set")), conditions)
        results = EvaluationSerializer(_described(evaluations), many=True).data
        status = 202 if any(evaluation.unfinished for evaluation in evaluations) else 200
        return Response(results[0] if len(conditions) == 1 else {"results": results}, status=status)


class OneEvaluation(Endpoint):
    scope = Scope.EVALUATE

    @documented("get_evaluation", {200: EvaluationSerializer})
    def get(self, request: Request, evaluation_id: int) -> Response:
        """Follow an evaluation, and read its headline figures."""
        [described] = _described([find(_evaluations(), evaluation_id, "evaluation")])
        return Response(EvaluationSerializer(described).data)

    @documented("delete_evaluation", {204: None})
    def delete(self, request: Request, evaluation_id: int) -> Response:
        """Delete an evaluation that was asked for, and stop it if it is under way."""
        evaluation = find(_evaluations(), evaluation_id, "evaluation")
        if evaluation.occasion != Occasion.REQUEST:
            raise Refused("Training or the schedule made this evaluation, and it stays.", ErrorCode.CONFLICT)
        evaluation.delete()
        return Response(status=204)


class EvaluationFigures(Endpoint):
    scope = Scope.EVALUATE

    @documented("get_evaluation_metrics", {200: MetricsSerializer}, parameters=[TraitsQuery])
    def get(self, request: Request, evaluation_id: int) -> Response:
        """An evaluation's figures by word and by dialect."""
        evaluation = find(_evaluations(), evaluation_id, "evaluation")
        if evaluation.status != JobStatus.DONE:
            raise Refused("This evaluation has no figures, since it has not finished.", ErrorCode.CONFLICT)
        metrics = EvaluationMetrics(evaluation.campaign, evaluation.model, evaluation, **self.read(TraitsQuery))
        return Response(MetricsSerializer(metrics).data)


class NewTestSetSerializer(InCampaign):
    file = serializers.FileField(help_text="A zip of labelled recordings, laid out as for an import.")
    name = serializers.CharField(required=False, max_length=MAX_NAME_LENGTH, help_text="Default: the file's.")
    pattern = serializers.CharField(default="", max_length=_MAX_PATTERN_LENGTH, help_text="If there is no table.")


class TestSetSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(allow_blank=True, help_text="Empty for the campaign's test speakers.")
    outside = serializers.BooleanField(source="is_outside")
    created_at = serializers.DateTimeField(default_timezone=UTC)
    problems = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="What was left out, in the answer to an upload."
    )


TestSetPage = page_serializer(TestSetSerializer)


class TestSets(Endpoint):
    scope = Scope.EVALUATE
    parser_classes = [MultiPartParser]

    @documented("list_test_sets", {200: TestSetPage}, parameters=[PageQuery])
    def get(self, request: Request) -> Response:
        """List the outside test sets, and the test speakers as they were each time that they were frozen."""
        campaign, query = self.read_in_campaign(PageQuery)
        return Response(TestSetPage(paginate(test_sets.offered(campaign), request, query["limit"])).data)

    @documented("add_test_set", {201: TestSetSerializer}, request=NewTestSetSerializer)
    def post(self, request: Request) -> Response:
        """Add an outside test set, which joins no training set or release. The same recordings give the same set."""
        campaign, fields = self.read_in_campaign(NewTestSetSerializer)
        name = fields.get("name") or fields["file"].name
        added = outside_sets.add(campaign, open_zip(fields["file"]), name=name, pattern=fields["pattern"])
        return Response(TestSetSerializer(added.test_set).data | {"problems": added.problems}, status=201)


class OneTestSet(Endpoint):
    scope = Scope.EVALUATE

    @documented("delete_test_set", {204: None})
    def delete(self, request: Request, test_set_id: int) -> Response:
        """Delete an outside test set, with its recordings and evaluations."""
        outside = TestSet.objects.filter(split=OUTSIDE, campaign__in=Campaign.objects.all())
        outside_sets.delete(find(outside, test_set_id, "test_set"))
        return Response(status=204)
