"""Deleting every file that no row names, since no withdrawal would find it."""

import logging
import math
import time
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from arqam.corpus.takes import wav_cache
from arqam.jobs import loose_files
from arqam.jobs.batches import batched
from arqam.jobs.models import LooseFile
from arqam.privacy import inventory
from arqam.privacy.models import Installation
from arqam.storage import scratch

OWNER_FILE = "database.id"

_KEYS_AT_ONCE = 900

log = logging.getLogger(__name__)


def sweep_storage() -> None:
    """Delete every stored file that no row names, even those with no `LooseFile` row."""
    if not _owns_storage():
        log.error("Storage holds another database's files, so it is not swept. See “Files with no row” in the docs.")
        return
    for keys in batched(inventory.stored_keys(), _KEYS_AT_ONCE):
        loose_files.expect(set(keys) - inventory.named_among(keys))
    delete_loose_files()


def sweep_scratch() -> None:
    """Remove the work in progress that this machine's stopped processes have left, and cached WAVs that must go."""
    scratch.sweep(settings.SCRATCH_DIR)
    # The first release kept a public corpus here after importing it.
    scratch.sweep(settings.DATA_DIR / "downloads", "arabic-speech-commands.zip")
    scratch.sweep(Path(settings.MEDIA_ROOT), f"{scratch.PREFIX}*")
    wav_cache.sweep()


def delete_loose_files(*, within_seconds: float = math.inf) -> None:
    """Delete the files that were discarded, or whose writer stopped before it stored their row."""
    deadline = time.monotonic() + within_seconds
    loose_files.release_abandoned_holds()
    for key in list(LooseFile.objects.filter(due_at__lte=timezone.now()).values_list("key", flat=True)):
        if time.monotonic() > deadline:
            return
        if (hold := loose_files.hold_if_due(key)) is None:
            continue
        # Asked only now, since nobody can give a file a row while it is held.
        if inventory.named_among([key]):
            hold.keep()
        else:
            hold.delete()


def _owns_storage() -> bool:
    """Whether this database is the one that names the stored files. The first to name most claims them.

    Started on a new or a wrong database, Arqam must not take every recording for a leftover.
    """
    token = str(Installation.get().token)
    if owner := _owner():
        return owner == token
    if not _names_most_originals():
        return False
    default_storage.save(OWNER_FILE, ContentFile(token.encode()))
    return True


def _owner() -> str | None:
    try:
        with default_storage.open(OWNER_FILE) as file:
            return file.read().decode()
    except FileNotFoundError:
        return None


def _names_most_originals() -> bool:
    stored = 0
    named = 0
    originals = (key for key in inventory.stored_keys() if key.endswith(".original"))
    for keys in batched(originals, _KEYS_AT_ONCE):
        stored += len(keys)
        named += len(inventory.named_among(keys))
    return 2 * named >= stored
