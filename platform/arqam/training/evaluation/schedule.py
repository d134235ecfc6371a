"""The evaluations that nobody has to ask for: the live starter's, and a first one for each loaded model."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from arqam.corpus import campaigns
from arqam.corpus.live import ModelRef, live_model
from arqam.corpus.models import Campaign, ClipStatus, Split
from arqam.errors import Refused
from arqam.jobs import leases
from arqam.jobs.models import JobStatus
from arqam.training.evaluation import bundles, test_sets
from arqam.training.models import Evaluation, Occasion, Verdict
from arqam.training.runs import changes, snapshots
from arqam.training.runs.monitoring import code_version
from recognizer.conditions import CLEAN

# An evaluation is followed by a rest of so many times its length, so that reviewing does not keep the worker busy.
_REST_PER_EVALUATION = 10
_LONGEST_REST = timedelta(hours=1)
# Somebody may be reading the one before the newest.
_EVALUATIONS_KEPT = 3


def evaluate_if_due(campaign: Campaign) -> None:
    """Queue what is due. It does nothing until a test speaker has an approved clip."""
    live = live_model(campaign)
    starter = live if live and not live.key else None
    unscored = list(campaign.versions.filter(verdict=Verdict.LOADED, retired=False, evaluations=None))
    if not (starter or unscored) or not _has_test_clips(campaign):
        return
    with suppress(Refused):
        if unscored:
            bundles.request([version.ref for version in unscored], test_sets.current(campaign), [CLEAN])
        if starter:
            _evaluate_starter(campaign, starter)


def _has_test_clips(campaign: Campaign) -> bool:
    takes = campaign.takes.filter(speaker__in=campaign.speakers.filter(split=Split.TEST))
    return takes.filter(clips__status=ClipStatus.APPROVED).exists()


def _evaluate_starter(campaign: Campaign, starter: ModelRef) -> None:
    clean = campaign.evaluations.filter(model=starter.id, condition=CLEAN.name, test_set__split=Split.TEST)
    last = clean.order_by("test_set", "pk").last()
    # An upgrade may bring another starter.
    state = changes.marker(changes.corpus_state(campaign), code_version())
    if last and (last.corpus_state == state or _is_resting(last)):
        return
    test_set = test_sets.current(campaign)
    # One that failed or was cancelled is not tried again on the same clips.
    outdated = Q(status=JobStatus.DONE) & ~Q(code_version=code_version())
    if not clean.filter(test_set=test_set).exclude(outdated).exists():
        last = bundles.open_evaluation(starter, test_set, CLEAN, Occasion.SCHEDULE)
        leases.send(last)
        _delete_superseded(campaign, clean)
    if last:
        clean.filter(pk=last.pk).update(corpus_state=state)


def _is_resting(last: Evaluation) -> bool:
    if last.finished_at is None:
        return True
    rest = min(
        _REST_PER_EVALUATION * timedelta(milliseconds=last.latency_ms or 0) * last.outcomes.count(), _LONGEST_REST
    )
    return timezone.now() < last.finished_at + rest


@transaction.atomic
def _delete_superseded(campaign: Campaign, of_starter: QuerySet[Evaluation]) -> None:
    """Delete the schedule's older evaluations, unless another model can be compared with one on its test set."""
    campaigns.lock(campaign.pk)
    scheduled = of_starter.filter(occasion=Occasion.SCHEDULE).exclude(status=JobStatus.RUNNING).order_by("-pk")
    for evaluation in scheduled[_EVALUATIONS_KEPT:]:
        if evaluation.test_set.evaluations.count() == 1:
            evaluation.delete()
            snapshots.delete_unused(campaign.snapshots.filter(test_sets=evaluation.test_set_id))
