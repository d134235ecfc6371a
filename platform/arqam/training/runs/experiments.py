"""An experiment is a set of runs on one snapshot: models, by settings, by ways to divide the speakers."""

import itertools
import math
import re
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from arqam.corpus.models import Campaign, Split
from arqam.errors import Refused
from arqam.jobs import leases
from arqam.jobs.models import UNFINISHED
from arqam.training.evaluation.summaries import summarise_each
from arqam.training.models import Experiment, ModelVersion, Purpose
from arqam.training.runs import snapshots
from arqam.training.runs.presets import LEADERBOARD, PRESETS, Design
from recognizer.catalogue import settings_class

MOST_RUNS = 60

_FOLDS = 5

Grid = dict[str, list[object]]


def read_grid(lines: Iterable[str]) -> Grid:
    """From lines such as "units = 60, 80"."""
    grid: Grid = {}
    for line in filter(str.strip, lines):
        name, *rest = re.split("[=:]", line, maxsplit=1)
        name, values = re.sub(r"[\s-]+", "_", name.strip().lower()), re.findall(r"[^\s,;،؛]+", "".join(rest))
        if not values or name in grid:
            raise Refused(_("Give each setting once, as name = value, value. Not: %(line)s") % {"line": line[:80]})
        grid[name] = list(values)
    return grid


@transaction.atomic
def start(campaign: Campaign, preset: str, *, model: str = "", grid: Grid, seed: int = 0) -> Experiment:
    """`model` and `grid` override the preset's. Nothing is sent to a worker. Raises `Refused` or `RecognizerError`."""
    chosen = PRESETS[preset]
    names, grid = (model,) if model else chosen.models or (campaign.model_name,), chosen.grid | grid
    if preset == "sweep" and not grid:
        raise Refused(_("A sweep needs at least one setting to vary."))
    snapshots.require_enough(campaign)
    partitions = _partitions(campaign, chosen.design)
    if len(names) * len(partitions) * math.prod(map(len, grid.values())) > MOST_RUNS:
        raise Refused(_("An experiment has at most %(runs)d runs.") % {"runs": MOST_RUNS})
    combinations = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    settings = dict.fromkeys(settings_class(name).parse(given) for name in names for given in combinations)
    experiment = campaign.experiments.create(preset=preset, varied=[name for name in grid if len(grid[name]) > 1])
    purpose = Purpose.COMPARISON if preset == LEADERBOARD else Purpose.TRIAL
    for one, partition in itertools.product(settings, partitions):
        experiment.runs.create(
            campaign=campaign, model_name=one.name, settings=asdict(one), partition=partition, seed=seed,
            purpose=purpose, due_at=leases.lease_end(),
        )  # fmt: skip
    return experiment


def _partitions(campaign: Campaign, design: Design) -> list[dict[str, Any]]:
    if design == Design.USUAL:
        return [{}]
    speakers = campaign.speakers.filter(known=True, takes__clips__in=snapshots.usable_clips(campaign)).distinct()
    in_training = speakers.filter(split=Split.TRAIN).count()
    if design == Design.DIALECTS:
        dialects = sorted(set(speakers.values_list("dialect", flat=True)) - {"", "other", "unsure"})
        if len(dialects) < 2:
            raise Refused(_("This needs approved clips in at least two dialects."))
        return [{"dialect": dialect} for dialect in dialects]
    if in_training < 2:
        raise Refused(_("This needs at least two named training speakers."))
    if design == Design.FOLDS:
        folds = min(_FOLDS, in_training)
        return [{"fold": fold + 1, "folds": folds} for fold in range(folds)]
    if design == Design.SHARES:
        return [{"percent": 10}, {"percent": 20}]
    return [{"speakers": count} for count in sorted({math.ceil(in_training / 2**halved) for halved in range(6)})]


def send(experiment: Experiment) -> None:
    for run in experiment.runs.order_by("pk"):
        leases.send(run)


def cancel(experiment: Experiment) -> None:
    for run in experiment.runs.filter(status__in=UNFINISHED):
        leases.cancel(run)


def finished_versions(experiment: Experiment) -> list[ModelVersion]:
    versions = ModelVersion.objects.filter(run__experiment=experiment).select_related("run", "campaign")
    return list(versions.order_by("run_id"))


def pick(experiment: Experiment) -> ModelVersion | None:
    """The best on validation speakers, and the earlier of equals. Test speakers have no say."""
    if PRESETS[experiment.preset].design != Design.USUAL:
        return None
    scores = {one: found.validation for one, found in summarise_each(finished_versions(experiment)).items()}
    measured = [version for version, score in scores.items() if score.clips]
    return max(measured, key=lambda version: scores[version].accuracy or 0) if len(measured) > 1 else None
