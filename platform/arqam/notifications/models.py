"""Webhooks, the notices that there have been, and each one's delivery to each receiver."""

import base64
import secrets
import uuid
from urllib.parse import urlsplit

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from arqam.corpus.models import Campaign

LONGEST_ADDRESS_CHARACTERS = 500
SECRET_PREFIX = "whsec_"

_SECRET_BYTES = 24


def _new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(_SECRET_BYTES)).decode()


class Webhook(models.Model):
    address = models.CharField(max_length=LONGEST_ADDRESS_CHARACTERS, unique=True)
    secret = models.CharField(max_length=64, default=_new_secret)

    def __str__(self) -> str:
        """Only its host, since the rest of an address may be a secret."""
        return urlsplit(self.address).netloc


class Kind(models.TextChoices):
    """Receivers test these, so none may change."""

    LIVE_MODEL = "model.live", _("A new live model")
    FAILED_JOB = "job.failed", _("A failed job")
    TARGET_REACHED = "target.reached", _("A reached target")
    LOW_DISK = "disk.low", _("A low disk")
    TEST = "test", _("A test notice")


class Notice(models.Model):
    """Something that happened. Its `facts` leave the instance, so they hold nothing of any speaker."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=16, choices=Kind)
    campaign = models.ForeignKey(Campaign, null=True, on_delete=models.CASCADE, related_name="+")
    facts = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.get_kind_display()


class Cause(models.TextChoices):
    """Why a delivery failed."""

    UNREACHABLE = "unreachable", _("The server could not be reached.")
    TIMED_OUT = "timed_out", _("The server did not answer in time.")
    INSECURE = "insecure", _("No secure connection could be made. Check the server's certificate.")
    LOGIN_REFUSED = "login_refused", _("The mail server refused the user name or the password.")
    REFUSED = "refused", _("The server refused it.")


class Delivery(models.Model):
    """A notice on its way to a webhook, or to a user by mail. With no notice, it is that user's reset link."""

    notice = models.ForeignKey(Notice, null=True, on_delete=models.CASCADE, related_name="deliveries")
    webhook = models.ForeignKey(Webhook, null=True, on_delete=models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    # When to try next. None once it has arrived or been given up.
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    delivered_at = models.DateTimeField(null=True)
    # In the English of the library that met it.
    error = models.CharField(max_length=300, blank=True)
    cause = models.CharField(max_length=16, choices=Cause, blank=True)

    def __str__(self) -> str:
        return f"Delivery {self.pk}"
