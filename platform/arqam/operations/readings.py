"""The state of the instance, for the status page and for Prometheus."""

import shutil
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Count, Min, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from arqam.corpus.models import Import, Take
from arqam.jobs import heartbeat
from arqam.jobs.models import UNFINISHED, Job, JobStatus, Process
from arqam.privacy.models import Withdrawal
from arqam.releases.models import Release
from arqam.training.models import TrainingRun

JOBS: dict[str, type[Job]] = {
    "takes": Take,
    "runs": TrainingRun,
    "imports": Import,
    "releases": Release,
    "withdrawals": Withdrawal,
}
JOB_NAMES = {
    "takes": _("Takes"),
    "runs": _("Training runs"),
    "imports": _("Imports"),
    "releases": _("Releases"),
    "withdrawals": _("Withdrawals"),
}
ROLES = {
    "site": _("The site"),
    "audio": _("Audio workers"),
    "training": _("Training workers"),
    "schedule": _("The schedule"),
}


@dataclass(frozen=True)
class Queue:
    kind: str
    counts: dict[str, int]
    oldest: datetime | None

    @property
    def title(self) -> Any:
        return JOB_NAMES[self.kind]


def queues() -> list[Queue]:
    found = []
    for kind, model in JOBS.items():
        watched = model._default_manager.filter(status__in=(*UNFINISHED, JobStatus.FAILED)).order_by()
        rows = list(watched.values_list("status").annotate(Count("pk"), Min("created_at")))
        counts = dict.fromkeys(("queued", "running", "failed"), 0) | {status: count for status, count, _since in rows}
        found.append(
            Queue(kind, counts, next((since for status, _n, since in rows if status == JobStatus.QUEUED), None))
        )
    return found


def living() -> QuerySet[Process]:
    return Process.objects.filter(seen_at__gt=timezone.now() - timedelta(seconds=3 * heartbeat.EVERY_SECONDS))


def disk() -> Any:
    return shutil.disk_usage(settings.DATA_DIR)
