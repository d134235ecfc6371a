import os
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.db import connection

from arqam.accounts import audit
from arqam.accounts.audit import Action
from arqam.corpus.commands import InstanceCommand
from arqam.operations import restoring, running
from arqam.privacy import ledger, sweeping


class Command(InstanceCommand):
    tidies_up = True
    help = "Check a backup, and make it this instance. Speakers who have withdrawn since are left out."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace all that this instance holds")
        parser.add_argument("--withdrawals", type=Path, metavar="FILE", help="the old instance's withdrawals.jsonl")

    def handle(self, *, file: Path, overwrite: bool, withdrawals: Path | None, json: bool, **options: Any) -> None:
        lock = running.keep_servers_out()
        try:
            sweeping.sweep_scratch()
            in_use = restoring.in_use()
            if in_use and not overwrite:
                raise CommandError("This instance holds data. To replace all of it, add --overwrite.")
            knows_withdrawals = in_use or withdrawals or ledger.files()
            left_out = restoring.restore(file, ledger.read(withdrawals) if withdrawals else [])
        except OSError as error:
            raise CommandError(
                f"The restore stopped: {error}. Mend that, and run it again with --overwrite."
            ) from error
        finally:
            os.close(lock)
        audit.record(Action.RESTORED, subject=file.name)
        sentence = f"Restored {file}. Speakers left out because they had withdrawn since: {left_out}."
        self.answer({"file": str(file), "withdrawn": left_out}, sentence, json=json)
        for unused in _unused_paths():
            self.note(f"{unused} is no longer used, and withdrawals will not reach it. Check the site, then delete it.")
        if not knows_withdrawals:
            self.note(
                "This folder has no list of withdrawals. If anyone withdrew after the backup was made, run "
                "`arqam withdrawals --apply FILE` with the old instance's withdrawals.jsonl before you serve. Check "
                "Team and keys too, for access that was removed since."
            )


def _unused_paths() -> list[Path]:
    """What is left in the data folder of an instance that has moved to a bucket, or to PostgreSQL."""
    paths = []
    if settings.S3_BUCKET:
        paths.append(settings.MEDIA_ROOT)
    if connection.vendor != "sqlite":
        paths.append(settings.DATA_DIR / "arqam.sqlite3")
    return [path for path in paths if path.exists()]
