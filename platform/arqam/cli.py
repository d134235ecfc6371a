"""The `arqam` program, which is also `python manage.py`."""

import os
import sys
from importlib import metadata

import django
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command, execute_from_command_line, get_commands, load_command_class
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from arqam.errors import Refused

_HELP_OPTIONS = {"-h", "--help"}
# Django's own commands that read Arqam's data.
_DJANGOS_WITH_DATA = ("shell", "changepassword")
_USAGE = """\
usage: arqam COMMAND [OPTIONS]

Collect spoken words from a crowd, review them, and train a recogniser on them.

commands:
{commands}

`arqam COMMAND --help` gives a command's options, and `arqam --version` the version.
Django's `changepassword`, `check` and `shell` work too."""


def main() -> None:
    """Bring the instance up to date if the command needs it, and run the command."""
    arguments = sys.argv[1:]
    if "--version" in arguments or arguments == ["version"]:
        print(f"arqam {metadata.version('arqam')}")
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = "arqam.settings"
    try:
        django.setup()
        if _asks_for_usage(arguments):
            print(_usage())
            return
        if _needs_database(arguments):
            _set_up(arguments[0])
    except (ImproperlyConfigured, Refused) as error:
        sys.exit(str(error))
    except DatabaseError as error:
        sys.exit(f"The database cannot be opened: {error}")
    except (BotoCoreError, ClientError) as error:
        sys.exit(f"The bucket {settings.S3_BUCKET} cannot be used: {error}")
    execute_from_command_line(["arqam", *arguments])


def _own_commands() -> dict[str, str]:
    """From each command's name to its app."""
    return {name: app for name, app in get_commands().items() if app.startswith("arqam.")}


def _asks_for_usage(arguments: list[str]) -> bool:
    return not arguments or arguments == ["help"] or arguments[0] in _HELP_OPTIONS


def _usage() -> str:
    lines = []
    for name, app in sorted(_own_commands().items()):
        first_sentence = load_command_class(app, name).help.partition(". ")[0].removesuffix(".")
        lines.append(f"  {name:<17}{first_sentence}")
    return _USAGE.format(commands="\n".join(lines))


def _set_up(command: str) -> None:
    """Migrate the database, and finish what a stop left undone.

    Processes that start together, on one machine or several, must not each create the tables.
    """
    from arqam.operations import running
    from arqam.privacy import digests, recovery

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


def _needs_database(arguments: list[str]) -> bool:
    if _HELP_OPTIONS.intersection(arguments):
        return False
    return arguments[0] in _own_commands() or arguments[0] in _DJANGOS_WITH_DATA
