"""Which tables hold a campaign, worked out from the models' foreign keys."""

from functools import cache
from typing import Any

from django.apps import apps
from django.db.models import Field, Model, QuerySet

from arqam.corpus.models import Campaign
from arqam.storage.databases import SIDE

Table = type[Model]

# The tables that stay behind, under the reason. A model's label stands for its many-to-many tables too.
LEFT = {
    "They are the instance's team, and its access and history": (
        "accounts.ApiKey accounts.AuditEntry accounts.Invitation auth.Group auth.Permission sessions.Session"
    ),
    "They are the instance's own work in progress": (
        "accounts.Allowance accounts.Receipt contenttypes.ContentType corpus.Arrival jobs.LooseFile jobs.Process "
        "privacy.Deletion privacy.Installation"
    ),
    "They are what the instance has announced and measured": (
        "notifications.Delivery notifications.Notice notifications.Webhook operations.RecordingsSize "
        "operations.Sighting"
    ),
    "They index all campaigns together, so they are made again on arrival": (
        "corpus.FingerprintKey corpus.SharedSound corpus.StoredFingerprint corpus.TombstoneKey"
    ),
    "They are a quicker form of other tables, so they are made again on arrival": (
        "columns.Change columns.StoredColumns"
    ),
    "Campaigns share them, so only what this one needs is taken: reviewers' names, and its languages": (
        "accounts.User languages.Language"
    ),
}
# Fields that mean something only where they were written. They arrive with their defaults.
RESET = {
    "corpus.Take.held_by",
    "corpus.Take.held_until",
    "privacy.Withdrawal.files",
    "training.SnapshotSeries.held_until",
    "training.TestSet.checked_withdrawals",
}


def is_left(table: Table) -> bool:
    owner: Any = table._meta.auto_created or table
    return any(owner._meta.label in labels.split() for labels in LEFT.values())


def foreign_keys(table: Table) -> list[Any]:
    return [field for field in table._meta.concrete_fields if field.is_relation]


def is_reset(field: Field) -> bool:
    return str(field) in RESET


@cache
def paths() -> dict[Table, str]:
    """Each table that moves, with the look-up that leads from its rows to their campaign's id. Owners come first."""
    found: dict[Table, str] = {Campaign: "pk"}
    candidates = [table for table in apps.get_models(include_auto_created=True) if not is_left(table)]
    while links := [key for table in candidates if table not in found for key in _links(table, found)]:
        # A key that may be null would lose rows, so it serves only a table that has no other.
        link = min(links, key=lambda key: (key.null, found[key.related_model].count("__")))
        found[link.model] = f"{link.name}__{found[link.related_model]}"
    return found


def _links(table: Table, found: dict[Table, str]) -> list[Any]:
    """The keys by which a row may belong to a campaign. Its first one that cannot be null names its owner."""
    keys = [key for key in foreign_keys(table) if key.related_model is not table and not is_left(key.related_model)]
    owners = [key for key in keys if key.related_model is Campaign] or [key for key in keys if not key.null][:1]
    return [key for key in owners or keys if key.related_model in found]


def rows_of(table: Table, campaign_id: int) -> QuerySet[Any]:
    """A campaign's rows in this instance."""
    return table._base_manager.filter(**{paths()[table]: campaign_id})


def packed(table: Table) -> QuerySet[Any]:
    """The rows in the packed database that is open."""
    return table._base_manager.using(SIDE).all()


def pointing_outside(key: Any) -> QuerySet[Any]:
    """The packed rows whose foreign key names a row that is not packed."""
    inside = packed(key.related_model).filter(pk__isnull=False).values("pk")
    return packed(key.model).filter(**{f"{key.attname}__isnull": False}).exclude(**{f"{key.attname}__in": inside})
