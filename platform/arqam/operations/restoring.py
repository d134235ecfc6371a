"""Checking a backup, and putting it in place of this instance."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path, PurePosixPath

from django.core.files.storage import default_storage
from django.db import DatabaseError, connections, transaction
from tqdm import tqdm

from arqam.accounts.models import ApiKey, User
from arqam.corpus.models import Campaign, Consent, Speaker
from arqam.corpus.takes import wav_cache
from arqam.errors import Refused
from arqam.jobs import loose_files
from arqam.jobs.batches import batched
from arqam.jobs.models import LooseFile
from arqam.operations import carrying_over, manifest, rows
from arqam.operations.backups import UNREADABLE
from arqam.operations.manifest import DATABASE, FILES
from arqam.privacy import digests, inventory, ledger, sweeping, withdrawal
from arqam.privacy.models import Installation
from arqam.releases.models import Release
from arqam.storage import many, scratch
from arqam.storage.databases import SIDE, migrate_side, side_database
from arqam.storage.spilling import SpilledDict, spilled_set
from arqam.storage.zips import LargeZip
from arqam.training.models import ModelVersion, OutsideRecording
from arqam.training.versions import promotion

_CHUNK_BYTES = 2**20
_KEYS_AT_ONCE = 5000

_Keys = SpilledDict[None]


def in_use() -> bool:
    """Whether the instance holds anything that restoring would replace."""
    if any(model.objects.exists() for model in (User, ApiKey, Speaker, ModelVersion)):
        return True
    if Consent.objects.count() > 1:
        return True
    # Files count even with no row, since the database may have been lost.
    left_by_a_stop = set(LooseFile.objects.values_list("key", flat=True))
    return any(key not in left_by_a_stop for key in inventory.stored_keys())


def restore(file: Path, withdrawals: list[ledger.LedgerEntry]) -> int:
    """Make a backup this instance. Returns the number of speakers who had withdrawn since, and so were left out."""
    with ExitStack() as stack:
        database = stack.enter_context(scratch.folder()) / DATABASE
        with _refusing_damage(file):
            archive = LargeZip(stack.enter_context(file.open("rb")))
            listed = manifest.read(archive)
            _check_files(archive, listed.checksums)
        _extract_database(file, archive, listed.checksums, database)
        stack.enter_context(side_database(database))
        _migrate_backup()
        carrying_over.carry_over()
        # From here on the instance changes. The list comes first, so that a restore cut short cannot lose it.
        ledger.add([*ledger.in_database(), *listed.withdrawals, *withdrawals])
        # An earlier version's backup also holds WAVs of each take, which no row names.
        keys = spilled_set(key for key in inventory.named_keys(SIDE) if FILES + key in listed.checksums)
        before = spilled_set(chain([digests.KEY_FILE], inventory.stored_keys()))
        try:
            _copy_files(file, archive, keys, before)
            left_out = _switch_rows(keys, before)
        finally:
            sweeping.delete_loose_files()
    wav_cache.sweep()
    withdrawal.finish_interrupted()
    return left_out


def _copy_files(file: Path, archive: LargeZip, keys: _Keys, before: _Keys) -> None:
    """Put the backup's files into storage. `before` has the keys that were there already.

    Until the last few, a stop leaves the old instance whole, and what was added is swept away.
    """

    def copy(some: Iterable[str]) -> None:
        for _key in tqdm(many.save_each(some, lambda key: archive.open(FILES + key)), unit="file", delay=2):
            pass

    # Every other key is random, so the same one means the same content.
    clashing = {key for key in keys if (key == digests.KEY_FILE or key.startswith("releases/")) and key in before}
    _expect_loose(key for key in keys if key not in before)
    copy(key for key in keys if key not in clashing)
    Installation.objects.update_or_create(pk=1, defaults={"restoring": str(file.resolve())})
    copy(clashing)
    digests.forget_key()
    default_storage.delete(sweeping.OWNER_FILE)


def _expect_loose(keys: Iterable[str]) -> None:
    for batch in batched(keys, _KEYS_AT_ONCE):
        loose_files.expect(batch)


@transaction.atomic
def _switch_rows(keys: _Keys, before: _Keys) -> int:
    """Replace the rows, and withdraw again everyone on the ledger. Returns how many that was.

    One transaction, so that the backup's rows are never there without the withdrawals made since.
    """
    rows.replace_all(source=SIDE, target="default")
    _expect_loose(key for key in before if key not in keys)
    _forget_absent(keys)
    return withdrawal.apply_ledger()


@contextmanager
def _refusing_damage(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refused(f"{file} cannot be read: {error.strerror}. Nothing was changed.") from error
    except UNREADABLE as error:
        raise Refused(f"{file} is damaged, or is not a backup: {error}. Nothing was changed.") from error


def _check_files(archive: LargeZip, checksums: SpilledDict[str]) -> None:
    for name, checksum in tqdm(checksums.items(), desc="Checking", unit="file", delay=2):
        if name == DATABASE:
            continue
        if not _is_inside_files(name):
            raise ValueError(f"it names a file outside its folder, {name}")
        for _chunk in _checked_chunks(archive, name, checksum):
            pass


def _extract_database(file: Path, archive: LargeZip, checksums: SpilledDict[str], target: Path) -> None:
    def chunks() -> Iterator[bytes]:
        # Only around the reading, since a full disk says nothing of the backup.
        with _refusing_damage(file):
            yield from _checked_chunks(archive, DATABASE, checksums.get(DATABASE))

    with target.open("wb") as database:
        database.writelines(chunks())


def _checked_chunks(archive: LargeZip, name: str, checksum: str | None) -> Iterator[bytes]:
    """A member's content. Raises `ValueError` at the end if that is not what the manifest says."""
    digest = hashlib.sha256()
    with archive.open(name) as member:
        while chunk := member.read(_CHUNK_BYTES):
            digest.update(chunk)
            yield chunk
    if digest.hexdigest() != checksum:
        raise ValueError(f"{name} does not match its checksum")


def _is_inside_files(name: str) -> bool:
    if not name.startswith(FILES):
        return False
    path = PurePosixPath(name.removeprefix(FILES))
    return not path.is_absolute() and ".." not in path.parts


def _migrate_backup() -> None:
    try:
        if not migrate_side():
            raise Refused("The backup was made by a newer Arqam. Upgrade this one first. Nothing was changed.")
        connections[SIDE].check_constraints()
    except DatabaseError as error:
        raise Refused(f"The backup's database is damaged: {error}. Nothing was changed.") from error


def _forget_absent(keys: _Keys) -> None:
    """Stop naming the bundles, releases and outside recordings that the backup lacks.

    A withdrawal or a pruning may have deleted one while the backup was being made.
    """
    absent = [version.pk for version in ModelVersion.objects.filter(retired=False) if version.bundle not in keys]
    ModelVersion.objects.filter(pk__in=absent).update(retired=True)
    for campaign in Campaign.objects.exclude(live_bundle=""):
        if campaign.live_bundle not in keys:
            promotion.choose_model(campaign, campaign.model_name)
    without_zip = [release.pk for release in Release.objects.all() if release.key not in keys]
    Release.objects.filter(pk__in=without_zip).update(sha256="")
    for recording in OutsideRecording.objects.all():
        if recording.key not in keys:
            recording.delete()
