"""`arqam evaluate`."""

import contextlib
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from arqam.accounts.audit import Action
from arqam.corpus.commands import CampaignCommand
from arqam.corpus.intake.inputs.input_files import MAX_TEXT_BYTES, open_path
from arqam.corpus.live import ModelRef
from arqam.corpus.models import Split
from arqam.jobs import leases
from arqam.jobs.models import JobStatus
from arqam.training.commands import in_words
from arqam.training.evaluation import bundles, outside_sets, test_sets
from arqam.training.evaluation.descriptions import describe
from arqam.training.evaluation.outside_models import answers, functions, table_files, tables
from arqam.training.evaluation.summaries import headline
from arqam.training.models import CLEAN, Evaluation, TestSet
from arqam.training.versions import promotion
from recognizer.conditions import CONDITIONS, Condition, find_conditions

_POLL_SECONDS = 1


class Command(CampaignCommand):
    audited_as = Action.EVALUATED
    help = "Score a model on the test speakers, or on a labelled folder. It may be a table of predictions."
    tidies_up = True

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        model = parser.add_mutually_exclusive_group()
        model.add_argument("--model", help="a version or starter, or FILE.py:FUNCTION. Default: the live model")
        model.add_argument("--predictions", type=Path, metavar="TABLE", help="with file_name (or id) and prediction")
        parser.add_argument("--name", help="what to call a table's or a function's model")
        test_set = parser.add_mutually_exclusive_group()
        test_set.add_argument("--on", type=Path, metavar="PATH", help="a labelled folder or zip, kept out of training")
        test_set.add_argument("--snapshot", metavar="VERSION", help="the test speakers as that version had them")
        test_set.add_argument("--test-set", metavar="ID", help="the test_set that an earlier evaluation printed")
        parser.add_argument("--pattern", default="", help="with --on, read file names, such as '{label}_{speaker}.wav'")
        parser.add_argument("--condition", action="append", help=f"{', '.join(CONDITIONS)}, or all. It may be repeated")

    def handle(self, *, model: str | None, predictions: Path | None, name: str | None, **options: Any) -> None:
        if options["pattern"] and not options["on"]:
            raise CommandError("--pattern reads the file names of the folder or zip that --on gives.")
        wanted = [condition for one in options["condition"] or [CLEAN] for condition in find_conditions(one)]
        conditions = list(dict.fromkeys(wanted))
        if predictions:
            evaluations = self._of_table(predictions, name, conditions, options)
        elif model and functions.is_reference(model):
            evaluations = self._of_function(model, name, conditions, options)
        elif name:
            raise CommandError("--name is for a table or a function. A version or a starter keeps its own.")
        else:
            evaluations = self._of_bundle(promotion.find_model(self.campaign, model), conditions, options)
        for evaluation in evaluations:
            self._report(evaluation, json=options["json"])

    def _of_table(
        self, table: Path, name: str | None, conditions: list[Condition], options: dict[str, Any]
    ) -> Iterator[Evaluation]:
        if name is None:
            raise CommandError("Give --name too, to say what made the predictions.")
        if len(conditions) > 1:
            raise CommandError("A table was made in one condition. Give that one, or none for clean.")
        name = answers.checked_name(name)
        predictions = table_files.read_predictions(table.name, _read(table))
        scoring = tables.evaluate(predictions, name, self._test_set(options), conditions[0])
        if scoring.unknown:
            more = ", …" if len(scoring.unknown) > len(scoring.unknown_listed) else "."
            listed = ", ".join(scoring.unknown_listed) + more
            self.note(f"Unknown rows, which name no recording of the test set: {len(scoring.unknown)}. Row {listed}")
        if missing := scoring.evaluation.missing_rows:
            self.note(f"Recordings whose rows are missing, and which count as wrong: {missing}.")
        yield scoring.evaluation

    def _of_function(
        self, reference: str, name: str | None, conditions: list[Condition], options: dict[str, Any]
    ) -> Iterator[Evaluation]:
        name = answers.checked_name(name or Path(reference).name)
        with contextlib.redirect_stdout(sys.stderr):
            function = functions.load(reference)
        test_set = self._test_set(options)
        for condition in conditions:
            with _progress(condition.name) as watcher, contextlib.redirect_stdout(sys.stderr):
                evaluation = functions.evaluate(function, name, test_set, condition, watcher)
            yield evaluation

    def _of_bundle(self, model: ModelRef, conditions: list[Condition], options: dict[str, Any]) -> Iterator[Evaluation]:
        test_set = self._test_set(options)
        for condition in conditions:
            evaluation = bundles.open_evaluation(model, test_set, condition)
            if evaluation.unfinished:
                with _progress(condition.name) as watcher, threadpool_limits(1):
                    evaluation = _run_to_end(evaluation, watcher)
            if evaluation.status != JobStatus.DONE:
                raise CommandError(evaluation.error or "The evaluation was cancelled.")
            yield evaluation

    def _test_set(self, options: dict[str, Any]) -> TestSet:
        if options["snapshot"]:
            return self._of_version(options["snapshot"])
        if not options["on"]:
            return test_sets.find(self.campaign, options["test_set"])
        files = open_path(options["on"])
        name = options["on"].resolve().name
        with _progress("reading") as watcher, threadpool_limits(1):
            added = outside_sets.add(self.campaign, files, name=name, pattern=options["pattern"], on_file=watcher)
        for line in added.problems:
            self.note(line)
        return added.test_set

    def _of_version(self, wanted: str) -> TestSet:
        version = promotion.find_version(self.campaign, wanted)
        snapshot = version.run.snapshot if version.trained_here else None
        if snapshot is None or not snapshot.clips.filter(split=Split.TEST).exists():
            raise CommandError(f"{version} has no snapshot here with test speakers in it.")
        return test_sets.of_snapshot(snapshot, Split.TEST)

    def _report(self, evaluation: Evaluation, *, json: bool) -> None:
        scores = headline(evaluation)
        if evaluation.heard_clips:
            self.note(f"Clips left out because {evaluation} has heard their voices: {evaluation.heard_clips}.")
        if evaluation.is_outside_model:
            self.note(f"{evaluation} was made elsewhere, so it cannot be known whether it has heard these voices.")
        if scores.score.clips and not scores.score.speakers:
            self.note("The test set names no speakers, so its interval counts clips.")
        sentence = f"{evaluation} on {evaluation.test_set}, {evaluation.condition}: {in_words(scores.score)}"
        errors = scores.strings.errors
        if errors.strings:
            sentence += (
                f"\nWhole strings: {in_words(scores.strings.whole)}\nWord error rate: {errors.rate:.1%} of "
                f"{errors.words} words ({errors.substitutions} substituted, {errors.deletions} deleted, "
                f"{errors.insertions} inserted)"
            )
        self.answer(describe(evaluation, scores), sentence, json=json)


def _read(table: Path) -> bytes:
    try:
        with table.open("rb") as file:
            content = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise CommandError(f"{table} cannot be read: {error.strerror}.") from error
    if len(content) > MAX_TEXT_BYTES:
        raise CommandError(f"{table} is too large: the limit is {MAX_TEXT_BYTES // 2**20} MB.")
    return content


@contextlib.contextmanager
def _progress(title: str) -> Iterator[bundles.Watcher]:
    """A progress bar, which shows only if the work takes a while."""
    with tqdm(desc=title, unit="clip", mininterval=1, delay=2, leave=False) as bar:

        def watch(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield watch


def _run_to_end(evaluation: Evaluation, watcher: bundles.Watcher) -> Evaluation:
    """Score it here. If a running server has taken it, wait for that."""
    row = Evaluation.objects.filter(pk=evaluation.pk)
    while evaluation.unfinished:
        if not bundles.claim_and_score(evaluation.pk, watcher):
            leases.give_up_exhausted(row)
            time.sleep(_POLL_SECONDS)
        stored = row.first()
        if stored is None:
            raise CommandError("The evaluation was deleted while it ran.")
        evaluation = stored
    return evaluation
