"""Adding a packed campaign to this instance, which may be running.

The file is checked, ids are set aside, and the files are stored as loose ones. One transaction then stores every row,
so after a stop the campaign is either whole or absent, and the sweep deletes what was written for it.
"""

import itertools
import uuid
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from arqam.accounts.models import User
from arqam.administration.lifecycle import settings_file
from arqam.administration.moving import archive, checking, clashes, renumbering, tables
from arqam.administration.moving.archive import Archive, Damaged
from arqam.administration.moving.packing import OnProgress
from arqam.administration.moving.renumbering import Renumbering, Shifts
from arqam.corpus.models import Campaign, Clip, Speaker, Take, Tombstone
from arqam.corpus.takes import copies, files
from arqam.jobs import loose_files
from arqam.jobs.batches import batched
from arqam.jobs.models import JobStatus
from arqam.privacy import digests, inventory, ledger, withdrawal
from arqam.privacy.models import Withdrawal
from arqam.releases.models import Release
from arqam.storage import many
from arqam.storage.spilling import SpilledList
from recognizer.errors import UnusableAudio

_IDS_AT_ONCE = 900
_LONGEST_NAME_CHARACTERS = 80


@dataclass(frozen=True)
class Unpacked:
    """A campaign that has arrived, with what its admin should know."""

    campaign: Campaign
    # Speakers who were left out, because this instance knows that they have withdrawn.
    withdrawn: int
    # Files that the other instance's storage had lost.
    missing: int
    # Takes with a recording that someone who withdrew here had sent too.
    copies_of_withdrawn: int

    @property
    def notes(self) -> list[str]:
        sentences = {
            _("Speakers left out because they have withdrawn since: %(count)d."): self.withdrawn,
            _("Files that the other instance had lost: %(count)d."): self.missing,
            _(
                "Takes with a recording that a speaker who withdrew here had sent too: %(count)d. "
                "They are listed with the speakers of the campaign that was withdrawn from."
            ): self.copies_of_withdrawn,
        }
        return [sentence % {"count": count} for sentence, count in sentences.items() if count]


def unpack(file: IO[bytes], slug: str, *, on_file: OnProgress, on_stored: Callable[[Unpacked], None]) -> Unpacked:
    """Add the campaign in a file, under `slug` or else its own short name. Raises `Refused`.

    `on_stored` runs inside the transaction, which it may undo by raising. Fingerprints are left to `ensure_indexed`.
    """
    source = Archive(file)
    moved_key_file = _moved_key_file(source)
    with checking.opened(source) as packed:
        slug = slug or packed.slug
        languages = checking.checked_languages(packed)
        clashes.require_room(packed, slug, moved_key_file)
        clashes.require_free_values()
        shifts = renumbering.reserve()
        renamed = _renamed(shifts)
        keys = _new_keys(source, renamed)
        with loose_files.writing_many([*keys, *filter(None, [moved_key_file])]) as keep_files:
            if moved_key_file:
                default_storage.save(moved_key_file, ContentFile(source.digest_key))
            _store_files(source, keys, renamed, on_file)
            withdrawn_copies = _copies_of_withdrawn(source, lambda: on_file(len(keys), len(keys)))
            # Whatever gives way to the new rows is then still on the list.
            ledger.add(ledger.in_database())
            with transaction.atomic():
                keep_files()
                clashes.require_room(packed, slug, moved_key_file)
                _list_copies(withdrawn_copies)
                _make_way(slug)
                with archive.reading(IntegrityError, DataError, OverflowError):
                    campaign = _store_rows(packed, slug, moved_key_file, shifts)
                for language in languages:
                    settings_file.add_language(language)
                copied = {take_id for take_ids in withdrawn_copies.values() for take_id in take_ids}
                withdrawn = _apply_withdrawals(campaign)
                remaining = len(copied.intersection(campaign.takes.values_list("pk", flat=True))) if copied else 0
                unpacked = Unpacked(campaign, withdrawn, len(source.missing), remaining)
                on_stored(unpacked)
    return unpacked


def _moved_key_file(source: Archive) -> str:
    """Where its key is to be stored, or empty if that is this instance's own."""
    is_own = source.digest_key == digests.load_key(digests.KEY_FILE)
    return "" if is_own else digests.file_of_moved_key(source.digest_key)


def _new_keys(source: Archive, renamed: dict[str, str]) -> SpilledList[str]:
    """The keys here of the files to store. Whatever else the zip holds is never read."""
    keys = SpilledList[str]()
    for key in archive.carried_keys():
        if key in source.missing:
            continue
        if archive.FILES + key not in source.zip.entries:
            raise Damaged(f"no {key}")
        keys.append(renamed.get(key, key))
    for batch in batched(keys, _IDS_AT_ONCE):
        if named := inventory.named_among(batch):
            raise Damaged(min(named))
    return keys


