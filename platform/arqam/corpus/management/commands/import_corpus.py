"""`arqam import_corpus`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from arqam.corpus.commands import CampaignCommand
from arqam.corpus.intake.importing import import_plan
from arqam.corpus.intake.input_files import InputFiles, open_path
from arqam.corpus.intake.planning import make_plan, make_public_plan
from arqam.corpus.intake.plans import Plan
from arqam.corpus.intake.readers import public
from arqam.corpus.intake.reports import Report
from arqam.corpus.intake.tables.values import MAX_LICENCE_LENGTH

_WAITING = "waiting for a file that another process took"


class Command(CampaignCommand):
    help = "Import a folder or zip of recordings, or a WhatsApp chat export. Running it again changes nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("path", nargs="?", type=Path)
        parser.add_argument("--public", choices=[public.NAME], help="download an open corpus instead")
        parser.add_argument("--licence", "--license", default="", help="the recordings' licence, such as 'CC BY 4.0'")
        parser.add_argument("--approve", action="store_true", help="trust the labels, and skip review")
        parser.add_argument("--pattern", default="", help="read file names, such as '{label}_{speaker}_{take}.wav'")
        parser.add_argument("--source", default="", help="imports with one source name share their speakers")

    def handle(self, *, approve: bool, json: bool, **options: Any) -> None:
        if bool(options["path"]) == bool(options["public"]):
            raise CommandError("Give either a folder or zip, or --public.")
        if len(options["licence"]) > MAX_LICENCE_LENGTH:
            raise CommandError(f"Give the licence's name or address, in at most {MAX_LICENCE_LENGTH} characters.")
        with (
            self._planned(options) as (files, plan),
            threadpool_limits(1),
            tqdm(total=len(plan.entries), unit="file", mininterval=1) as bar,
        ):
            on_wait = partial(bar.set_postfix_str, _WAITING)

            def on_entry() -> None:
                bar.set_postfix_str("", refresh=False)
                bar.update()

            report = import_plan(self.campaign, files, plan, approve=approve, on_entry=on_entry, on_wait=on_wait)
            bar.set_postfix_str("")
        for line in report.problems + report.all_notices:
            self.note(line)
        if json:
            self.print_json(_as_json(report))
        else:
            self.stdout.write(_summary(report, with_source=plan.is_chat))
        if not report.imported and not report.already_there:
            raise CommandError("Nothing could be imported.")

    @contextmanager
    def _planned(self, options: dict[str, Any]) -> Iterator[tuple[InputFiles, Plan]]:
        """The files and their plan, for as long as the block lasts."""
        if options["public"]:
            with public.downloaded() as files:
                yield files, make_public_plan(self.campaign, files)
            return
        files = open_path(options["path"])
        path = options["path"].resolve()
        plan = make_plan(
            self.campaign,
            files,
            name=options["source"] or path.name,
            identity=options["source"] or str(path),
            pattern=options["pattern"],
            licence=options["licence"],
        )
        yield files, plan


def _as_json(report: Report) -> dict[str, Any]:
    return {
        "imported": report.imported,
        "already_there": report.already_there,
        "problems": report.problems,
        "notices": report.all_notices,
        "source": report.source_name,
    }


def _summary(report: Report, *, with_source: bool) -> str:
    counts = f"Imported {report.imported}; {report.already_there} already there; {report.left_out} left out."
    return f"{counts} Source: {report.source_name}" if with_source else counts
