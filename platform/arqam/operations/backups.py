"""A backup is a zip: the rows as one SQLite file, the stored files that they name, and a manifest of checksums.

Whatever the instance's database, an old backup therefore opens through the ordinary migrations.
"""

import hashlib
import os
import sqlite3
import uuid
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files.storage import default_storage
from filelock import FileLock
from tqdm import tqdm

from arqam.corpus.models import Speaker, Tombstone
from arqam.errors import Refused
from arqam.operations import manifest, rows
from arqam.operations.manifest import DATABASE, FILES
from arqam.privacy import digests, inventory
from arqam.storage import many, scratch
from arqam.storage.databases import SIDE, create_tables, one_moment, side_database
from arqam.storage.spilling import SpilledDict, SpilledList
from arqam.storage.zips import LargeZip

# Most of the database is features, which a higher level shrinks no further, in twice the time.
_DEFLATE_LEVEL = 1
_CHUNK_BYTES = 2**16
# What reading a damaged zip, or the wrong kind of one, can raise.
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError, AttributeError)


def back_up(file: Path) -> list[str]:
    """Write the instance to a file, whole or not at all. Returns the recordings and models that storage has lost.

    Raises `Refused` in place of replacing a backup that holds something which the new one would not.
    """
    digests.ensure_key()
    with FileLock(settings.DATA_DIR / "backup.lock"), scratch.folder_outside(file.parent) as folder:
        earlier_files = _check_earlier(file, folder) if file.exists() else ()
        partial = folder / "backup"
        missing = _write(partial, folder / DATABASE)
        if lost := [key for key in missing if FILES + key in earlier_files]:
            raise _not_replaced(file, f"holds {len(lost)} files that storage has lost since, such as {lost[0]}")
        partial.replace(file)
    return missing


def _not_replaced(file: Path, reason: str) -> Refused:
    return Refused(f"{file} {reason}, so it is not overwritten. Restore from it, or back up under another name.")


def _check_earlier(file: Path, work: Path) -> SpilledDict[str]:
    """The files in the backup that is about to be replaced, which must be an earlier one of this instance."""
    try:
        with file.open("rb") as opened, LargeZip(opened) as archive:
            checksums = manifest.read(archive).checksums
            speakers = _speakers_in(Path(archive.extract(DATABASE, work / "earlier")))
    except (*UNREADABLE, IsADirectoryError, sqlite3.Error) as error:
        raise Refused(f"{file} exists and is not a backup, so it is not overwritten.") from error
    with default_storage.open(digests.KEY_FILE) as key:
        if checksums.get(FILES + digests.KEY_FILE) != hashlib.sha256(key.read()).hexdigest():
            raise _not_replaced(file, "is another instance's backup, or else this one's data folder or bucket is gone")
    # Read in this order, so that someone who withdraws meanwhile is in one or the other.
    speakers -= set(Speaker.objects.values_list("public_id", flat=True))
    speakers -= set(Tombstone.objects.values_list("speaker_id", flat=True))
    if speakers:
        raise _not_replaced(file, f"holds {len(speakers)} speakers who are not in this database and never withdrew")
    return checksums


def _speakers_in(database: Path) -> set[uuid.UUID]:
    with closing(sqlite3.connect(database)) as earlier:
        speakers = {uuid.UUID(row[0]) for row in earlier.execute("SELECT public_id FROM corpus_speaker")}
    database.unlink()
    return speakers


def _write(file: Path, database: Path) -> list[str]:
    """Write the zip, by way of the SQLite file `database`. Returns the keys that storage has lost."""
    with side_database(database):
        with create_tables(), one_moment():
            rows.replace_all(source="default", target=SIDE)
        file.touch(mode=0o600)
        with file.open("wb") as written:
            with LargeZip(written, "w") as archive:
                absent = _fill(archive, database)
            written.flush()
            os.fsync(written.fileno())
    # What no row names any longer was deleted on purpose.
    return [key for key in absent if inventory.named_among([key])]


def _fill(archive: LargeZip, database: Path) -> list[str]:
    """Add the database, the files that it names, and the manifest. Returns the keys that were not in storage."""
    archive.compression = zipfile.ZIP_DEFLATED
    archive.compresslevel = _DEFLATE_LEVEL
    with database.open("rb") as opened:
        of_database = _add(archive, DATABASE, opened)
    archive.compression = zipfile.ZIP_STORED
    absent = []
    checksums = SpilledList[tuple[str, str]]()
    for key, stored in tqdm(many.open_each(inventory.named_keys(SIDE)), unit="file", delay=2):
        if stored is None:
            absent.append(key)
            continue
        with stored:
            checksums.append((FILES + key, _add(archive, FILES + key, stored)))
    # Last: whoever withdrew while the files were copied is in the rows, and must be taken out on restoring.
    manifest.write(archive, checksums, of_database)
    return absent


def _add(archive: LargeZip, name: str, content: IO[bytes]) -> str:
    """Copy a file into the zip, and return its checksum."""
    digest = hashlib.sha256()
    with archive.open(name, "w", force_zip64=True) as member:
        while chunk := content.read(_CHUNK_BYTES):
            member.write(chunk)
            digest.update(chunk)
    return digest.hexdigest()
