"""Reviewers' decisions, and the votes that they hold."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from arqam.corpus.models.takes import Clip, Take


class RejectReason(models.TextChoices):
    WRONG_WORD = "wrong_word", _("Not a word of this campaign")
    NOISE = "noise", _("Too noisy")
    CUT_OFF = "cut_off", _("Cut off")
    UNCLEAR = "unclear", _("Unclear")
    JUNK = "junk", _("Junk or abuse")


class Review(models.Model):
    """One saved decision on a take. `before` and `after` map each clip's id to its reviewable fields."""

    take = models.ForeignKey(Take, on_delete=models.CASCADE, related_name="reviews")
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.PROTECT)
    before = models.JSONField()
    after = models.JSONField()
    revision = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Review {self.pk}"


class VoteQuerySet(models.QuerySet["Vote"]):
    def standing(self) -> "VoteQuerySet":
        """Those that count: neither undone nor set aside."""
        return self.filter(review__undone_at=None, set_aside=False)


class Vote(models.Model):
    """A reviewer's label for a clip. An empty label is a vote to reject."""

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="votes")
    clip = models.ForeignKey(Clip, on_delete=models.CASCADE, related_name="votes")
    label = models.CharField(max_length=100, blank=True)
    reason = models.CharField(max_length=16, blank=True)
    # The clip was sent back to review, so it is to be judged afresh.
    set_aside = models.BooleanField(default=False)

    objects = VoteQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Vote {self.pk}"


class KeptTake(models.Model):
    """An admin's decision to keep a take, though a withdrawn speaker had sent the same recording."""

    take = models.ForeignKey(Take, on_delete=models.CASCADE, related_name="+")
    # The same as on their tombstone.
    withdrawn_id = models.UUIDField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["take", "withdrawn_id"], name="kept_once")]

    def __str__(self) -> str:
        return f"Kept take {self.take_id}"
