from typing import Any

from django.core.management.base import CommandError, CommandParser

from arqam.jobs.models import JobStatus
from arqam.training.commands import TrainingCommand, describe_run, in_words
from arqam.training.evaluation.summaries import summarise
from arqam.training.models import TrainingRun
from arqam.training.runs import experiments
from arqam.training.runs.presets import PRESETS


class Command(TrainingCommand):
    help = "Run an experiment on one snapshot. `--set units=60,80` varies a setting. The live model does not change."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("preset", choices=PRESETS, metavar="PRESET", help=", ".join(PRESETS))

    def handle(
        self, *, preset: str, model: str | None, assignments: list[str], seed: int, json: bool, **_: Any
    ) -> None:
        grid = experiments.read_grid(assignments)
        experiment = experiments.start(self.campaign, preset, model=model or "", grid=grid, seed=seed)
        try:
            for run in experiment.runs.order_by("pk"):
                self.run_to_end(run)
                self._report(run, json=json)
        except KeyboardInterrupt:
            experiments.cancel(experiment)
            raise
        picked = experiments.pick(experiment)
        if json:
            self.print_json({"experiment": experiment.pk, "picked": str(picked) if picked else None})
        elif picked:
            self.stdout.write(f"Best on validation speakers: {picked}, {picked.run.title}")
        if unfinished := experiment.runs.exclude(status=JobStatus.DONE).count():
            raise CommandError(f"{unfinished} of {experiment.runs.count()} runs did not finish.")

    def _report(self, run: TrainingRun, *, json: bool) -> None:
        if run.status != JobStatus.DONE:
            self.note(f"{run.title}: {run.error or 'cancelled'}")
        elif json:
            self.print_json(describe_run(run))
        else:
            scores = summarise(run.version)
            reported = f"{'Held out' if run.holds_out else 'Test'}: {in_words(scores.test)}"
            self.stdout.write(f"{run.version}, {run.title}\n  Validation: {in_words(scores.validation)}\n  {reported}")
