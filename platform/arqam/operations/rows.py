"""Copying every row from one database to another, of either kind."""

from django.apps import apps
from django.core.management.color import no_style
from django.db import connections, transaction

from arqam.storage.databases import insert_rows, read_rows

# These are short-lived, or belong to one database, so no copy has them.
_NOT_COPIED = (
    "accounts.Allowance",
    "accounts.Invitation",
    "accounts.Invitation_campaigns",
    "accounts.Receipt",
    "columns.Change",
    "columns.StoredColumns",
    "jobs.LooseFile",
    "jobs.Process",
    "notifications.Delivery",
    "notifications.Notice",
    "privacy.Installation",
    "sessions.Session",
)


def replace_all(*, source: str, target: str) -> None:
    """Replace the target's rows with the source's, in one transaction. Both have had every migration."""
    connection = connections[target]
    models = apps.get_models(include_auto_created=True)
    with transaction.atomic(target), connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), [model._meta.db_table for model in models]):
            cursor.execute(statement)
        for model in models:
            if model._meta.label not in _NOT_COPIED:
                insert_rows(model, read_rows(model._base_manager.using(source).all()), target)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
