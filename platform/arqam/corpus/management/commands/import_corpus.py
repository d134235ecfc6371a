from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from arqam.corpus.commands import CampaignCommand
from arqam.corpus.intake import public
from arqam.corpus.intake.folders import Folder, open_path
from arqam.corpus.intake.importing import carry_out, make_plan
from arqam.corpus.intake.plans import Plan


class Command(CampaignCommand):
    help = "Import a folder or zip of recordings, or a WhatsApp chat export. Running it again changes nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("path", nargs="?", type=Path)
        parser.add_argument("--public", choices=public.NAMES, help="download an open corpus instead")
        parser.add_argument("--licence", "--license", default="", help="the recordings' licence, such as 'CC BY 4.0'")
        parser.add_argument("--approve", action="store_true", help="trust the labels, and skip review")
        parser.add_argument("--pattern", default="", help="read file names, such as '{label}_{speaker}_{take}.wav'")
        parser.add_argument("--source", default="", help="imports with one source name share their speakers")

    def handle(self, *, approve: bool, json: bool, **options: Any) -> None:
        if bool(options["path"]) == bool(options["public"]):
            raise CommandError("Give either a folder or zip, or --public.")
        if len(options["licence"]) > 200:
            raise CommandError("Give the licence's name or address, in at most 200 characters.")
        opened = public.fetched(self.campaign) if options["public"] else nullcontext(self._read(**options))
        with (
            opened as (folder, plan),
            threadpool_limits(1),
            tqdm(total=len(plan.entries), unit="file", mininterval=1) as bar,
        ):
            report = carry_out(self.campaign, folder, plan, approve=approve, on_entry=bar.update)
        for line in report.problems + report.all_notices:
            self.note(line)
        if json:
            counts = {"imported": report.imported, "already_there": report.already_there}
            self.print_json(
                counts | {"problems": report.problems, "notices": report.all_notices, "source": report.source_name}
            )
        else:
            counted = f"Imported {report.imported}; {report.already_there} already there; {report.left_out} left out."
            self.stdout.write(f"{counted} Source: {report.source_name}" if plan.is_chat else counted)
        if not report.imported and not report.already_there:
            raise CommandError("Nothing could be imported.")

    def _read(self, *, path: Path, source: str, pattern: str, licence: str, **_: Any) -> tuple[Folder, Plan]:
        folder = open_path(path)
        name = source or path.resolve().name
        identity = source or str(path.resolve())
        return folder, make_plan(self.campaign, folder, name=name, identity=identity, pattern=pattern, licence=licence)
