"""Removing deleted rows from the database's own files."""

import time

from django.apps import apps
from django.db import connection

from arqam.columns import store
from arqam.jobs.faults import Unavailable

# What these hold is a name, or was made from a voice.
_PERSONAL_MODELS = (
    "columns.StoredColumns",
    "corpus.Speaker",
    "corpus.Participant",
    "corpus.Answer",
    "corpus.Agreement",
    "corpus.Import",
    "corpus.ClipFeatures",
    "corpus.StoredFingerprint",
    "corpus.FingerprintKey",
    "training.OutsideSpeaker",
    "training.OutsideRecording",
)
_SQLITE_WAIT_MS = 300
_POSTGRES_WAIT_SECONDS = 1


def is_quick() -> bool:
    """Whether a request can wait for `scrub`."""
    return connection.vendor == "sqlite" and not connection.in_atomic_block


def scrub() -> None:
    """Wipe what is left on disk of the rows that have been deleted.

    Raises `Unavailable` while an older reader, such as a backup, can still see the rows.
    """
    store.drop_deleted()
    if connection.vendor == "sqlite":
        _empty_the_log()
    else:
        _rewrite_tables()


def _empty_the_log() -> None:
    """Truncate SQLite's write-ahead log, which still holds the pages that `secure_delete` has blanked."""
    with connection.cursor() as cursor:
        (usual_wait_ms,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        # Writers queue behind a checkpoint that is waiting.
        cursor.execute(f"PRAGMA busy_timeout={_SQLITE_WAIT_MS}")
        try:
            busy, *_pages = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual_wait_ms}")
    if busy:
        raise Unavailable("The database's log is still being read.")


def _rewrite_tables() -> None:
    """Rewrite PostgreSQL's personal tables, since a plain VACUUM only lists the space as free."""
    with connection.cursor() as cursor:
        # The usual transaction ends meanwhile. One that is still open is older than this call, whatever the clocks say.
        time.sleep(_POSTGRES_WAIT_SECONDS)
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend' "
            "AND xact_start < now() - make_interval(secs => %s)",
            [_POSTGRES_WAIT_SECONDS],
        )
        if cursor.fetchone():
            raise Unavailable("An older transaction can still see the deleted rows.")
        # Every other query on a table queues behind a VACUUM FULL that is waiting.
        cursor.execute(f"SET lock_timeout = '{_POSTGRES_WAIT_SECONDS}s'")
        try:
            for label in _PERSONAL_MODELS:
                table = connection.ops.quote_name(apps.get_model(label)._meta.db_table)
                cursor.execute(f"VACUUM (FULL, ANALYZE) {table}")
            # The planner's statistics quote values. Only the database's owner may rewrite them; others get a warning.
            cursor.execute("VACUUM FULL pg_statistic")
        finally:
            cursor.execute("RESET lock_timeout")
