"""Deletes the two WAVs that earlier versions stored beside each original. After a stop it goes on with what is left."""

import logging
from concurrent.futures import ThreadPoolExecutor

from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, migrations

# A bucket takes some milliseconds over each.
_DELETIONS_AT_ONCE = 16

log = logging.getLogger(__name__)


def delete_wavs(apps, schema_editor):
    alias = schema_editor.connection.alias
    # Any other database is a backup's or a packed campaign's, whose files are not in storage.
    if alias != DEFAULT_DB_ALIAS:
        return
    take_ids = apps.get_model("corpus", "Take").objects.using(alias).values_list("pk", flat=True)
    folders = {f"takes/{take_id.hex[:2]}" for take_id in take_ids.iterator()}
    with ThreadPoolExecutor(_DELETIONS_AT_ONCE) as threads:
        for folder in sorted(folders):
            keys = set(default_storage.keys_under(folder))
            _replace_lost_originals(keys, take_ids)
            wavs = [key for key in keys if key.endswith((".levelled.wav", ".denoised.wav"))]
            list(threads.map(default_storage.delete, wavs))


def _replace_lost_originals(keys, take_ids):
    """Where storage has lost an original, its levelled copy is all that is left of the recording."""
    for stem in (key.removesuffix(".levelled.wav") for key in keys if key.endswith(".levelled.wav")):
        original = f"{stem}.original"
        if original not in keys and take_ids.filter(pk=stem.rpartition("/")[2]).exists():
            log.warning("Storage has lost the recording %s, so its levelled copy takes its place.", original)
            with default_storage.open(f"{stem}.levelled.wav") as levelled:
                default_storage.save(original, levelled)


class Migration(migrations.Migration):
    # Storage is never called inside a transaction.
    atomic = False

    dependencies = [("corpus", "0027_imported_paths")]

    operations = [migrations.RunPython(delete_wavs, migrations.RunPython.noop)]
