"""Speakers, and the tombstones that are left when they withdraw."""

import hashlib
import uuid
from typing import Any

from django.db import models, transaction
from django.utils.translation import gettext_lazy as _

from arqam.corpus.models.campaigns import Campaign, Consent
from arqam.corpus.models.sources import Source
from arqam.corpus.takes import sound_digests


class Split(models.TextChoices):
    TRAIN = "train", _("Training")
    VALIDATION = "validation", _("Validation")
    TEST = "test", _("Test")


class Gender(models.TextChoices):
    FEMALE = "female", _("Female")
    MALE = "male", _("Male")


class AgeBand(models.TextChoices):
    UNDER_18 = "under-18", _("Under 18")
    FROM_18 = "18-29", _("18 to 29")
    FROM_30 = "30-44", _("30 to 44")
    FROM_45 = "45-59", _("45 to 59")
    FROM_60 = "60-plus", _("60 or over")


def pseudonym_of(public_id: uuid.UUID) -> str:
    """A speaker's name in releases."""
    return "s" + hashlib.sha256(public_id.bytes).hexdigest()[:12]


class SpeakerQuerySet(models.QuerySet["Speaker"]):
    def counted(self) -> "SpeakerQuerySet":
        """The people that every figure counts: named, and with a usable take that is not blocked."""
        return self.filter(self._has_usable_take(), known=True)

    def placed(self) -> "SpeakerQuerySet":
        """The `counted` people, among whom the splits are balanced, and those whose first take is being filed.

        Every new voice asks, so it looks at the takes only of those who have one from a blocked source.
        """
        in_doubt = self._takes().filter(source__in=Source.objects.filter(blocked=True)).values("speaker")
        with_a_split = self.filter(known=True, blocked=False, split__gt="")
        return with_a_split.filter(~models.Q(pk__in=in_doubt) | self._has_usable_take())

    def _has_usable_take(self) -> models.Q:
        return models.Q(models.Exists(self._takes().filter(speaker=models.OuterRef("pk")).usable()))

    def _takes(self) -> Any:
        return self.model.takes.field.model.objects  # type: ignore[attr-defined]


class Speaker(models.Model):
    """One person in one campaign, who either recorded on the site or was named by an import."""

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="speakers")
    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    source = models.ForeignKey(Source, null=True, on_delete=models.PROTECT, related_name="speakers")
    name = models.CharField(max_length=200, blank=True)
    # Where a chat knows its senders by their accounts, the keyed code of the name that it showed for this one.
    chat_name_code = models.CharField(max_length=32, blank=True)
    # False for the stand-in that owns imported clips with no named speaker. It is always in training.
    known = models.BooleanField(default=True)
    # Reads the reference recordings. Not `known`, so in no figure, quota or payment.
    is_reference = models.BooleanField(default=False)
    link_digest = models.CharField(max_length=64, blank=True, db_index=True)
    consent = models.ForeignKey(Consent, null=True, on_delete=models.PROTECT)
    dialect = models.CharField(max_length=100, blank=True)
    gender = models.CharField(max_length=8, choices=Gender, blank=True)
    age_band = models.CharField(max_length=8, choices=AgeBand, blank=True)
    # Empty until their first usable take.
    split = models.CharField(max_length=12, choices=Split, blank=True)
    blocked = models.BooleanField(default=False)
    # A merged speaker's row stays, so that their private link and imported name still lead to them.
    merged_into = models.ForeignKey("self", null=True, on_delete=models.CASCADE, related_name="aliases")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = SpeakerQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "name", "dialect"], name="one_speaker_per_name")]

    def __str__(self) -> str:
        if self.is_reference:
            return str(_("Reference recordings"))
        return self.name or self.public_id.hex[:8]

    @property
    def pseudonym(self) -> str:
        """Their name outside. It does not lead back to `public_id`, and no reader takes it for a number."""
        return pseudonym_of(self.public_id)


class Tombstone(models.Model):
    """All that remains of a withdrawn speaker: nothing here says who they were."""

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="tombstones")
    speaker_id = models.UUIDField(unique=True)
    # Of their recordings, so that no later import brings those back. They cannot be turned into sound.
    keyed_digests = models.JSONField(default=list, db_column="marks")
    withdrawn_on = models.DateField(auto_now_add=True)

    def __str__(self) -> str:
        return str(self.speaker_id)

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Save the tombstone, and rebuild the keys that it is looked up by."""
        with transaction.atomic():
            super().save(*args, **kwargs)
            self.keys.all().delete()
            rows = [TombstoneKey(tombstone=self, key=pseudonym_of(uuid.UUID(str(self.speaker_id))))]
            for keyed_digest in self.keyed_digests:
                for key in sound_digests.keys_of(keyed_digest):
                    rows.append(TombstoneKey(tombstone=self, key=key, keyed_digest=keyed_digest))
            TombstoneKey.objects.bulk_create(rows, batch_size=500)


class TombstoneKey(models.Model):
    """What a tombstone is looked up by: its pseudonym, and the keys of each of its keyed digests."""

    tombstone = models.ForeignKey(Tombstone, on_delete=models.CASCADE, related_name="keys")
    key = models.CharField(max_length=16, db_index=True)
    keyed_digest = models.CharField(max_length=64, blank=True, db_column="mark")

    def __str__(self) -> str:
        return self.key
