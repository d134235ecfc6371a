"""Reading a table's columns as they are now, and storing them so that the next reader has less to catch up on."""

import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import F, Func, IntegerField, OuterRef, QuerySet, Subquery

from arqam.columns.arrays import Columns, narrowed
from arqam.columns.models import Change, StoredColumns
from arqam.columns.tables import TABLES, Table
from arqam.jobs.batches import batched

# SQLite takes 32,766 parameters in a query.
_ROWS_AT_ONCE = 20_000


def read(table: Table, owner: int, *names: str) -> Columns:
    """An owner's rows, in the order of their ids, with `id` and the named columns. It never writes."""
    # The changes come first. Any that `update` has deleted by then are in the content that is read next.
    changed = np.fromiter(_changes(table, owner).values_list("row_id", flat=True), np.int64)
    content = _stored(table, owner).values_list("content", flat=True).first()
    return _caught_up(table, owner, names, content, changed)


def state(table: Table, owner: int) -> tuple[uuid.UUID, int]:
    """A value that is another after every write that `tables.WATCHES` lists for these rows, and only then."""
    if found := states(table, owner=owner).get(owner):
        return found
    StoredColumns.objects.get_or_create(table=table.name, owner=owner)
    return states(table, owner=owner)[owner]


def states(table: Table, **chosen: int) -> dict[int, tuple[uuid.UUID, int]]:
    """The `state` of each owner that has ever been stored, or asked about."""
    listed = Change.objects.filter(table=table.name, owner=OuterRef("owner")).values(count=count_of_rows())
    stored = StoredColumns.objects.filter(table=table.name, **chosen)
    # In one query, or an `update` between two would make it miscount.
    rows = stored.values_list("owner", "lineage", F("changes") + Subquery(listed))
    return {owner: (lineage, changes) for owner, lineage, changes in rows}


def count_of_rows() -> Func:
    """For a subquery. `Count` would group its rows."""
    return Func(template="COUNT(*)", output_field=IntegerField())


def update_all(tables: Iterable[Table] = TABLES) -> None:
    """Store whatever has changed or was never stored, and forget the owners that are gone."""
    for table in tables:
        changed = set(Change.objects.filter(table=table.name).values_list("owner", flat=True).distinct())
        revisions = dict(StoredColumns.objects.filter(table=table.name).values_list("owner", "revision"))
        owners = table.owners()
        for owner in changed.union(revisions) - owners:
            _stored(table, owner).delete()
            _changes(table, owner).delete()
        for owner in sorted(owners):
            if owner in changed or not revisions.get(owner):
                update(table, owner)


def drop_deleted() -> None:
    """Store again all that has changed, so that no stored columns hold a row that has been deleted by now."""
    for table in TABLES:
        stored = StoredColumns.objects.filter(table=table.name)
        changed = Change.objects.filter(table=table.name).values("owner")
        for owner in list(stored.filter(owner__in=changed).values_list("owner", flat=True)):
            # Whoever stored them first may have read the rows before they were deleted.
            while not update(table, owner):
                pass


def update(table: Table, owner: int) -> bool:
    """Store an owner's columns as they are now, and delete the changes that this takes in. False if overtaken."""
    stored, _is_new = StoredColumns.objects.get_or_create(table=table.name, owner=owner)
    listed = _changes(table, owner).values_list("pk", "row_id").iterator(_ROWS_AT_ONCE)
    change_ids, changed = np.fromiter(listed, (np.int64, 2)).reshape(-1, 2).T
    columns = _caught_up(table, owner, [*table.ids, *table.texts, *table.numbers], stored.content, changed)
    same = StoredColumns.objects.filter(pk=stored.pk, lineage=stored.lineage)
    # Someone who has stored them meanwhile may have deleted changes that these columns lack.
    if not same.filter(revision=stored.revision).update(content=columns.to_bytes(), revision=stored.revision + 1):
        return False
    # By id and not by range: on PostgreSQL a change with a lower id may be committed later.
    for batch in batched(change_ids.tolist(), _ROWS_AT_ONCE):
        with transaction.atomic():
            deleted, _by_model = Change.objects.filter(pk__in=batch).delete()
            same.update(changes=F("changes") + deleted)
    return True


def _changes(table: Table, owner: int) -> QuerySet[Change]:
    return Change.objects.filter(table=table.name, owner=owner)


def _stored(table: Table, owner: int) -> QuerySet[StoredColumns]:
    return StoredColumns.objects.filter(table=table.name, owner=owner)


def _caught_up(table: Table, owner: int, names: Collection[str], content: Any, changed: np.ndarray) -> Columns:
    """Stored content, with the changed rows as they are now."""
    rows = table.rows()
    if not content:
        rows = rows.filter(**{table.owner: owner}) if table.owner else rows
        return Columns.joined([_as_columns(table, names, []), *_read_rows(table, names, rows)])
    columns = Columns.from_bytes(content, names)
    changed = np.unique(changed[changed > 0])
    if not len(changed):
        return columns
    positions, is_stored = columns.find(changed)
    is_unchanged = np.ones(len(columns), bool)
    is_unchanged[positions[is_stored]] = False
    parts = [columns.where(is_unchanged) if is_stored.any() else columns]
    for batch in batched(changed.tolist(), _ROWS_AT_ONCE):
        parts += _read_rows(table, names, rows.filter(pk__in=batch))
    return Columns.joined(parts)


def _read_rows(table: Table, names: Collection[str], rows: QuerySet[Any]) -> Iterator[Columns]:
    sources = {**table.ids, **table.texts, **table.numbers}
    values = rows.values_list("pk", *(sources[name] for name in names))
    for batch in batched(values.iterator(_ROWS_AT_ONCE), _ROWS_AT_ONCE):
        yield _as_columns(table, names, batch)


def _as_columns(table: Table, names: Collection[str], rows: Sequence[tuple[Any, ...]]) -> Columns:
    ids, *by_column = list(zip(*rows, strict=True)) or [()] * (len(names) + 1)
    arrays = {"id": np.array(ids, np.int64)}
    texts = {}
    for name, values in zip(names, by_column, strict=True):
        if name in table.texts:
            texts[name] = list(dict.fromkeys(values))
            index = {text: number for number, text in enumerate(texts[name])}
            arrays[name] = narrowed(np.array([index[text] for text in values], np.int64))
        elif name in table.ids:
            arrays[name] = narrowed(np.array([value or 0 for value in values], np.int64))
        else:
            arrays[name] = np.array(values, float)
    return Columns(arrays, texts)
