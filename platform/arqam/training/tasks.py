"""Celery's entry points for training, and for what the schedule does about models."""

from contextlib import suppress
from typing import Any

from celery import Task, signals

from arqam.corpus import live
from arqam.corpus.models import Campaign
from arqam.corpus.review import suspects
from arqam.jobs import leases
from arqam.jobs.celery import app
from arqam.training.evaluation import bundles, lookup, outside_sets, schedule
from arqam.training.evaluation.summaries import headlines
from arqam.training.models import TrainingRun
from arqam.training.runs import automatic, scheduling, stages, worker
from arqam.training.runs.polling import Poll
from recognizer.errors import ModelUnavailable
from recognizer.progress import Monitor

_EVALUATING = Poll()
_LEARNING = Poll()
_RETRAINING = Poll()


@app.task(name="arqam.train")
def train(run_id: str) -> None:
    worker.run_in_a_process(int(run_id))


@signals.task_prerun.connect
def _put_replacements_first(task: Task, **_: Any) -> None:
    """Train replacements before each other message of the training queue, since neither broker can reorder it."""
    if (task.request.delivery_info or {}).get("routing_key") == TrainingRun.queue:
        worker.run_replacements()


@app.task(name="arqam.evaluate")
def evaluate(evaluation_id: str) -> None:
    bundles.claim_and_score(int(evaluation_id))


@app.task(name="arqam.evaluate_when_due")
def evaluate_when_due() -> None:
    for campaign in _EVALUATING.due():
        schedule.evaluate_if_due(campaign)


@app.task(name="arqam.tidy_test_sets")
def tidy_test_sets() -> None:
    outside_sets.delete_abandoned()
    outside_sets.drop_withdrawn()


@app.task(name="arqam.rank_suspects")
def rank_suspects(campaign_id: int) -> None:
    suspects.rank(Campaign.objects.get(pk=campaign_id))


@app.task(name="arqam.learn_automatically")
def learn_automatically() -> None:
    for campaign in _LEARNING.due():
        run = automatic.open_run_if_due(campaign)
        if run and automatic.is_quick(campaign):
            with leases.claimed(TrainingRun, run.pk) as claimed:
                if claimed:
                    stages.train_and_report(claimed, automatic.fit, Monitor())
        elif run:
            leases.send(run)


@app.task(name="arqam.retrain_when_due")
def retrain_when_due() -> None:
    for campaign in _RETRAINING.due(scheduling.overdue(), scheduling.tainted_counts()):
        with suppress(ModelUnavailable):
            live.drop_misfit(campaign)
        scheduling.replace_tainted(campaign)
        scheduling.retrain_if_due(campaign)
        headlines(lookup.finished(campaign))