def _renamed(shifts: Shifts) -> dict[str, str]:
    """A release's key here, by its packed one. It is named after its id."""
    return {release.key: Release(pk=release.pk + shifts[Release]).key for release in tables.packed(Release)}


def _store_files(source: Archive, keys: SpilledList[str], renamed: dict[str, str], on_file: OnProgress) -> None:
    packed_key_of = {new_key: key for key, new_key in renamed.items()}
    stored = many.save_each(keys, lambda key: source.zip.open(archive.FILES + packed_key_of.get(key, key)))
    for done in range(1, len(keys) + 1):
        with archive.reading():
            next(stored)
        on_file(done, len(keys))


def _copies_of_withdrawn(source: Archive, on_take: Callable[[], None]) -> dict[int, set[uuid.UUID]]:
    """The arriving takes that each tombstone here knows. Their files must have been stored."""
    known_by: dict[int, set[uuid.UUID]] = defaultdict(set)
    if not Tombstone.objects.exists():
        return known_by
    for take_id in tables.packed(Take).filter(status=JobStatus.DONE).values_list("pk", flat=True).iterator():
        on_take()
        if files.key(take_id) in source.missing:
            continue
        # It travels all the same, as it was.
        with suppress(UnusableAudio):
            for tombstone_id in copies.withdrawn_by(copies.identify(files.original_audio(take_id))):
                known_by[tombstone_id].add(take_id)
    return known_by


def _list_copies(known_by: dict[int, set[uuid.UUID]]) -> None:
    """Have admins shown the arriving copies of a withdrawn recording, as if they had been here at the withdrawal."""
    finished = {"status": JobStatus.DONE, "finished_at": timezone.now()}
    for tombstone in Tombstone.objects.filter(pk__in=known_by):
        defaults = {"campaign_id": tombstone.campaign_id, **finished}
        job, _is_new = Withdrawal.objects.get_or_create(speaker_id=tombstone.speaker_id, defaults=defaults)
        job.remaining.add(*known_by[tombstone.pk])  # type: ignore[arg-type]


def _make_way(slug: str) -> None:
    """Delete the unused campaign of this name, and what is here of the arriving speakers. The ledger has that too."""
    if unused := clashes.replaceable(slug):
        unused.delete()
    public_ids = itertools.chain(
        tables.packed(Speaker).values_list("public_id", flat=True).iterator(),
        *(tables.packed(table).values_list("speaker_id", flat=True) for table in clashes.GIVE_WAY),
    )
    for batch in batched(public_ids, _IDS_AT_ONCE):
        for table in clashes.GIVE_WAY:
            table.objects.filter(speaker_id__in=batch).delete()


def _apply_withdrawals(campaign: Campaign) -> int:
    """Withdraw the arriving speakers who are on the ledger, and return how many. Their tombstones get all it knows."""
    count = withdrawal.apply_ledger()
    withdrawn = set(map(str, campaign.tombstones.values_list("speaker_id", flat=True)))
    for entry in ledger.on_file():
        if entry.get("speaker") in withdrawn:
            copies.store_tombstone(campaign, entry["speaker"], entry[ledger.DIGESTS_KEY])
    return count


def _store_rows(packed: Campaign, slug: str, moved_key_file: str, shifts: Shifts) -> Campaign:
    names = tables.packed(User).values_list("pk", "username")
    numbers = Renumbering(shifts, {pk: _add_former_reviewer(str(name), slug).pk for pk, name in names})
    replaced: dict[tables.Table, dict[str, Any]] = {
        Campaign: {
            "slug": slug,
            "moved_key_file": moved_key_file,
            "id_shift": packed.id_shift + shifts[Campaign],
            "speaker_shift": packed.speaker_shift + shifts[Speaker],
            "clip_shift": packed.clip_shift + shifts[Clip],
        },
    }
    for table in tables.paths():
        numbers.store(table, **replaced.get(table, {}))
    campaign = Campaign.objects.get(slug=slug)
    for tombstone in campaign.tombstones.iterator():
        # This makes the rows that it is looked up by.
        tombstone.save()
    return campaign


def _add_former_reviewer(name: str, slug: str) -> User:
    """A user who only signs a reviewer's decisions, and has no access. Someone here of the same name is another."""
    name = name.removesuffix(f" ({slug})")[:_LONGEST_NAME_CHARACTERS]
    # No person's name has a space, so none of these can be wanted later.
    numbered = (f"{name} ({slug} {number})" for number in itertools.count(2))
    choices = itertools.chain([f"{name} ({slug})"], numbered)
    free = next(choice for choice in choices if not User.objects.filter(username=choice).exists())
    return User.objects.create_user(free, is_active=False, limited=True)
