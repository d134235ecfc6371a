"""Where imported recordings came from, and on what terms."""

from django.db import models

from arqam.corpus.models.campaigns import Campaign


class Source(models.Model):
    """Where imported recordings came from. Its licence covers each of its takes that has none of its own.

    Takes that the licence cannot be shown to cover are kept in a second row, which `waits_for` this one and never
    has a licence. So whatever reads a take's licence leaves them out.
    """

    # The start of every chat's key. Alone, it is the key of the takes whose chat was not recorded.
    CHATS = "whatsapp"

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="sources")
    key = models.CharField(max_length=64)
    name = models.CharField(max_length=200)
    licence = models.CharField(max_length=200, blank=True)
    credit = models.TextField(blank=True)
    blocked = models.BooleanField(default=False)
    waits_for = models.OneToOneField("self", null=True, on_delete=models.CASCADE, related_name="waiting")
    # Keyed digests of a chat's voice notes, in order, by which a later export of it is known.
    note_digests = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "key"], name="one_source_per_key")]

    def __str__(self) -> str:
        return self.name

    @property
    def speaker_scope(self) -> str:
        """A speaker's name means one person among the sources that share this: all chats, or else this one alone."""
        return self.CHATS if self.key.startswith(self.CHATS) else self.key
