import uuid

from django.db import models

from arqam.corpus.models.campaigns import Campaign
from arqam.jobs.models import Job


class Import(Job):
    """An upload from the site. Until an admin confirms its preview its status is empty, so no worker takes it."""

    # On the training queue, so that speakers' takes never wait behind a large import.
    task_name, queue = "arqam.run_import", "training"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="imports")
    name = models.CharField(max_length=200)
    approve = models.BooleanField(default=False)
    plan = models.JSONField()
    total = models.PositiveIntegerField()
    handled = models.PositiveIntegerField(default=0)
    report = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.name

    @property
    def stored_keys(self) -> list[str]:
        return [self.staged_file] if self.status != "done" else []

    @property
    def staged_file(self) -> str:
        return f"imports/{self.id}.zip"

    @property
    def stored_keys(self) -> list[str]:
        """The files in storage that this row names now."""
        return [self.staged_file] if self.plan else []
