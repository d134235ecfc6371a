"""The state of the instance, for the status page and for Prometheus."""

import shutil
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import Count, Min
from django.utils.translation import gettext_lazy as _

from arqam.corpus.models import Arrival, Import, Take
from arqam.jobs.models import UNFINISHED, Job, JobStatus
from arqam.privacy.models import Deletion, ImportDeletion, Withdrawal
from arqam.releases.models import Release
from arqam.training.models import Evaluation, TrainingRun
from arqam.web import job_names

# The disk is low when less is free than both of these.
_LOW_DISK_SHARE = 0.1
_LOW_DISK_BYTES = 5 * 2**30

JOBS: dict[str, type[Job]] = {
    "takes": Take,
    "runs": TrainingRun,
    "evaluations": Evaluation,
    "imports": Import,
    "arrivals": Arrival,
    "releases": Release,
    "withdrawals": Withdrawal,
    "deletions": Deletion,
    "import_deletions": ImportDeletion,
}
JOB_NAMES = job_names.BY_KIND
ROLES = {
    "site": _("The site"),
    "audio": _("Audio workers"),
    "training": _("Training workers"),
    "schedule": _("The schedule"),
}


@dataclass(frozen=True)
class Queue:
    """The jobs of one kind: how many are queued, running and failed, and when the oldest queued one was made."""

    kind: str
    counts: dict[str, int]
    oldest: datetime | None

    @property
    def title(self) -> Any:
        return JOB_NAMES[self.kind]


def queues() -> list[Queue]:
    """One for each kind of job."""
    return [_queue(kind, model) for kind, model in JOBS.items()]


def _queue(kind: str, model: type[Job]) -> Queue:
    watched = model._default_manager.filter(status__in=(*UNFINISHED, JobStatus.FAILED)).order_by()
    counts = {"queued": 0, "running": 0, "failed": 0}
    oldest = None
    for status, count, earliest in watched.values_list("status").annotate(Count("pk"), Min("created_at")):
        counts[status] = count
        if status == JobStatus.QUEUED:
            oldest = earliest
    return Queue(kind, counts, oldest)


def disk() -> Any:
    """The total, used and free bytes of the data folder's disk."""
    return shutil.disk_usage(settings.DATA_DIR)


def is_low(usage: Any) -> bool:
    """Whether a result of `disk` is worth a warning."""
    return usage.free < min(_LOW_DISK_SHARE * usage.total, _LOW_DISK_BYTES)
