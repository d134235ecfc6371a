"""The `arqam` program, which is also `python manage.py`. It imports Django only once a command is known to need it."""

import gc
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from arqam import command_list

_HELP_OPTIONS = {"-h", "--help"}
# Django's own commands that read Arqam's data.
_DJANGOS_WITH_DATA = ("shell", "changepassword")


def main() -> None:
    """Bring the instance up to date if the command needs it, and run the command."""
    arguments = sys.argv[1:]
    if "--version" in arguments or arguments == ["version"]:
        from importlib import metadata

        print(f"arqam {metadata.version('arqam')}")
        return
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    if not arguments or arguments[0] in _HELP_OPTIONS:
        print(command_list.usage())
        return
    command = arguments[0]
    if not command_list.is_command(command):
        sys.exit(command_list.describe_unknown(command))
    if not (sys.stderr and sys.stderr.isatty()):
        # A log has no use for progress bars.
        os.environ.setdefault("TQDM_DISABLE", "1")
    if _HELP_OPTIONS.isdisjoint(arguments):
        _run(arguments, with_data=command in command_list.own_commands() or command in _DJANGOS_WITH_DATA)
        return
    # Loading the settings makes the data folder, which asking for help must not.
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ARQAM_DATA_DIR"] = folder
        _run(arguments, with_data=False)


@contextmanager
def _importing() -> Iterator[None]:
    """Imports make many lasting objects and hardly any rubbish, so the collector need never search those."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _run(arguments: list[str], *, with_data: bool) -> None:
    """Exits with the cause if Django or the instance cannot be set up."""
    import django
    from botocore.exceptions import BotoCoreError, ClientError
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line
    from django.db import DatabaseError

    from arqam.errors import Refused

    os.environ["DJANGO_SETTINGS_MODULE"] = "arqam.settings"
    try:
        with _importing():
            django.setup()
            from arqam.operations.starting import set_up
        if with_data:
            set_up(arguments[0])
    except (ImproperlyConfigured, Refused) as error:
        sys.exit(str(error))
    except DatabaseError as error:
        sys.exit(f"The database cannot be opened: {error}")
    except (BotoCoreError, ClientError) as error:
        sys.exit(f"The bucket {settings.S3_BUCKET} cannot be used: {error}")
    execute_from_command_line(["arqam", *arguments])
