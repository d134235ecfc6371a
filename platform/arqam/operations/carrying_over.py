"""Bringing into a backup's rows what a restore must not undo: later audit entries, lost access, and payments."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from arqam.accounts.models import ApiKey, AuditEntry, User
from arqam.corpus.models import Campaign, Participant, Speaker
from arqam.storage.databases import SIDE, insert_rows

# What tells one entry from another. Its number does not, since both databases may have gone on counting.
_IDENTITY = ("created_at", "origin", "action", "campaign_slug", "subject")
_ACCESS_FIELDS = ("role", "limited", "password", "email", "reset_epoch")


@dataclass(frozen=True)
class _Counterparts:
    """For each row's id here, the id of the same row in the backup."""

    people: dict[int, int]
    keys: dict[int, int]
    campaigns: dict[int, int]
    speakers: dict[int, int]


def carry_over() -> None:
    """Change the backup that is open under the alias `SIDE`."""
    same = _Counterparts(
        people=_same_rows(User, "username"),
        keys=_same_rows(ApiKey, "digest"),
        campaigns=_same_rows(Campaign, "slug"),
        speakers=_same_rows(Speaker, "public_id"),
    )
    with transaction.atomic(SIDE):
        _later_entries(same)
        _revoked_keys(same)
        _access(same)
        _payments(same)


def _same_rows(model: Any, field: str) -> dict[int, int]:
    in_backup = dict(model.objects.using(SIDE).values_list(field, "pk"))
    return {pk: in_backup[value] for pk, value in model.objects.values_list("pk", field) if value in in_backup}


def _later_entries(same: _Counterparts) -> None:
    """Add the entries that only this instance has.

    A person or a key that they name, and that the backup lacks, comes along with no access.
    """
    known = set(AuditEntry.objects.using(SIDE).values_list(*_IDENTITY))
    entries = AuditEntry.objects.order_by("pk").iterator()
    later = [entry for entry in entries if tuple(getattr(entry, name) for name in _IDENTITY) not in known]
    for person in User.objects.filter(pk__in={entry.user_id for entry in later} - same.people.keys()):
        shut_out = {"username": person.username, "date_joined": person.date_joined, "is_active": False}
        same.people[person.pk] = User.objects.using(SIDE).create(**shut_out).pk
    for key in ApiKey.objects.filter(pk__in={entry.key_id for entry in later} - same.keys.keys()):
        kept = {name: getattr(key, name) for name in ("digest", "name", "hint", "scopes")}
        same.keys[key.pk] = ApiKey.objects.using(SIDE).create(**kept, revoked_at=timezone.now()).pk
    ids = {
        "user_id": same.people,
        "key_id": same.keys,
        "campaign_id": same.campaigns,
        "speaker_id": same.speakers,
        "other_speaker_id": same.speakers,
    }
    last = AuditEntry.objects.using(SIDE).aggregate(last=Max("pk"))["last"] or 0
    for number, entry in enumerate(later, start=last + 1):
        entry.pk = number
        for column, in_backup in ids.items():
            setattr(entry, column, in_backup.get(getattr(entry, column)))
    columns = [field.attname for field in AuditEntry._meta.concrete_fields]
    insert_rows(AuditEntry, ([getattr(entry, column) for column in columns] for entry in later), SIDE)


def _revoked_keys(same: _Counterparts) -> None:
    for key in ApiKey.objects.filter(pk__in=same.keys).exclude(revoked_at=None):
        ApiKey.objects.using(SIDE).filter(pk=same.keys[key.pk]).update(revoked_at=key.revoked_at)


def _access(same: _Counterparts) -> None:
    """Shut out whoever has been removed, and give each person the role, limit and password that they have now."""
    for person in User.objects.filter(pk__in=same.people):
        earlier = User.objects.using(SIDE).get(pk=same.people[person.pk])
        earlier.is_active &= person.is_active
        # On a new instance, someone else may have been given the name.
        if earlier.date_joined == person.date_joined:
            for name in _ACCESS_FIELDS:
                setattr(earlier, name, getattr(person, name))
            allowed = person.campaigns.values_list("pk", flat=True)
            earlier.campaigns.set([same.campaigns[pk] for pk in allowed if pk in same.campaigns])
        earlier.save()


def _payments(same: _Counterparts) -> None:
    """Mark the participants who have been paid since, so that nobody is paid twice."""
    for speaker_id, when in Participant.objects.exclude(paid_at=None).values_list("speaker", "paid_at"):
        if speaker_id in same.speakers:
            Participant.objects.using(SIDE).filter(speaker=same.speakers[speaker_id]).update(paid_at=when)
