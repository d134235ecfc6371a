from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from arqam.corpus.commands import InstanceCommand
from arqam.privacy import ledger, withdrawal


class Command(InstanceCommand):
    help = "Print the list of withdrawals, to keep apart from your backups, or apply such a list."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--apply", type=Path, metavar="FILE", help="withdraw everyone on that list")

    def handle(self, *, apply: Path | None, json: bool, **options: Any) -> None:
        if apply:
            ledger.add(ledger.read(apply))
            count = withdrawal.apply_ledger()
            withdrawal.finish_interrupted()
            self.answer({"withdrawn": count}, f"Speakers withdrawn: {count}.", json=json)
            return
        for entry in ledger.everyone():
            self.print_json(entry)
