"""Writing one campaign into a file. The instance may be running, and is not changed."""

import json
import os
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import IO
from zipfile import ZipInfo

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.utils.translation import gettext as _

from arqam.accounts import audit
from arqam.accounts.audit import Action
from arqam.accounts.models import User
from arqam.administration.moving import archive, tables
from arqam.corpus.models import Campaign, Tombstone
from arqam.errors import ErrorCode, Refused
from arqam.languages.models import Language
from arqam.privacy import digests, withdrawal
from arqam.privacy.models import Deletion
from arqam.storage import many, scratch
from arqam.storage.databases import SIDE, copy_rows, create_tables, one_moment, side_database
from arqam.storage.spilling import SpilledList
from arqam.storage.zips import LargeZip

# Is told how many files are done, and of how many. It may raise to stop the work.
OnProgress = Callable[[int, int], None]


def exposure_warning(campaign: Campaign) -> str:
    """What the campaign's key would tell its holder about other campaigns. Empty if nothing."""
    same_key = Campaign.objects.filter(moved_key_file=campaign.moved_key_file).exclude(pk=campaign.pk)
    exposed = list(same_key.filter(has_unsalted_ids=True).values_list("slug", flat=True))
    if Deletion.objects.filter(exposing_key_file=campaign.key_file).exists():
        exposed.append(_("one that has been deleted"))
    if not exposed:
        return ""
    return _(
        "Whoever holds this file could guess the name or phone number of a speaker whom Arqam 0.1 imported "
        "into another campaign (%(campaigns)s), and find them in its releases."
    ) % {"campaigns": ", ".join(exposed)}


def pack_to_path(campaign: Campaign, path: Path, on_file: OnProgress, *, trusted: bool = False) -> list[str]:
    """Like `pack`, to a new file, which appears whole or not at all."""
    if path.exists():
        raise Refused(f"{path} exists, and is never overwritten.")
    with scratch.folder_outside(path.parent) as folder:
        partial = folder / "packed"
        partial.touch(mode=0o600)
        with partial.open("wb") as file:
            missing = pack(campaign, file, on_file, trusted=trusted)
            file.flush()
            os.fsync(file.fileno())
        partial.rename(path)
    return missing


def pack(campaign: Campaign, file: IO[bytes], on_file: OnProgress, *, trusted: bool = False) -> list[str]:
    """Write a campaign as it is at one moment. Returns the files that storage has lost, or raises `Refused`.

    A file that would expose other campaigns' speakers is written only for a `trusted` holder.
    """
    if not trusted and (warning := exposure_warning(campaign)):
        remedy = _("If you trust the file's holder, tick the box in the site, or give the command %(option)s.")
        raise Refused(f"{warning} {remedy % {'option': '--trusted'}}")
    withdrawal.apply_ledger()
    with scratch.folder() as folder, LargeZip(file, "w") as packed:
        with side_database(folder / archive.DATABASE):
            _copy_rows(campaign)
            keys = SpilledList(archive.carried_keys())
            withdrawals = tables.packed(Tombstone).count()
        with (folder / archive.DATABASE).open("rb") as database:
            packed.add(ZipInfo(archive.DATABASE), database)
        missing = _add_files(packed, keys, on_file)
        if campaign.tombstones.count() != withdrawals:
            raise Refused(_("A speaker withdrew while the campaign was being packed. Try again."), ErrorCode.CONFLICT)
        if not Campaign.objects.filter(pk=campaign.pk).exists():
            raise Refused(_("The campaign was deleted while it was being packed."), ErrorCode.CONFLICT)
        manifest = {"format": archive.FORMAT, "arqam": metadata.version("arqam"), "slug": campaign.slug}
        packed.writestr(archive.DIGEST_KEY, digests.load_key(campaign.key_file))
        packed.writestr(archive.MANIFEST, json.dumps(manifest | {"missing": missing}))
    audit.record(Action.CAMPAIGN_PACKED, campaign)
    return missing


def _copy_rows(campaign: Campaign) -> None:
    with create_tables():
        with one_moment():
            for table in tables.paths():
                copy_rows(tables.rows_of(table, campaign.pk), SIDE)
            copy_rows(Language.objects.filter(code__in=campaign.languages), SIDE)
            _copy_names_of_reviewers()
        _cut_outside_links()


def _copy_names_of_reviewers() -> None:
    """Only the name: no password, address or role leaves."""
    user_ids: set[int] = set()
    for table in tables.paths():
        for key in tables.foreign_keys(table):
            if key.related_model is User and not tables.is_reset(key):
                user_ids.update(tables.packed(table).order_by().values_list(key.attname, flat=True).distinct())
    for pk, name in User.objects.filter(pk__in=user_ids).values_list("pk", "username"):
        tables.packed(User).create(pk=pk, username=name, password=UNUSABLE_PASSWORD_PREFIX, is_active=False)


def _cut_outside_links() -> None:
    """Clear each key that leads to another campaign, or drop its row if that is nothing without it."""
    for table in tables.paths():
        for key in tables.foreign_keys(table):
            if key.null:
                tables.pointing_outside(key).update(**{key.name: None})
            else:
                tables.pointing_outside(key).delete()


def _add_files(packed: LargeZip, keys: SpilledList[str], on_file: OnProgress) -> list[str]:
    """Returns the keys that were not in storage."""
    missing = []
    for done, (key, stored) in enumerate(many.open_each(keys), start=1):
        if stored is None:
            missing.append(key)
        else:
            with stored:
                packed.add(ZipInfo(archive.FILES + key), stored)
        on_file(done, len(keys))
    return missing
