"""Telling a job's row how far it has got."""

import math
import time
from typing import Any

from arqam.jobs import leases
from arqam.jobs.models import Job

_SECONDS_BETWEEN_REPORTS = 1


class Abandoned(Exception):
    """The job is no longer wanted from this attempt: it was cancelled, deleted or given to another worker."""


class ProgressReporter:
    """Writes at most once a second, however often it is called."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._reported_at = -math.inf

    def report(self, **fields: Any) -> None:
        """Store the fields if it is time to. Raises `Abandoned`."""
        if time.monotonic() - self._reported_at < _SECONDS_BETWEEN_REPORTS:
            return
        self._reported_at = time.monotonic()
        if not leases.update(self._job, **fields):
            raise Abandoned
