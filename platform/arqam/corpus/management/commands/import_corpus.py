"""`arqam import_corpus`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from arqam.accounts import audit
from arqam.corpus import bidi
from arqam.corpus.commands import CampaignCommand
from arqam.corpus.intake import command_runs, sources
from arqam.corpus.intake.corrections import withdrawn
from arqam.corpus.intake.corrections.comparison import correct
from arqam.corpus.intake.importing import import_plan
from arqam.corpus.intake.inputs.input_files import InputFiles, open_path
from arqam.corpus.intake.planning import make_plan, make_public_plan
from arqam.corpus.intake.plans import Plan
from arqam.corpus.intake.readers import public
from arqam.corpus.intake.reporting.previewing import Preview, preview
from arqam.corpus.intake.reporting.reports import Report
from arqam.corpus.intake.tables.values import MAX_LICENCE_LENGTH
from arqam.corpus.models import Import

_WAITING = "waiting for a file that another process took"


class Command(CampaignCommand):
    help = "Import a folder or zip of recordings, or a chat's export. Running it again changes nothing."
    audited_as = audit.Action.IMPORTED

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("path", nargs="?", type=Path)
        parser.add_argument("--public", choices=[public.NAME], help="download an open corpus instead")
        parser.add_argument("--licence", "--license", default="", help="the recordings' licence, such as 'CC BY 4.0'")
        parser.add_argument("--approve", action="store_true", help="trust the labels, and skip review")
        parser.add_argument("--pattern", default="", help="read file names, such as '{label}_{speaker}_{take}.wav'")
        parser.add_argument("--source", default="", help="imports with one source name share their speakers")
        parser.add_argument("--update", action="store_true", help="also correct what this source brought before")
        parser.add_argument("--preview", "--dry-run", action="store_true", help="only say what would happen")
        parser.add_argument("--yes", action="store_true", help="with --update in a terminal, do not ask first")

    def handle(self, *, approve: bool, update: bool, json: bool, **options: Any) -> None:
        if bool(options["path"]) == bool(options["public"]):
            raise CommandError("Give either a folder or zip, or --public.")
        if len(options["licence"]) > MAX_LICENCE_LENGTH:
            raise CommandError(f"Give the licence's name or address, in at most {MAX_LICENCE_LENGTH} characters.")
        with self._planned(options) as (files, plan), threadpool_limits(1):
            if update:
                sources.point_at_earlier(self.campaign, plan)
            withdrawn.leave_out(self.campaign, files, plan)
            shown = self._preview(files, plan) if update or options["preview"] else None
            if shown and options["preview"]:
                self._tell(shown.report, "Would correct" if update else "Differs")
                self.answer(_as_json(shown.report), _preview_summary(shown.report), json=json)
                return
            if shown:
                self._ask_to_correct(shown.report, yes=options["yes"])
            job, report = self._import(files, plan, shown, approve=approve)
        self._tell(report, "Differs")
        self._conclude(job, report, with_source=plan.is_chat, json=json)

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

    def _preview(self, files: InputFiles, plan: Plan) -> Preview:
        with tqdm(total=len(plan.entries), desc="Reading", unit="file", mininterval=1) as bar:
            shown = preview(self.campaign, files, plan, on_entry=bar.update)
        licences = ", ".join(plan.licences) or "none"
        self._say(f"Campaign: {self.campaign.slug}. Source: {shown.report.source_name}. Licence given: {licences}.")
        if plan.unlicensed and shown.report.imported:
            self._say("New recordings with no licence enter no release.")
        return shown

    def _ask_to_correct(self, report: Report, *, yes: bool) -> None:
        """A script has said --update, and is not asked again."""
        for line in report.differences:
            self._say(f"To correct: {line}")
        if report.unlisted:
            self._say(f"Takes of this source that no row lists, and that stay as they are: {report.unlisted}.")
        if report.differences and not yes and self.is_in_a_terminal and not self.confirms("Apply these corrections?"):
            raise CommandError("Nothing was changed.")

    def _import(self, files: InputFiles, plan: Plan, shown: Preview | None, *, approve: bool) -> tuple[Import, Report]:
        with (
            command_runs.recorded(self.campaign, plan, approve=approve, updates=bool(shown)) as job,
            tqdm(total=len(plan.entries), unit="file", mininterval=1) as bar,
        ):

            def on_entry() -> None:
                bar.set_postfix_str("", refresh=False)
                bar.update()

            corrected = correct(self.campaign, plan, shown.matches, shown.report.difference_keys) if shown else []
            if corrected:
                audit.record(audit.Action.IMPORT_CORRECTED, self.campaign, job.short_id)
            report = import_plan(
                self.campaign,
                files,
                plan,
                approve=approve,
                job=job,
                corrected=corrected,
                on_entry=on_entry,
                on_wait=partial(bar.set_postfix_str, _WAITING),
                on_report=partial(command_runs.finish, job),
            )
            bar.set_postfix_str("")
        return job, report

    def _say(self, line: str) -> None:
        self.note(bidi.for_terminal(line) if self.stderr.isatty() else line)

    def _tell(self, report: Report, of_a_difference: str) -> None:
        for line in report.problems + report.all_notices:
            self._say(line)
        for line in report.differences:
            self._say(f"{of_a_difference}: {line}")

    def _conclude(self, job: Import, report: Report, *, with_source: bool, json: bool) -> None:
        is_recorded = Import.objects.filter(pk=job.pk).exists()
        if job.takes.exists():
            audit.record(audit.Action.IMPORTED, self.campaign, job.short_id)
        if report.imported and is_recorded:
            purpose = "To delete its new takes, which leaves the corrections" if report.corrected else "To undo it"
            self.note(f"{purpose}: arqam delete_import {job.short_id} --campaign {self.campaign.slug}")
        if waiting := job.takes_waiting():
            self.note(
                f"Takes waiting at the desk: {waiting}. {settings.PUBLIC_URL}/review/?campaign={self.campaign.slug}"
            )
        fields = _as_json(report) | {"import": job.short_id if is_recorded else None}
        self.answer(fields, _summary(report, with_source=with_source), json=json)
        if not (report.imported or report.already_there or report.corrected):
            raise CommandError("Nothing could be imported.")


def _as_json(report: Report) -> dict[str, Any]:
    return {
        "imported": report.imported,
        "already_there": report.already_there,
        "problems": report.problems,
        "notices": report.all_notices,
        "source": report.source_name,
        "differences": report.differences,
        "corrected": report.corrected,
    }


def _preview_summary(report: Report) -> str:
    counts = f"Would import {report.imported}; {report.already_there} already there; {report.left_out} left out."
    return f"{counts} Differences: {len(report.differences)}. Nothing was changed."


def _summary(report: Report, *, with_source: bool) -> str:
    parts = [f"Imported {report.imported}; {report.already_there} already there; {report.left_out} left out."]
    if report.corrected:
        parts.append(f"Corrections: {len(report.corrected)}.")
    if report.differences:
        parts.append(f"Differences from what this source brought before: {len(report.differences)}.")
        parts.append("To apply them, add --update.")
    if with_source:
        parts.append(f"Source: {report.source_name}")
    return " ".join(parts)
