"""A backup is a zip: the rows as one SQLite file, the stored files that they name, and a manifest of checksums.

Whatever the instance's database, an old backup therefore opens through the ordinary migrations.
"""

import hashlib
import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management import call_command
from filelock import FileLock
from tqdm import tqdm

from arqam.corpus import files, marks
from arqam.corpus.errors import Refused
from arqam.corpus.models import Import, Take
from arqam.jobs.models import JobStatus
from arqam.operations import rows
from arqam.privacy import ledger
from arqam.releases.models import Release
from arqam.training.models import ModelVersion

FORMAT = 1
MANIFEST, DATABASE, FILES = "arqam-backup.json", "database.sqlite3", "files/"


def stored_keys(alias: str) -> Iterator[str]:
    """Every file that the rows of that database may name."""
    yield marks.KEY_FILE
    for take_id in Take.objects.using(alias).values_list("pk", flat=True).iterator():
        yield from (files.key(take_id, kind) for kind in files.KINDS)
    yield from ModelVersion.objects.using(alias).filter(retired=False).values_list("bundle", flat=True)
    yield from (release.key for release in Release.objects.using(alias) if release.downloadable)
    yield from (job.staged_file for job in Import.objects.using(alias).exclude(status=JobStatus.DONE).only("pk"))


def back_up(file: Path) -> list[str]:
    """The file appears whole or not at all. Returns the recordings and models that were missing from storage."""
    if file.exists() and not (zipfile.is_zipfile(file) and MANIFEST in zipfile.ZipFile(file).namelist()):
        raise Refused(f"{file} exists and is not a backup, so it is not overwritten.")
    marks.ensure_key()
    with (
        FileLock(settings.DATA_DIR / "backup.lock"),
        _work_folder(file) as folder,
        rows.side_database(Path(folder) / DATABASE),
    ):
        call_command("migrate", database=rows.SIDE, verbosity=0, skip_checks=True)
        with rows.one_moment():
            rows.replace_all(source="default", target=rows.SIDE)
        (partial := Path(folder) / "backup").touch(mode=0o600)
        with partial.open("wb") as written:
            with zipfile.ZipFile(written, "w") as archive:
                missing = _fill(archive, Path(folder) / DATABASE)
            written.flush()
            os.fsync(written.fileno())
        partial.replace(file)
    return missing


def _work_folder(file: Path) -> tempfile.TemporaryDirectory[str]:
    """Beside the backup, after clearing what a killed one of this instance left there."""
    prefix = f".arqam-partial-{marks.mark('backup', str(settings.DATA_DIR)).hex()[:8]}-"
    for stale in file.parent.glob(f"{prefix}*"):
        shutil.rmtree(stale)
    return tempfile.TemporaryDirectory(dir=file.parent, prefix=prefix)


def _fill(archive: zipfile.ZipFile, database: Path) -> list[str]:
    with database.open("rb") as opened:
        checksums, absent = {DATABASE: _add(archive, DATABASE, opened, zipfile.ZIP_DEFLATED)}, []
    for key in tqdm(stored_keys(rows.SIDE), unit="file", delay=2):
        try:
            with default_storage.open(key) as stored:
                checksums[FILES + key] = _add(archive, FILES + key, stored, zipfile.ZIP_STORED)
        except FileNotFoundError:
            absent.append(key)
    # Read last: whoever withdrew while the files were copied is in the rows, and must be taken out on restoring.
    withdrawals = ledger.merged([*ledger.on_file(), *ledger.in_database()])
    manifest = {"format": FORMAT, "arqam": metadata.version("arqam"), "sha256": checksums, "withdrawals": withdrawals}
    archive.writestr(MANIFEST, json.dumps(manifest), zipfile.ZIP_DEFLATED)
    return list(filter(_still_needed, absent))


def _still_needed(key: str) -> bool:
    if key.endswith(".original"):
        return Take.objects.filter(pk=Path(key).stem).exists()
    return ModelVersion.objects.filter(bundle=key, retired=False).exists()


def _add(archive: zipfile.ZipFile, name: str, content: IO[bytes], compression: int) -> str:
    entry, digest = zipfile.ZipInfo(name), hashlib.sha256()
    entry.compress_type = compression
    with archive.open(entry, "w", force_zip64=True) as member:
        while chunk := content.read(2**20):
            member.write(chunk)
            digest.update(chunk)
    return digest.hexdigest()
