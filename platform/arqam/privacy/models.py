from django.db import models

from arqam.corpus.models import Campaign, Take
from arqam.jobs.models import Job, LooseFile


class Withdrawal(Job):
    """What is left to do once a speaker's rows are gone. Nothing here says who they were."""

    task_name = "arqam.finish_withdrawal"
    queue = "audio"
    outlasts_faults = True

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="withdrawals")
    # The keys of the files to delete.
    files = models.JSONField(default=list)
    # Other speakers' takes that hold a recording which the withdrawn one had sent too.
    remaining = models.ManyToManyField(Take, related_name="withdrawals")

    def __str__(self) -> str:
        return f"Withdrawal {self.pk}"

    @property
    def files_deleted(self) -> bool:
        """False while storage still holds some of the voice. Nothing can read it by then."""
        waiting = set(LooseFile.objects.values_list("key", flat=True))
        return waiting.isdisjoint(self.files)
