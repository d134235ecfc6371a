"""Checking a backup, and putting it in place of this instance."""

import contextlib
import hashlib
import json
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import DatabaseError, connections
from django.db.migrations.loader import MigrationLoader
from tqdm import tqdm

from arqam.accounts.models import ApiKey, User
from arqam.corpus import marks
from arqam.corpus.errors import Refused
from arqam.corpus.models import Campaign, Consent, Speaker
from arqam.operations import rows
from arqam.operations.backups import DATABASE, FILES, FORMAT, MANIFEST
from arqam.privacy import ledger, withdrawal
from arqam.releases.models import Release
from arqam.training import promotion
from arqam.training.models import ModelVersion

_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError, AttributeError)


def _in_storage(folder: str = "") -> Iterator[str]:
    """With or without a row: the database may have been lost."""
    if not folder:
        yield from (key for top in ("takes", "bundles", "releases", "imports") for key in _in_storage(top))
        return
    with contextlib.suppress(FileNotFoundError):
        folders, names = default_storage.listdir(folder)
        yield from (f"{folder}/{name}" for name in names)
        yield from (key for inner in folders for key in _in_storage(f"{folder}/{inner}"))


def in_use() -> bool:
    made = any(model.objects.exists() for model in (User, ApiKey, Speaker, ModelVersion))
    return made or Consent.objects.count() > 1 or any(_in_storage())


def restore(file: Path, withdrawals: list[ledger.Entry]) -> int:
    """Returns the number of speakers who had withdrawn since the backup, and so were left out."""
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH_DIR) as folder:
        archive, manifest = _checked(file)
        with archive, rows.side_database(Path(archive.extract(DATABASE, folder))):
            _bring_up_to_date()
            _keep_shut_out()
            # From here on the instance changes. The list comes first, so that a restore cut short cannot lose it.
            ledger.add([*ledger.in_database(), *manifest["withdrawals"], *withdrawals])
            keys, before = {name.removeprefix(FILES) for name in manifest["sha256"]} - {DATABASE}, set(_in_storage())
            try:
                for key in tqdm(sorted(keys, key=lambda key: key == marks.KEY_FILE), unit="file", delay=2):
                    with archive.open(FILES + key) as member:
                        default_storage.save(key, File(member))
                rows.replace_all(source=rows.SIDE, target="default")
            except BaseException:
                _delete(keys - before - {marks.KEY_FILE})
                raise
    marks.forget_key()
    _delete(before - keys)
    _forget_absent(keys)
    return withdrawal.apply_ledger()


def _delete(keys: set[str]) -> None:
    """A file with no row is one that no withdrawal would find."""
    for key in keys:
        default_storage.delete(key)


def _keep_shut_out() -> None:
    """Keys and people that have lost their access since the backup do not get it back."""
    for digest, when in ApiKey.objects.exclude(revoked_at=None).values_list("digest", "revoked_at"):
        ApiKey.objects.using(rows.SIDE).filter(digest=digest).update(revoked_at=when)
    removed = list(User.objects.filter(is_active=False).values_list("username", flat=True))
    User.objects.using(rows.SIDE).filter(username__in=removed).update(is_active=False)


def _checked(file: Path) -> tuple[zipfile.ZipFile, dict[str, Any]]:
    try:
        archive = zipfile.ZipFile(file)
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["format"] > FORMAT:
            raise Refused(
                f"The backup has format {manifest['format']}, and this Arqam reads up to {FORMAT}. Upgrade it."
            )
        for name in tqdm({DATABASE, *manifest["sha256"]}, desc="Checking", unit="file", delay=2):
            path = PurePosixPath(name.removeprefix(FILES))
            if name != DATABASE and (not name.startswith(FILES) or path.is_absolute() or ".." in path.parts):
                raise ValueError(f"it names a file outside its folder, {name}")
            with archive.open(name) as member:
                if hashlib.file_digest(member, "sha256").hexdigest() != manifest["sha256"][name]:  # type: ignore[call-overload]
                    raise ValueError(f"{name} does not match its checksum")
    except OSError as error:
        raise Refused(f"{file} cannot be read: {error.strerror}. Nothing was changed.") from error
    except _UNREADABLE as error:
        raise Refused(f"{file} is damaged, or is not a backup: {error}. Nothing was changed.") from error
    return archive, manifest


def _bring_up_to_date() -> None:
    try:
        loader = MigrationLoader(connections[rows.SIDE])
        if set(loader.applied_migrations) - set(loader.disk_migrations):
            raise Refused("The backup was made by a newer Arqam. Upgrade this one first. Nothing was changed.")
        call_command("migrate", database=rows.SIDE, verbosity=0, skip_checks=True)
        connections[rows.SIDE].check_constraints()
    except DatabaseError as error:
        raise Refused(f"The backup's database is damaged: {error}. Nothing was changed.") from error


def _forget_absent(keys: set[str]) -> None:
    """A withdrawal or a pruning may have deleted a bundle or a release while the backup was being made."""
    absent = [version.pk for version in ModelVersion.objects.filter(retired=False) if version.bundle not in keys]
    ModelVersion.objects.filter(pk__in=absent).update(retired=True)
    for campaign in Campaign.objects.exclude(live_bundle=""):
        if campaign.live_bundle not in keys:
            promotion.choose_model(campaign, campaign.model_name)
    Release.objects.filter(pk__in=[one.pk for one in Release.objects.all() if one.key not in keys]).update(sha256="")
