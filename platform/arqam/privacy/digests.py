"""Keyed digests, which recognise a name or a recording without holding it.

The key is a file in storage: a copy of the database alone cannot test guesses, and every worker and backup has it.
A campaign that has moved here keeps the key of the instance where it began, so a digest names its key's file.
"""

import hmac
import secrets
from functools import cache

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

KEY_FILE = "marks.key"
MOVED_KEYS_FOLDER = "keys"
KEY_BYTES = 32


def ensure_key() -> None:
    """Create the key, unless storage has one."""
    if not default_storage.exists(KEY_FILE):
        default_storage.save(KEY_FILE, ContentFile(secrets.token_bytes(KEY_BYTES)))


@cache
def _key(key_file: str, _place: object) -> bytes:
    """The key's bytes. `_place` is only there to be cached by, so that another folder gets its own key."""
    ensure_key()
    with default_storage.open(key_file) as file:
        return file.read()


def load_key(key_file: str) -> bytes:
    """Fetch a key. It is kept, so that a withdrawal can go ahead later while storage is away."""
    return _key(key_file, settings.MEDIA_ROOT)


def file_of_moved_key(key: bytes) -> str:
    """Where another instance's key is stored. The same name always means the same key."""
    return f"{MOVED_KEYS_FOLDER}/{hmac.digest(key, b'file name', 'sha256').hex()}.key"


def new_salt() -> str:
    return secrets.token_hex(16)


def forget_key() -> None:
    """Have the next digest read the key again, as it must after a restore."""
    _key.cache_clear()


def keyed_digest(purpose: str, text: str, key_file: str = KEY_FILE) -> bytes:
    """The 32-byte HMAC of a text. Digests are stored, so a `purpose` that is in use can never be reworded."""
    return hmac.digest(load_key(key_file), f"{purpose} {text}".encode(), "sha256")
