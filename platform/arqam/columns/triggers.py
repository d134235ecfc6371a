"""The triggers that list each changed row, on SQLite and PostgreSQL."""

from collections.abc import Iterator

from django.db import connection, transaction

from arqam.columns.models import Change, StoredColumns
from arqam.columns.tables import WATCHES, Watch

_PREFIX = "columns_watch_"


@transaction.atomic
def install() -> None:
    """Start listing changes. What was stored has missed some, so it is deleted."""
    remove()
    if not _has_tables():
        return
    with connection.cursor() as cursor:
        for watch in WATCHES:
            for statement in _statements(watch):
                cursor.execute(statement)


@transaction.atomic
def remove() -> None:
    """Stop listing changes, and delete what would go stale."""
    if connection.vendor == "postgresql":
        listing = "SELECT proname FROM pg_proc WHERE pg_function_is_visible(oid)"
        dropping = "DROP FUNCTION {} CASCADE"
    else:
        listing = "SELECT name FROM sqlite_master WHERE type = 'trigger'"
        dropping = "DROP TRIGGER {}"
    with connection.cursor() as cursor:
        cursor.execute(listing)
        for (name,) in cursor.fetchall():
            if name.startswith(_PREFIX):
                cursor.execute(dropping.format(name))
        if _has_tables():
            for model in (StoredColumns, Change):
                cursor.execute(f"DELETE FROM {model._meta.db_table}")


def _has_tables() -> bool:
    return Change._meta.db_table in connection.introspection.table_names()


def _statements(watch: Watch) -> Iterator[str]:
    for event in watch.events:
        yield from _trigger(watch, event)
    if columns := [connection.ops.quote_name(column) for column in watch.columns.split()]:
        differs = "IS DISTINCT FROM" if connection.vendor == "postgresql" else "IS NOT"
        is_altered = " OR ".join(f"OLD.{column} {differs} NEW.{column}" for column in columns)
        yield from _trigger(watch, "UPDATE", f"OF {', '.join(columns)}", f"WHEN ({is_altered})")


def _trigger(watch: Watch, event: str, columns: str = "", condition: str = "") -> Iterator[str]:
    name = f"{_PREFIX}{watch.watched}_{watch.table.name}_{event.lower()}"
    head = f"CREATE TRIGGER {name} AFTER {event} {columns} ON {watch.watched} FOR EACH ROW {condition}"
    changed = watch.changed.format(row="OLD" if event == "DELETE" else "NEW")
    insert = f"""INSERT INTO {Change._meta.db_table} ("table", owner, row_id) SELECT '{watch.table.name}', {changed}"""
    if connection.vendor == "postgresql":
        yield f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {insert}; RETURN NULL; END $$"
        yield f"{head} EXECUTE FUNCTION {name}()"
    else:
        yield f"{head} BEGIN {insert}; END"
