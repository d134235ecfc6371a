"""What every job's row has, and the rows that track processes and unfinished file work."""

from typing import ClassVar

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class JobStatus(models.TextChoices):
    QUEUED = "queued", _("Waiting")
    RUNNING = "running", _("Running")
    DONE = "done", _("Done")
    REFUSED = "refused", _("Refused")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


UNFINISHED = (JobStatus.QUEUED, JobStatus.RUNNING)


class Job(models.Model):
    """Work for a worker. A message carries only the row's id, so messages may be lost or doubled without harm."""

    task_name: ClassVar[str]
    queue: ClassVar[str]
    # Whether a full disk or an absent database leaves its attempts unspent, so that it waits for as long as that lasts.
    outlasts_faults: ClassVar[bool] = False

    status = models.CharField(max_length=12, choices=JobStatus, default=JobStatus.QUEUED, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    # While queued, when to send the message again; while running, when the lease ends.
    due_at = models.DateTimeField(default=timezone.now)
    error = models.TextField(blank=True)
    error_code = models.CharField(max_length=32, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def unfinished(self) -> bool:
        return self.status in UNFINISHED


class Process(models.Model):
    """A running site, worker or schedule, as heartbeat.py last saw it."""

    name = models.CharField(primary_key=True, max_length=300)
    role = models.CharField(max_length=16)
    seen_at = models.DateTimeField()
    # {"status route": [requests, seconds]}, since it started.
    requests = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.name


class LooseFile(models.Model):
    """A stored file that no other row names: not yet, or no longer. Written by loose_files.py."""

    key = models.CharField(primary_key=True, max_length=255)
    # "host:pid:token" of whoever is writing or deleting it.
    holder = models.CharField(max_length=300, blank=True)
    # From then on, anyone may delete it.
    due_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.key
