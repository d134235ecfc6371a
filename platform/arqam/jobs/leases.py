"""Claiming and finishing jobs, so that each takes effect once however often it is sent or its worker dies."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.apps import apps
from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from arqam.errors import ErrorCode
from arqam.jobs.faults import is_passing_fault
from arqam.jobs.models import UNFINISHED, Job, JobStatus

J = TypeVar("J", bound=Job)

MAX_ATTEMPTS = 3
_RESENT_PER_SWEEP = 500
_SECONDS_FOR_THE_DATABASE = 60

log = logging.getLogger(__name__)


def lease_end() -> datetime:
    """When a lease that is taken or renewed now runs out."""
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


def send(job: Job) -> None:
    """Queue a job's message, once the transaction commits.

    If the broker is down the job still stands, and the sweeper sends it later.
    """
    from arqam.jobs.celery import publish

    type(job)._default_manager.filter(pk=job.pk, status=JobStatus.QUEUED).update(due_at=lease_end())
    transaction.on_commit(lambda: publish(job.task_name, str(job.pk), queue=job.queue))


def _held(job: Job) -> QuerySet[Any]:
    """The job's row, for as long as this attempt holds it."""
    return type(job)._default_manager.filter(pk=job.pk, status=JobStatus.RUNNING, attempts=job.attempts)


def _claim(model: type[J], job_id: Any) -> J | None:
    abandoned = Q(status=JobStatus.RUNNING, due_at__lt=timezone.now())
    row = model._default_manager.filter(pk=job_id)
    with transaction.atomic():
        won = row.filter(Q(status=JobStatus.QUEUED) | abandoned, attempts__lt=MAX_ATTEMPTS).update(
            status=JobStatus.RUNNING, attempts=F("attempts") + 1, due_at=lease_end()
        )
        return row.get() if won else None


@contextmanager
def claimed(model: type[J], job_id: Any) -> Iterator[J | None]:
    """Yields the job and keeps its lease alive, or yields None if it is finished or someone else's."""
    job = _claim(model, job_id)
    if job is None:
        yield None
        return
    with working_on(job):
        yield job


@contextmanager
def working_on(job: Job) -> Iterator[None]:
    """Keep a claimed job's lease alive, and note on its row any exception that stops it."""
    with renewing(_held(job)):
        try:
            yield
        except Exception as error:
            _note_failure(job, error)
            raise


@contextmanager
def renewing(row: QuerySet[Any]) -> Iterator[None]:
    """Keep moving a row's `due_at` on, for as long as the block runs."""
    done = threading.Event()
    threading.Thread(target=_renew, args=(row, done), daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _note_failure(job: Job, error: Exception) -> None:
    requeued: dict[str, Any] = {}
    if job.outlasts_faults and is_passing_fault(error):
        requeued = {"status": JobStatus.QUEUED, "attempts": job.attempts - 1, "due_at": lease_end()}
        log.warning("A %s is left for later: %s", job._meta.verbose_name, error)
    for _second in range(_SECONDS_FOR_THE_DATABASE):
        try:
            update(job, error=f"{type(error).__name__}: {error}", **requeued)
            return
        except Error as failure:
            if not is_passing_fault(failure):
                raise
            connection.close()
            time.sleep(1)


def _renew(row: QuerySet[Any], done: threading.Event) -> None:
    while not done.wait(settings.LEASE_SECONDS / 3):
        try:
            row.update(due_at=lease_end())
        except Error:
            log.exception("Could not renew a lease on a %s", row.model.__name__)
        finally:
            connection.close()


def update(job: Job, **fields: Any) -> bool:
    """Store fields on the job's row.

    False once this attempt no longer holds the job: it was cancelled, deleted or given to another worker.
    """
    return bool(_held(job).update(**fields))


def finish(job: Job, status: JobStatus = JobStatus.DONE, **fields: Any) -> bool:
    """End a job, if this attempt still holds it.

    Call inside the transaction that stores the results, and store nothing if it returns False.
    """
    return update(job, **{"status": status, "finished_at": timezone.now(), "error": "", "error_code": "", **fields})


def cancel(job: Job) -> None:
    """End a job that has not finished. Its worker finds out at its next `update`."""
    unfinished = type(job)._default_manager.filter(pk=job.pk, status__in=UNFINISHED)
    unfinished.update(status=JobStatus.CANCELLED, finished_at=timezone.now())


def retry(jobs: QuerySet[Any]) -> int:
    """Give failed jobs a fresh set of attempts. The sweeper sends them."""
    return jobs.filter(status=JobStatus.FAILED).update(
        status=JobStatus.QUEUED, attempts=0, due_at=timezone.now(), error="", error_code=""
    )


def give_up_exhausted(jobs: QuerySet[Any]) -> None:
    """Fail those of the jobs that are overdue and have no attempt left."""
    now = timezone.now()
    exhausted = jobs.filter(status__in=UNFINISHED, due_at__lt=now, attempts__gte=MAX_ATTEMPTS)
    exhausted.filter(error="").update(error=f"Its worker died {MAX_ATTEMPTS} times.")
    exhausted.update(status=JobStatus.FAILED, error_code=ErrorCode.CRASHED, finished_at=now)


def sweep() -> None:
    """Send again what was lost or abandoned, and set aside what keeps killing its worker."""
    for model in apps.get_models():
        if issubclass(model, Job):
            give_up_exhausted(model._default_manager.all())
            overdue = model._default_manager.filter(status__in=UNFINISHED, due_at__lt=timezone.now())
            for job in overdue.order_by("due_at")[:_RESENT_PER_SWEEP]:
                send(job)
