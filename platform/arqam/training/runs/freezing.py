"""Storing a snapshot as its differences from the one before it, in transactions so short that nobody waits for them.

The clips are read at one moment, under no lock. An unfinished `Snapshot` row is stored before any of their rows, so a
withdrawal taints it like any other. What a stop leaves is in no finished snapshot, and the next one builds on it.
"""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, Clip
from arqam.jobs import leases
from arqam.jobs.batches import batched
from arqam.storage.databases import insert_rows, one_moment
from arqam.storage.spilling import SpilledList
from arqam.training.models import Selection, Snapshot, SnapshotClip, SnapshotSeries

# A clip's id where its campaign began. Digests use it, so that they outlast a move to another instance.
FIRST_CLIP_ID = F("pk") - F("campaign__clip_shift")

_COLUMNS = ("clip_id", "label", "start", "end", "split")
_CLIPS_AT_ONCE = 500
_POLL_SECONDS = 0.2

# Gives the clips to freeze, in the order of their ids.
Choose = Callable[[Campaign], QuerySet[Clip]]
# A clip's values for `_COLUMNS`.
_Frozen = tuple[int, str, float, float, str]


class _Outdated(Exception):
    """The clips that were read can no longer be stored, so they must be read again."""


def digest_of(clips: QuerySet[Clip]) -> str:
    """A digest of all that a snapshot keeps of these clips. It reads every one."""
    digest = hashlib.sha256()
    for row in _digested_rows(clips):
        digest.update(repr(row).encode())
    return digest.hexdigest()


def _digested_rows(clips: QuerySet[Clip]) -> Iterator[tuple[Any, ...]]:
    speaker = F("take__speaker_id") - F("campaign__speaker_shift")
    rows = clips.values_list(FIRST_CLIP_ID, "take_id", "label", "start", "end", "take__speaker__split", speaker)
    return rows.iterator()


def freeze(campaign_id: int, selection: Selection, choose: Choose) -> Snapshot:
    """The snapshot of the clips that `choose` gives now. An equal one is reused. Hold no lock."""
    while True:
        with suppress(_Outdated):
            with one_moment():
                campaign = Campaign.with_deleted.get(pk=campaign_id)
                respellings = campaign.respellings.count()
                clips, digest = _read(choose(campaign), campaign.clip_shift)
            if equal := campaign.snapshots.filter(digest=digest, tainted=False).first():
                return equal
            snapshot = _begin(campaign, selection, respellings)
            try:
                _store_differences(snapshot, clips)
                return _finish(snapshot, digest)
            finally:
                _held_series(snapshot).update(held_until=None)


def _read(clips: QuerySet[Clip], clip_shift: int) -> tuple[SpilledList[_Frozen], str]:
    """What a snapshot keeps of the clips, and their digest."""
    frozen = SpilledList[_Frozen]()
    digest = hashlib.sha256()
    for row in _digested_rows(clips):
        digest.update(repr(row).encode())
        first_id, _take, label, start, end, split, _speaker = row
        frozen.append((first_id + clip_shift, label, start, end, split))
    return frozen, digest.hexdigest()


def _begin(campaign: Campaign, selection: Selection, respellings: int) -> Snapshot:
    """Hold the series, and store its next snapshot with no digest. Whoever finds it held waits, and starts again."""
    held = campaign.snapshot_series.filter(selection=selection)
    # Inside a transaction, waiting would hold up the very process that it waits for.
    may_wait = not connection.in_atomic_block
    with transaction.atomic():
        campaigns.lock(campaign.pk)
        # Its labels are read as they were spelled when its row was made.
        is_respelled = campaign.respellings.count() != respellings
        if not is_respelled and not (may_wait and held.filter(held_until__gt=timezone.now()).exists()):
            series, _is_new = campaign.snapshot_series.get_or_create(selection=selection)
            series.snapshots.filter(digest="").delete()
            series.latest += 1
            series.held_until = leases.lease_end()
            series.save()
            return campaign.snapshots.create(series=series, number=series.latest)
    while may_wait and held.filter(held_until__gt=timezone.now()).exists():
        time.sleep(_POLL_SECONDS)
    raise _Outdated


def _held_series(snapshot: Snapshot) -> QuerySet[SnapshotSeries]:
    """Its series, unless a later snapshot has been begun."""
    return SnapshotSeries.objects.filter(pk=snapshot.series_id, latest=snapshot.number)


def _store_differences(snapshot: Snapshot, clips: Iterable[_Frozen]) -> None:
    """Walk the clips beside the series' current rows, both in the order of their ids."""
    current = SnapshotClip.objects.filter(series=snapshot.series_id, until=None)
    done_up_to = 0
    for batch in batched(clips, _CLIPS_AT_ONCE):
        last_id = batch[-1][0]
        beside = current.filter(clip_id__gt=done_up_to, clip_id__lte=last_id)
        stored = {row[1:]: row[0] for row in beside.values_list("pk", *_COLUMNS)}
        added = [clip for clip in batch if stored.pop(clip, None) is None]
        _end_rows(snapshot, stored.values())
        if added:
            _add_rows(snapshot, added)
        done_up_to = last_id
    _end_rows(snapshot, list(current.filter(clip_id__gt=done_up_to).values_list("pk", flat=True)))


def _end_rows(snapshot: Snapshot, row_ids: Iterable[int]) -> None:
    for batch in batched(row_ids, _CLIPS_AT_ONCE):
        with _turn(snapshot):
            SnapshotClip.objects.filter(pk__in=batch).update(until=snapshot.number)


def _add_rows(snapshot: Snapshot, clips: list[_Frozen]) -> None:
    rows = [(snapshot.series_id, snapshot.number, *clip) for clip in clips]
    splits = {clip_id: split for clip_id, *_kept, split in clips}
    with _turn(snapshot):
        # Until a snapshot holds a clip, it may be withdrawn or given to a test speaker without the snapshot's knowing.
        if dict(Clip.objects.filter(pk__in=splits).values_list("pk", "take__speaker__split")) != splits:
            raise _Outdated
        insert_rows(SnapshotClip, rows, "default", columns=("series_id", "since", *_COLUMNS))


@contextmanager
def _turn(snapshot: Snapshot) -> Iterator[None]:
    """One short write, which comes wholly before or after any withdrawal."""
    with transaction.atomic():
        campaigns.lock(snapshot.campaign_id)
        began = time.monotonic()
        if not _held_series(snapshot).update(held_until=leases.lease_end()):
            raise _Outdated
        yield
    if not connection.in_atomic_block:
        # SQLite keeps no queue: a writer that waits gets in only if it finds the database free.
        time.sleep(time.monotonic() - began)


def _finish(snapshot: Snapshot, digest: str) -> Snapshot:
    with _turn(snapshot):
        if not Snapshot.objects.filter(pk=snapshot.pk, tainted=False).update(digest=digest):
            raise _Outdated
    snapshot.digest = digest
    return snapshot
