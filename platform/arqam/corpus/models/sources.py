from django.db import models

from arqam.corpus.models.campaigns import Campaign


class Source(models.Model):
    """Where imported recordings came from. Speakers' names mean something only within their source."""

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="sources")
    key = models.CharField(max_length=64)
    name = models.CharField(max_length=200)
    licence = models.CharField(max_length=200, blank=True)
    credit = models.TextField(blank=True)
    blocked = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "key"], name="one_source_per_key")]

    def __str__(self) -> str:
        return self.name
