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

_KEY_BYTES = 32


def ensure_key() -> None:
    """Create the key, unless storage has one."""
    if not default_storage.exists(KEY_FILE):
        default_storage.save(KEY_FILE, ContentFile(secrets.token_bytes(_KEY_BYTES)))


@cache
def _key(_place: object) -> bytes:
    """The key's bytes. `_place` is only there to be cached by, so that another folder gets its own key."""
    ensure_key()
    with default_storage.open(KEY_FILE) as file:
        return file.read()


def load_key() -> None:
    """Fetch the key now, so that a withdrawal can go ahead later while storage is away."""
    _key(settings.MEDIA_ROOT)


def forget_key() -> None:
    """Have the next digest read the key again, as it must after a restore."""
    _key.cache_clear()


def keyed_digest(purpose: str, text: str) -> bytes:
    """The 32-byte HMAC of a text. Digests are stored, so a `purpose` that is in use can never be reworded."""
    return hmac.digest(_key(settings.MEDIA_ROOT), f"{purpose} {text}".encode(), "sha256")
