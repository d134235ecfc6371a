"""What every command does to the instance before it reads it."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from arqam.operations import running
from arqam.privacy import digests, recovery


def set_up(command: str) -> None:
    """Migrate the database, and finish what a stop left undone.

    Processes that start together, on one machine or several, must not each create the tables.
    """
    if command != "restore":
        running.announce()
    with FileLock(settings.DATA_DIR / "migrate.lock"), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_advisory_lock(hashtext('arqam set-up'))")
        # `migrate` is slow even when it has nothing to do.
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
        digests.ensure_key()
    # Closing the connection gives up the advisory lock.
    connection.close()
    if command != "restore":
        recovery.recover()
        connection.close()
