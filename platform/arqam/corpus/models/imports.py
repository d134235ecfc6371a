"""The job of importing a corpus."""

import uuid

from django.db import models

from arqam.corpus.models.campaigns import Campaign
from arqam.corpus.models.sources import Source
from arqam.jobs.models import Job


class Import(Job):
    """An upload from the site, or a run of the command.

    While an upload's preview waits for an admin its status is empty, so no worker takes it.
    """

    task_name = "arqam.run_import"
    # So that speakers' takes never wait behind a large import.
    queue = "training"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="imports")
    name = models.CharField(max_length=200)
    source = models.ForeignKey(Source, null=True, on_delete=models.SET_NULL, related_name="imports")
    approve = models.BooleanField(default=False)
    # Whether it corrects what its source brought before.
    updates = models.BooleanField(default=False)
    # The work that it waits for is its preview, and not the import itself.
    previewing = models.BooleanField(default=False)
    being_deleted = models.BooleanField(default=False)
    plan = models.JSONField()
    total = models.PositiveIntegerField()
    handled = models.PositiveIntegerField(default=0)
    # What it did or, until it is confirmed, what it would do.
    report = models.JSONField(default=dict)
    # The key of the zip that holds its recordings, until it has finished.
    staged_file = models.CharField(max_length=100, blank=True)
    # Of the upload and its options, so that sending the form twice stages it once.
    digest = models.CharField(max_length=64, blank=True)
    # Someone has withdrawn, and the staged zip has yet to be searched for their voice.
    needs_redaction = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    @property
    def short_id(self) -> str:
        """What commands and the audit log call it."""
        return self.id.hex[:8]

    def takes_waiting(self) -> int:
        """How many of its takes are at the desk."""
        return self.takes.unblocked().filter(needs_review=True).count()

    @property
    def stored_keys(self) -> list[str]:
        """The files in storage that this row names now."""
        return [self.staged_file] if self.staged_file else []
