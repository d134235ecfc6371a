"""Keyed digests, which recognise a name or a recording without holding it.

The key is a file in storage: a copy of the database alone cannot test guesses, and every worker and backup has it.
"""

import hmac
import secrets
from functools import cache

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

KEY_FILE = "marks.key"


def ensure_key() -> None:
    if not default_storage.exists(KEY_FILE):
        default_storage.save(KEY_FILE, ContentFile(secrets.token_bytes(32)))


@cache
def _key(_place: object) -> bytes:
    ensure_key()
    with default_storage.open(KEY_FILE) as file:
        return file.read()


def load_key() -> None:
    """Fetch the key now, so that a withdrawal can go ahead later while storage is away."""
    _key(settings.MEDIA_ROOT)


def forget_key() -> None:
    _key.cache_clear()


def mark(purpose: str, text: str) -> bytes:
    return hmac.digest(_key(settings.MEDIA_ROOT), f"{purpose} {text}".encode(), "sha256")
