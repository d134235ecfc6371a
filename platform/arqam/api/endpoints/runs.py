"""Starting, following and cancelling training runs."""

from rest_framework import serializers
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.accounts.models import Scope
from arqam.api.base import Endpoint, InCampaign, documented, find
from arqam.api.pagination import PageQuery, page_serializer, paginate
from arqam.jobs import leases
from arqam.jobs.models import JobStatus
from arqam.training.models import MOST_SEED, TrainingRun
from arqam.training.runs import scheduling
from recognizer.catalogue import MODEL_NAMES

_RUNS = TrainingRun.objects.select_related("campaign", "version")


class NewRunSerializer(InCampaign):
    model = serializers.ChoiceField(MODEL_NAMES, required=False, help_text="Default: the campaign's.")
    settings = serializers.DictField(required=False)
    seed = serializers.IntegerField(default=0, min_value=0, max_value=MOST_SEED)


class CheckSerializer(serializers.Serializer):
    step = serializers.IntegerField()
    loss = serializers.FloatField(allow_null=True)
    accuracy = serializers.FloatField(allow_null=True)
    validation_loss = serializers.FloatField(allow_null=True)
    validation_accuracy = serializers.FloatField(allow_null=True)


class RunSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    campaign = serializers.CharField(source="campaign.slug")
    model = serializers.CharField(source="model_name")
    status = serializers.ChoiceField(JobStatus.values)
    percent = serializers.IntegerField()
    error = serializers.CharField(allow_blank=True)
    settings = serializers.DictField()
    seed = serializers.IntegerField()
    code_version = serializers.CharField(allow_blank=True)
    curves = CheckSerializer(many=True)
    version = serializers.CharField(allow_null=True, help_text="The id of the version that it made.")
    promoted = serializers.SerializerMethodField()

    def get_promoted(self, run: TrainingRun) -> bool:
        return hasattr(run, "version") and run.version.promoted


RunPage = page_serializer(RunSerializer)


class Runs(Endpoint):
    scope = Scope.TRAIN
    parser_classes = [JSONParser]

    @documented("list_runs", {200: RunPage}, parameters=[PageQuery])
    def get(self, request: Request) -> Response:
        """List training runs."""
        campaign, query = self.read_in_campaign(PageQuery)
        return Response(RunPage(paginate(_RUNS.filter(campaign=campaign), request, query["limit"])).data)

    @documented("start_run", {202: RunSerializer}, request=NewRunSerializer)
    def post(self, request: Request) -> Response:
        """Start a run, or get the one that is already training that model. The promotion rule applies to it."""
        campaign, options = self.read_in_campaign(NewRunSerializer)
        model_name = options.pop("model", campaign.model_name)
        run = scheduling.request_run(campaign, model_name, **options)
        return Response(RunSerializer(run).data, status=202)


class OneRun(Endpoint):
    scope = Scope.TRAIN

    @documented("get_run", {200: RunSerializer})
    def get(self, request: Request, run_id: int) -> Response:
        """Follow a run."""
        return Response(RunSerializer(find(_RUNS, run_id, "run")).data)


class CancelRun(Endpoint):
    scope = Scope.TRAIN

    @documented("cancel_run", {200: RunSerializer}, request=None)
    def post(self, request: Request, run_id: int) -> Response:
        """Cancel a run. One that has ended stays as it is."""
        leases.cancel(find(_RUNS, run_id, "run"))
        return Response(RunSerializer(find(_RUNS, run_id, "run")).data)
