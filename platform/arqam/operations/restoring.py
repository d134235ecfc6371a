"""Checking a backup, and putting it in place of this instance."""

import hashlib
import json
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import DatabaseError, connections, transaction
from django.db.migrations.loader import MigrationLoader
from tqdm import tqdm

from arqam.accounts.models import ApiKey, User
from arqam.corpus.models import Campaign, Consent, Participant, Speaker
from arqam.corpus.takes import wav_cache
from arqam.errors import Refused
from arqam.jobs import loose_files
from arqam.jobs.models import LooseFile
from arqam.operations import later_entries, rows
from arqam.operations.backups import DATABASE, FILES, FORMAT, MANIFEST, UNREADABLE
from arqam.privacy import digests, inventory, ledger, sweeping, withdrawal
from arqam.privacy.models import Installation
from arqam.releases.models import Release
from arqam.storage import scratch
from arqam.storage.databases import SIDE, side_database
from arqam.training.models import ModelVersion, OutsideRecording
from arqam.training.versions import promotion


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
    archive, manifest = _checked(file)
    with archive, scratch.folder() as folder, side_database(Path(archive.extract(DATABASE, folder))):
        _migrate_backup()
        later_entries.carry_over()
        _carry_over_revocations()
        _carry_over_roles()
        _carry_over_payments()
        # From here on the instance changes. The list comes first, so that a restore cut short cannot lose it.
        ledger.add([*ledger.in_database(), *manifest["withdrawals"], *withdrawals])
        # An earlier version's backup also holds WAVs of each take, which no row names.
        keys = {key for key in inventory.named_keys(SIDE) if FILES + key in manifest["sha256"]}
        before = {digests.KEY_FILE, *inventory.stored_keys()}
        try:
            _copy_files(file, archive, keys, before)
            left_out = _switch_rows(keys, before)
        finally:
            sweeping.delete_loose_files()
    wav_cache.sweep()
    withdrawal.finish_interrupted()
    return left_out


def _copy_files(file: Path, archive: zipfile.ZipFile, keys: set[str], before: set[str]) -> None:
    """Put the backup's files into storage. `before` has the keys that were there already.

    Until the last few, a stop leaves the old instance whole, and what was added is swept away.
    """
    # Every other key is random, so the same one means the same content.
    clashing = {key for key in keys & before if key == digests.KEY_FILE or key.startswith("releases/")}
    loose_files.expect(keys - before)
    for key in tqdm(sorted(keys - clashing), unit="file", delay=2):
        _copy_file(archive, key)
    Installation.objects.update_or_create(pk=1, defaults={"restoring": str(file.resolve())})
    for key in clashing:
        _copy_file(archive, key)
    digests.forget_key()
    default_storage.delete(sweeping.OWNER_FILE)


def _copy_file(archive: zipfile.ZipFile, key: str) -> None:
    with archive.open(FILES + key) as member:
        default_storage.save(key, File(member))


@transaction.atomic
def _switch_rows(keys: set[str], before: set[str]) -> int:
    """Replace the rows, and withdraw again everyone on the ledger. Returns how many that was.

    One transaction, so that the backup's rows are never there without the withdrawals made since.
    """
    rows.replace_all(source=SIDE, target="default")
    loose_files.expect(before - keys)
    _forget_absent(keys)
    return withdrawal.apply_ledger()


def _carry_over_revocations() -> None:
    """Revoke, in the backup's rows, the keys and people that have lost their access since."""
    for digest, when in ApiKey.objects.exclude(revoked_at=None).values_list("digest", "revoked_at"):
        ApiKey.objects.using(SIDE).filter(digest=digest).update(revoked_at=when)
    removed = list(User.objects.filter(is_active=False).values_list("username", flat=True))
    User.objects.using(SIDE).filter(username__in=removed).update(is_active=False)


def _carry_over_roles() -> None:
    """Give each person in the backup's rows the role, limit and password that they have now."""
    for person in User.objects.all():
        same = User.objects.using(SIDE).filter(username=person.username, date_joined=person.date_joined)
        fields = ("role", "limited", "password", "email", "reset_epoch")
        same.update(**{name: getattr(person, name) for name in fields})
        slugs = list(person.campaigns.values_list("slug", flat=True))
        for earlier in same:
            earlier.campaigns.set(Campaign.objects.using(SIDE).filter(slug__in=slugs))


def _carry_over_payments() -> None:
    """Mark, in the backup's rows, the participants who have been paid since, so that nobody is paid twice."""
    paid = Participant.objects.exclude(paid_at=None).exclude(speaker=None)
    for public_id, when in paid.values_list("speaker__public_id", "paid_at"):
        Participant.objects.using(SIDE).filter(speaker__public_id=public_id).update(paid_at=when)


def _checked(file: Path) -> tuple[zipfile.ZipFile, dict[str, Any]]:
    """Open a backup, and check every file in it. Returns it with its manifest, or raises `Refused`."""
    try:
        archive = zipfile.ZipFile(file)
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["format"] > FORMAT:
            raise Refused(
                f"The backup has format {manifest['format']}, and this Arqam reads up to {FORMAT}. Upgrade it."
            )
        for name in tqdm({DATABASE, *manifest["sha256"]}, desc="Checking", unit="file", delay=2):
            if name != DATABASE and not _is_inside_files(name):
                raise ValueError(f"it names a file outside its folder, {name}")
            with archive.open(name) as member:
                if hashlib.file_digest(member, "sha256").hexdigest() != manifest["sha256"][name]:  # type: ignore[call-overload]
                    raise ValueError(f"{name} does not match its checksum")
    except OSError as error:
        raise Refused(f"{file} cannot be read: {error.strerror}. Nothing was changed.") from error
    except UNREADABLE as error:
        raise Refused(f"{file} is damaged, or is not a backup: {error}. Nothing was changed.") from error
    return archive, manifest


def _is_inside_files(name: str) -> bool:
    if not name.startswith(FILES):
        return False
    path = PurePosixPath(name.removeprefix(FILES))
    return not path.is_absolute() and ".." not in path.parts


def _migrate_backup() -> None:
    try:
        loader = MigrationLoader(connections[SIDE])
        if set(loader.applied_migrations) - set(loader.disk_migrations):
            raise Refused("The backup was made by a newer Arqam. Upgrade this one first. Nothing was changed.")
        call_command("migrate", database=SIDE, verbosity=0, skip_checks=True)
        connections[SIDE].check_constraints()
    except DatabaseError as error:
        raise Refused(f"The backup's database is damaged: {error}. Nothing was changed.") from error


def _forget_absent(keys: set[str]) -> None:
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
