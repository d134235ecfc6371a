"""Opening a packed campaign's database, and making sure that it can touch nothing but its own campaign."""

import datetime
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.db import DatabaseError, connections
from django.db.models import Field, JSONField

from arqam.administration.lifecycle.file_format import CampaignSettings
from arqam.administration.moving import archive, tables
from arqam.administration.moving.archive import Archive, Damaged
from arqam.corpus.models import Campaign, Consent, Import, Stage, Tombstone
from arqam.corpus.takes import sound_digests
from arqam.languages.models import Language
from arqam.storage import scratch
from arqam.storage.databases import SIDE, migrate_side, read_rows, side_database
from arqam.training.models import ModelVersion

# SQLite stores anything in any column, so each value's type is checked against the end of its field's kind.
_TYPES: dict[str, Any] = {
    "AutoField": int,
    "BinaryField": bytes,
    "BooleanField": bool,
    "CharField": str,
    "DateField": datetime.date,
    "DateTimeField": datetime.datetime,
    "FloatField": float,
    "IntegerField": int,
    "SlugField": str,
    "TextField": str,
    "UUIDField": uuid.UUID,
}
# The fields that name a stored file, with the form that such a name has.
FILE_FIELDS = {
    (ModelVersion, "bundle"): re.compile(r"bundles/[0-9a-f]{32}/[\w.-]+\.arqam"),
    (Import, "staged_file"): re.compile(r"(imports/[\w-]+\.zip)?"),
}


@contextmanager
def opened(packed: Archive) -> Iterator[Campaign]:
    """The packed rows, migrated and checked, under the alias `SIDE`. Yields their campaign, or raises `Refused`."""
    with scratch.folder() as folder:
        database = folder / archive.DATABASE
        with archive.reading(), packed.zip.open(archive.DATABASE) as member, database.open("wb") as file:
            shutil.copyfileobj(member, file)
        with side_database(database):
            with archive.reading(DatabaseError, ValidationError):
                _check_schema()
                if not migrate_side():
                    raise archive.newer()
                for table in tables.paths():
                    _check_values(table)
                    _check_links(table)
                campaign = _only_campaign()
                _check_file_names(campaign)
                _check_tombstones()
            yield campaign


def _check_schema() -> None:
    """Views and triggers are programs, which might never end."""
    with connections[SIDE].cursor() as cursor:
        cursor.execute("SELECT name FROM sqlite_master WHERE type != 'index' AND sql NOT LIKE 'CREATE TABLE %'")
        if unexpected := cursor.fetchone():
            raise Damaged(unexpected[0])
        (verdict,) = cursor.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise Damaged(verdict)


def _expected_type(field: Any) -> Any:
    if field.is_relation:
        return _expected_type(field.target_field)
    if isinstance(field, JSONField):
        return type(field.get_default()) if field.has_default() else list | dict
    return next((kind for name, kind in _TYPES.items() if field.get_internal_type().endswith(name)), object)


def _check_values(table: tables.Table) -> None:
    fields: list[Field] = list(table._meta.concrete_fields)
    expected = [_expected_type(field) for field in fields]
    for row in read_rows(tables.packed(table)):
        for field, kind, value in zip(fields, expected, row, strict=True):
            is_valid = field.null if value is None else isinstance(value, kind)
            if not is_valid:
                raise Damaged(field)


def _check_links(table: tables.Table) -> None:
    """A key that led outside the file would lead to one of this instance's rows."""
    for key in tables.foreign_keys(table):
        if tables.pointing_outside(key).exists():
            raise Damaged(key)


def _only_campaign() -> Campaign:
    if tables.packed(Campaign).count() != 1 or not tables.packed(Consent).exists():
        raise Damaged(Campaign._meta.label)
    campaign: Campaign = tables.packed(Campaign).get()
    Campaign._meta.get_field("slug").clean(campaign.slug, campaign)
    if campaign.stage not in set(Stage.values) - {Stage.DELETED}:
        raise Damaged(Campaign._meta.get_field("stage"))
    if min(campaign.id_shift, campaign.speaker_shift, campaign.clip_shift) < 0:
        raise Damaged(Campaign._meta.get_field("id_shift"))
    return campaign


def checked_languages(campaign: Campaign) -> list[dict[str, Any]]:
    """Its languages, made safe. All its settings pass a settings file's checks, since shared pages show them."""
    campaign.page_languages = tables.packed(Language)  # type: ignore[attr-defined]
    with archive.reading(DatabaseError):
        settings = CampaignSettings(data=CampaignSettings(campaign).data)
        if not settings.is_valid():
            raise Damaged(", ".join(settings.errors))
    return list(settings.validated_data["page_languages"])


def _check_file_names(campaign: Campaign) -> None:
    for (table, field), form in FILE_FIELDS.items():
        for name in tables.packed(table).values_list(field, flat=True):
            if not form.fullmatch(name):
                raise Damaged(name)
    if campaign.live_bundle and not campaign.versions.filter(bundle=campaign.live_bundle).exists():
        raise Damaged(campaign.live_bundle)


def _check_tombstones() -> None:
    """Every campaign's imports are looked up in these."""
    for keyed_digests in tables.packed(Tombstone).values_list("keyed_digests", flat=True).iterator():
        if not all(isinstance(one, str) and sound_digests.is_well_formed(one) for one in keyed_digests):
            raise Damaged(Tombstone._meta.label)
