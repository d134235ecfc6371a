"""Copying every row from one database to another, of either kind."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.core.management.color import no_style
from django.db import connections, transaction
from django.db.models import Model

SIDE = "backup"

_PASSING = (
    "accounts.Allowance",
    "accounts.Invitation",
    "accounts.Receipt",
    "jobs.LooseFile",
    "jobs.Process",
    "privacy.Installation",
    "sessions.Session",
)


@contextmanager
def side_database(file: Path) -> Iterator[None]:
    """An SQLite file, open under the alias `SIDE`."""
    own = {"ENGINE": "django.db.backends.sqlite3", "NAME": file, "OPTIONS": {"init_command": "PRAGMA synchronous=OFF"}}
    connections.settings[SIDE] = connections.settings["default"] | own
    try:
        yield
    finally:
        connections[SIDE].close()
        del connections[SIDE], connections.settings[SIDE]


@contextmanager
def one_moment() -> Iterator[None]:
    """Reads inside see the database as it was at one moment, and hold up no writer."""
    connection = connections["default"]
    with transaction.atomic() if connection.vendor == "postgresql" else nullcontext(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
            return
        # `atomic` would take SQLite's write lock.
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def replace_all(*, source: str, target: str) -> None:
    """In one transaction. Both databases have had every migration."""
    connection, models = connections[target], apps.get_models(include_auto_created=True)
    with transaction.atomic(target), connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), [model._meta.db_table for model in models]):
            cursor.execute(statement)
        for model in models:
            if model._meta.label not in _PASSING:
                _copy(model, source, target)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _copy(model: type[Model], source: str, target: str) -> None:
    """Not `bulk_create`, which would stamp today's date on every row."""
    connection, fields = connections[target], model._meta.concrete_fields
    table, *columns = map(connection.ops.quote_name, [model._meta.db_table, *(str(field.column) for field in fields)])
    insert = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
    rows = model._base_manager.using(source).order_by().values_list(*(field.attname for field in fields)).iterator(500)
    with connection.cursor() as cursor:
        while batch := list(islice(rows, 500)):
            prepared = [[f.get_db_prep_save(x, connection) for f, x in zip(fields, row, strict=True)] for row in batch]
            cursor.executemany(insert, prepared)
