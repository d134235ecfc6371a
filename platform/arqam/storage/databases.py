"""Reading the database at one moment, and copying rows to and from an SQLite file beside it."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.exceptions import EmptyResultSet
from django.db import connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import BooleanField, CharField, FloatField, IntegerField, Model, QuerySet, TextField

from arqam.jobs.batches import batched

SIDE = "backup"

_ROWS_AT_ONCE = 500
_PLAIN_FIELDS = (BooleanField, CharField, FloatField, IntegerField, TextField)


@contextmanager
def side_database(file: Path) -> Iterator[None]:
    """An SQLite file, open in this thread under the alias `SIDE`."""
    sqlite = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": file,
        "OPTIONS": {"init_command": "PRAGMA synchronous=OFF"},
    }
    connections[SIDE] = DatabaseWrapper(connections.settings["default"] | sqlite, SIDE)
    try:
        yield
    finally:
        connections[SIDE].close()
        del connections[SIDE]


@contextmanager
def create_tables() -> Iterator[None]:
    """Make today's tables under `SIDE`, for the block to fill. Running the migrations would take seconds."""
    connection = connections[SIDE]
    # It makes the indexes as it ends, which is quicker than keeping them up meanwhile.
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            editor.create_model(model)
        yield
    recorder = MigrationRecorder(connection)
    recorder.ensure_schema()
    applied = [recorder.Migration(app=app, name=name) for app, name in MigrationLoader(None).disk_migrations]
    recorder.migration_qs.bulk_create(applied)


def migrate_side() -> bool:
    """Bring the database under `SIDE` up to date. False if a newer Arqam made it."""
    executor = MigrationExecutor(connections[SIDE])
    if set(executor.loader.applied_migrations) - set(executor.loader.disk_migrations):
        return False
    latest = executor.loader.graph.leaf_nodes()
    if executor.migration_plan(latest):
        executor.migrate(latest)
    return True


@contextmanager
def one_moment() -> Iterator[None]:
    """Reads inside see the database as it was at one moment, and hold up no writer."""
    connection = connections["default"]
    if connection.in_atomic_block:
        # The transaction that is open has chosen what it sees.
        yield
        return
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
        return
    # `atomic` would take SQLite's write lock.
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def read_rows(rows: QuerySet[Any]) -> Generator[tuple[Any, ...], None, None]:
    """The values of each row, in the order of its table's columns."""
    names = [field.attname for field in rows.model._meta.concrete_fields]
    yield from rows.order_by().values_list(*names).iterator(_ROWS_AT_ONCE)


def copy_rows(rows: QuerySet[Any], alias: str) -> None:
    """Store rows in the same table of another database."""
    source = connections[rows.db]
    if not source.vendor == connections[alias].vendor == "sqlite":
        insert_rows(rows.model, read_rows(rows), alias)
        return
    # Both hold a value alike, so it need not be made into Python's and back.
    fields = rows.model._meta.concrete_fields
    query = rows.order_by().values_list(*(field.attname for field in fields)).query
    with suppress(EmptyResultSet), source.cursor() as cursor:
        cursor.execute(*query.get_compiler(rows.db).as_sql())
        _insert(rows.model, fields, cursor.cursor, alias)


def insert_rows(model: type[Model], rows: Iterable[Sequence[Any]], alias: str, columns: Sequence[str] = ()) -> None:
    """Store rows as `read_rows` gives them, or with only these `columns`. `bulk_create` would stamp today's date."""
    connection = connections[alias]
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in columns or by_name]
    converted = [(place, field) for place, field in enumerate(fields) if not _is_plain(field)]

    def prepared(row: Sequence[Any]) -> list[Any]:
        values = list(row)
        for place, field in converted:
            values[place] = field.get_db_prep_save(values[place], connection)
        return values

    _insert(model, fields, map(prepared, rows), alias)


def _insert(model: type[Model], fields: Sequence[Any], rows: Iterable[Sequence[Any]], alias: str) -> None:
    """Store values that are as the database's driver takes them."""
    connection = connections[alias]
    names = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    into = f"{connection.ops.quote_name(model._meta.db_table)} ({names})"
    with connection.cursor() as cursor:
        for batch in batched(rows, _ROWS_AT_ONCE):
            if connection.vendor == "postgresql":
                with connection.wrap_database_errors, cursor.copy(f"COPY {into} FROM STDIN") as copy:
                    for row in batch:
                        copy.write_row(row)
            else:
                cursor.executemany(f"INSERT INTO {into} VALUES ({', '.join(['%s'] * len(fields))})", batch)


def _is_plain(field: Any) -> bool:
    """Whether every database takes the field's values as Python has them."""
    return _is_plain(field.target_field) if field.is_relation else isinstance(field, _PLAIN_FIELDS)
