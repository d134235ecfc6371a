"""The `arqam` program, which is also `python manage.py`."""

import os
import sys

import django
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command, execute_from_command_line, get_commands
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from arqam.errors import Refused


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "arqam.settings"
    try:
        django.setup()
        if _needs_database(sys.argv[1:]):
            _set_up()
    except (ImproperlyConfigured, Refused) as error:
        sys.exit(str(error))
    except DatabaseError as error:
        sys.exit(f"The database cannot be opened: {error}")
    except (BotoCoreError, ClientError) as error:
        sys.exit(f"The bucket {settings.S3_BUCKET} cannot be used: {error}")
    execute_from_command_line(["arqam", *sys.argv[1:]])


def _set_up() -> None:
    """Processes that start together, on one machine or several, must not each create the tables."""
    from arqam.operations import running
    from arqam.privacy import digests, recovery

    if sys.argv[1] != "restore":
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
    if sys.argv[1] != "restore":
        recovery.recover()
        connection.close()


def _needs_database(arguments: list[str]) -> bool:
    if not arguments or {"-h", "--help"} & set(arguments):
        return False
    return get_commands().get(arguments[0], "").startswith("arqam.") or arguments[0] in ("shell", "changepassword")
