"""The jobs of finishing a withdrawal or a deletion, and the row that ties a database to its storage."""

import uuid

from django.db import models

from arqam.corpus.models import Campaign, Import, Take
from arqam.jobs.models import Job, LooseFile
from arqam.training.models import TestSet


class Withdrawal(Job):
    """What is left to do once a speaker's rows are gone. Nothing here says who they were."""

    task_name = "arqam.finish_withdrawal"
    queue = "audio"
    outlasts_faults = True

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="withdrawals")
    # The same as on their tombstone.
    speaker_id = models.UUIDField(unique=True)
    # The keys of the files to delete.
    files = models.JSONField(default=list)
    # Other speakers' takes that hold a recording which the withdrawn one had sent too.
    remaining = models.ManyToManyField(Take, related_name="withdrawals")

    def __str__(self) -> str:
        return f"Withdrawal {self.pk}"

    @property
    def files_deleted(self) -> bool:
        """False while storage still holds some of the voice. Nothing can read it by then."""
        if self.unfinished and Import.objects.filter(needs_redaction=True).exists():
            return False
        if self.unfinished and TestSet.objects.unchecked().exists():
            return False
        waiting = set(LooseFile.objects.values_list("key", flat=True))
        return waiting.isdisjoint(self.files)


class Deletion(Job):
    """The job of deleting a whole campaign, which is hidden meanwhile."""

    task_name = "arqam.finish_deletion"
    queue = "audio"
    outlasts_faults = True

    campaign = models.OneToOneField(Campaign, null=True, on_delete=models.SET_NULL, related_name="+")
    # The campaign's key, if it had unsalted ids. Its releases outlive it, and that key still gives their pseudonyms.
    exposing_key_file = models.CharField(max_length=100, blank=True)

    def __str__(self) -> str:
        return f"Deletion {self.pk}"


class ImportDeletion(Job):
    """The job of deleting an import, and all that it brought."""

    task_name = "arqam.finish_import_deletion"
    queue = "audio"
    outlasts_faults = True

    target = models.OneToOneField(Import, null=True, on_delete=models.SET_NULL, related_name="+")

    def __str__(self) -> str:
        return f"Import deletion {self.pk}"


class Installation(models.Model):
    """The one row that says which database this is. A backup leaves it out, so no copy has the same."""

    id = models.AutoField(primary_key=True)
    # Storage holds it too, once this database is known to be the one that names its files.
    token = models.UUIDField(default=uuid.uuid4)
    # The backup whose files have begun to replace this instance's. Storing its rows clears it.
    restoring = models.TextField(blank=True)

    def __str__(self) -> str:
        return str(self.token)

    @classmethod
    def get(cls) -> "Installation":
        return cls.objects.get_or_create(pk=1)[0]
