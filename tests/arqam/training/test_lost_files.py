"""What training and the workers do when storage has lost something, or a process dies."""

import sqlite3
import subprocess
from types import SimpleNamespace

import pytest
from boto3.exceptions import RetriesExceededError
from botocore.exceptions import ClientError
from celery import signals
from django.core.files.storage import default_storage
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from arqam.corpus.takes import files
from arqam.jobs import leases
from arqam.jobs.faults import is_passing_fault
from arqam.privacy.withdrawal import withdraw
from arqam.training import tasks
from arqam.training.models import TrainingRun
from arqam.training.runs import scheduling, trainer, worker
from recognizer.progress import Monitor
from tests.cast import Visitor, approve


@pytest.fixture
def takes(vowels, admin):
    vowels.model_name = "dtw"
    vowels.save()
    made = [Visitor(vowels).record() for _ in range(4)]
    for take in made:
        approve(admin, take)
    return made


def train(campaign):
    run = scheduling.open_run(campaign, "dtw")
    trainer.claim_and_train(run.pk, Monitor())
    campaign.refresh_from_db()
    return TrainingRun.objects.get(pk=run.pk)


def test_a_new_model_replaces_a_live_one_whose_file_is_lost(vowels, takes):
    default_storage.delete(train(vowels).version.bundle)
    assert train(vowels).version.bundle == vowels.live_bundle


def test_a_lost_original_is_called_lost(vowels, takes):
    default_storage.delete(files.key(takes[0].pk))
    run = train(vowels)
    assert (run.status, run.error_code) == ("failed", "missing_file")
    assert "Storage has lost the recording" in run.error


@pytest.mark.parametrize(("taken_over", "status"), [(False, "failed"), (True, "running")])
def test_a_dying_trainer_fails_its_own_attempt_and_no_other(vowels, takes, monkeypatch, taken_over, status):
    run = scheduling.open_run(vowels, "dtw")

    def die(command, **_):
        if taken_over:
            TrainingRun.objects.update(due_at=timezone.now())
            with leases.claimed(TrainingRun, run.pk) as another:
                assert another.attempts == 2
        return subprocess.CompletedProcess(command, -9)

    monkeypatch.setattr(subprocess, "run", die)
    worker.run_in_a_process(run.pk)
    assert TrainingRun.objects.get().status == status


def test_retraining_after_a_withdrawal_goes_before_any_other_message(vowels, takes, monkeypatch):
    train(vowels)
    monkeypatch.setattr(worker, "run_in_a_process", lambda run_id: trainer.claim_and_train(run_id, Monitor()))
    other = scheduling.open_repeat(vowels.versions.get())
    withdraw(takes[0].speaker)

    message = SimpleNamespace(request=SimpleNamespace(delivery_info={"routing_key": "training"}))
    signals.task_prerun.send(tasks.train, task=message)
    assert list(vowels.versions.values_list("number", "verdict", "retired")) == [
        (2, "replacement", False),
        (1, "first", True),
    ]
    assert TrainingRun.objects.get(pk=other.pk).status == "queued"


def from_the_bucket(status, code):
    return ClientError({"Error": {"Code": code}, "ResponseMetadata": {"HTTPStatusCode": status}}, "GetObject")


def test_a_busy_bucket_is_waited_for_and_a_refusing_one_is_not():
    busy = [from_the_bucket(429, "TooManyRequests"), from_the_bucket(400, "RequestTimeout"), RetriesExceededError(None)]
    assert all(map(is_passing_fault, busy))
    assert not is_passing_fault(from_the_bucket(403, "AccessDenied"))


def test_a_locked_database_is_waited_for_and_a_statement_that_cannot_work_is_not(db, tmp_path):
    too_deep = "SELECT " + "(" * 20_000 + "1" + "+1)" * 20_000
    with pytest.raises(Exception) as hopeless, transaction.atomic():
        connection.cursor().execute(too_deep)
    assert not is_passing_fault(hopeless.value)

    holder = sqlite3.connect(tmp_path / "database")
    holder.execute("BEGIN EXCLUSIVE")
    with pytest.raises(sqlite3.OperationalError) as locked:
        sqlite3.connect(tmp_path / "database", timeout=0).execute("BEGIN EXCLUSIVE")
    wrapped = OperationalError()
    wrapped.__cause__ = locked.value
    assert is_passing_fault(wrapped)
