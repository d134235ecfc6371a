"""Sending what is due. Each receiver has a thread of its own, so a dead one holds up no other."""

import logging
import smtplib
import ssl
import threading
from datetime import timedelta
from urllib.error import HTTPError, URLError

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from arqam.notifications import mail, outbox, webhooks
from arqam.notifications.models import Cause, Delivery
from recognizer.text.spelling import without_nul

# A webhook's id or a user's, and None in place of the other.
Receiver = tuple[int | None, int | None]

# The wait after each failed attempt. One more attempt follows the last, about 20 hours after the first.
_WAITS = [timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 300, 720)]
_LONGEST_ERROR_CHARACTERS = 300

log = logging.getLogger(__name__)
_threads: dict[Receiver, threading.Thread] = {}


def start_due() -> None:
    """Start sending to each receiver that has something due and is not being sent to. It does not wait."""
    for receiver in set(_due().values_list("webhook", "user")):
        if receiver not in _threads or not _threads[receiver].is_alive():
            _threads[receiver] = threading.Thread(target=_in_thread, args=[receiver], daemon=True)
            _threads[receiver].start()


def _in_thread(receiver: Receiver) -> None:
    try:
        send_due(receiver)
    except Exception:
        log.exception("Notices could not be sent")
    finally:
        connection.close()


def send_due(receiver: Receiver) -> None:
    """Make one attempt at each of a receiver's due deliveries, oldest first."""
    webhook_id, user_id = receiver
    due = _due().filter(webhook=webhook_id, user=user_id).select_related("notice__campaign", "webhook", "user")
    while delivery := due.order_by("pk").first():
        if _claim(delivery):
            _attempt(delivery)


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(due_at__lte=timezone.now())


def _claim(delivery: Delivery) -> bool:
    """Count the attempt and set the next before it is made, so that a stop in the middle loses nothing."""
    made = delivery.attempts
    next_at = timezone.now() + _WAITS[made] if made < len(_WAITS) else None
    return bool(_due().filter(pk=delivery.pk, attempts=made).update(attempts=made + 1, due_at=next_at))


def _attempt(delivery: Delivery) -> None:
    row = Delivery.objects.filter(pk=delivery.pk)
    if not _is_still_wanted(delivery):
        row.delete()
        return
    try:
        if delivery.user:
            mail.send(delivery.user, delivery.notice)
        elif delivery.webhook and delivery.notice:
            webhooks.post(delivery.webhook, delivery.notice)
    except Exception as error:  # Sockets, TLS, HTTP and SMTP each have errors of their own.
        words = without_nul(str(error) or type(error).__name__)[:_LONGEST_ERROR_CHARACTERS]
        row.update(error=words, cause=_cause(error))
    else:
        row.update(delivered_at=timezone.now(), due_at=None, error="", cause="")


def _cause(error: object) -> Cause:
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return Cause.LOGIN_REFUSED
    if isinstance(error, HTTPError | smtplib.SMTPResponseException | smtplib.SMTPRecipientsRefused):
        return Cause.REFUSED
    if isinstance(error, URLError):
        return _cause(error.reason)
    if isinstance(error, ssl.SSLError | smtplib.SMTPNotSupportedError):
        return Cause.INSECURE
    return Cause.TIMED_OUT if isinstance(error, TimeoutError) else Cause.UNREACHABLE


def _is_still_wanted(delivery: Delivery) -> bool:
    """A person may have lost their access, or changed their mind, while it waited."""
    person = delivery.user
    if person is None:
        return True
    if delivery.notice is None:
        return settings.MAIL_IS_ON and person.is_active and bool(person.email)
    return person in outbox.subscribers() and outbox.may_hear_of(person, delivery.notice)
