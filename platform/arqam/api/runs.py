from typing import Any

from rest_framework import serializers
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.accounts.models import Scope
from arqam.api.base import Endpoint, InCampaign, Paging, documented, find, page_of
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
    campaign = serializers.CharField()
    model = serializers.CharField()
    status = serializers.ChoiceField(JobStatus.values)
    percent = serializers.IntegerField()
    error = serializers.CharField(allow_blank=True)
    settings = serializers.DictField()
    seed = serializers.IntegerField()
    code_version = serializers.CharField(allow_blank=True)
    curves = CheckSerializer(many=True)
    version = serializers.CharField(allow_null=True, help_text="The id of the version that it made.")
    promoted = serializers.BooleanField()


def _describe(run: TrainingRun) -> dict[str, Any]:
    version = getattr(run, "version", None)
    plain = ("id", "status", "percent", "error", "settings", "seed", "code_version", "curves")
    return {
        **{name: getattr(run, name) for name in plain},
        "campaign": run.campaign.slug,
        "model": run.model_name,
        "version": version and str(version),
        "promoted": bool(version and version.promoted),
    }


class Runs(Endpoint):
    scope, parser_classes = Scope.TRAIN, [JSONParser]

    @documented("list_runs", {200: page_of(RunSerializer)}, parameters=[Paging])
    def get(self, request: Request) -> Response:
        """List training runs."""
        campaign, given = self.in_campaign(Paging)
        return self.page(_RUNS.filter(campaign=campaign), given, _describe)

    @documented("start_run", {202: RunSerializer}, request=NewRunSerializer)
    def post(self, request: Request) -> Response:
        """Start a run, or get the one that is already training that model. The promotion rule applies to it."""
        campaign, given = self.in_campaign(NewRunSerializer)
        name = given.pop("model", campaign.model_name)
        return Response(_describe(scheduling.request_run(campaign, name, **given)), status=202)


class OneRun(Endpoint):
    scope = Scope.TRAIN

    @documented("get_run", {200: RunSerializer})
    def get(self, request: Request, run_id: int) -> Response:
        """Follow a run."""
        return Response(_describe(find(_RUNS, run_id, "run")))


class CancelRun(Endpoint):
    scope = Scope.TRAIN

    @documented("cancel_run", {200: RunSerializer}, request=None)
    def post(self, request: Request, run_id: int) -> Response:
        """Cancel a run. One that has ended stays as it is."""
        leases.cancel(find(_RUNS, run_id, "run"))
        return Response(_describe(find(_RUNS, run_id, "run")))
