"""An experiment is a set of runs on one snapshot: models, by settings, by ways to divide the speakers."""

import itertools
import math
import re
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from arqam.corpus.dialects import UNPLACED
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
_HELD_OUT_PERCENTS = (10, 20)
# A learning curve has all the training speakers, then half of them, and so on.
_CURVE_POINTS = 6
_UNPLACED_DIALECTS = {"", *(dialect.code for dialect in UNPLACED)}

Grid = dict[str, list[object]]


def read_grid(lines: Iterable[str]) -> Grid:
    """Each setting's values, from lines such as "units = 60, 80". Raises `Refused`."""
    grid: Grid = {}
    for line in filter(str.strip, lines):
        name, *rest = re.split("[=:]", line, maxsplit=1)
        name = re.sub(r"[\s-]+", "_", name.strip().lower())
        values = re.findall(r"[^\s,;،؛]+", "".join(rest))
        if not values or name in grid:
            raise Refused(_("Give each setting once, as name = value, value. Not: %(line)s") % {"line": line[:80]})
        grid[name] = list(values)
    return grid


@transaction.atomic
def start(campaign: Campaign, preset: str, *, model: str = "", grid: Grid, seed: int = 0) -> Experiment:
    """Store an experiment and its runs.

    `model` and `grid` override the preset's. Nothing is sent to a worker. Raises `Refused` or `RecognizerError`.
    """
    chosen = PRESETS[preset]
    preset_names = chosen.models or (campaign.model_name,)
    names = (model,) if model else preset_names
    grid = chosen.grid | grid
    if preset == "sweep" and not grid:
        raise Refused(_("A sweep needs at least one setting to vary."))
    snapshots.require_enough(campaign)
    partitions = _partitions(campaign, chosen.design)
    run_count = len(names) * len(partitions) * math.prod(map(len, grid.values()))
    if run_count > MOST_RUNS:
        raise Refused(_("An experiment has at most %(runs)d runs.") % {"runs": MOST_RUNS})
    combinations = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    parsed = [settings_class(name).parse(combination) for name in names for combination in combinations]
    distinct_settings = dict.fromkeys(parsed)
    experiment = campaign.experiments.create(preset=preset, varied=[name for name in grid if len(grid[name]) > 1])
    purpose = Purpose.COMPARISON if preset == LEADERBOARD else Purpose.TRIAL
    for settings, partition in itertools.product(distinct_settings, partitions):
        experiment.runs.create(
            campaign=campaign,
            model_name=settings.name,
            settings=asdict(settings),
            partition=partition,
            seed=seed,
            purpose=purpose,
            due_at=leases.lease_end(),
        )
    return experiment


def _partitions(campaign: Campaign, design: Design) -> list[dict[str, Any]]:
    """The `partition` of each run that a design needs."""
    if design == Design.USUAL:
        return [{}]
    speakers = campaign.speakers.filter(known=True, takes__clips__in=snapshots.usable_clips(campaign)).distinct()
    in_training = speakers.filter(split=Split.TRAIN).count()
    if design == Design.DIALECTS:
        dialects = sorted(set(speakers.values_list("dialect", flat=True)) - _UNPLACED_DIALECTS)
        if len(dialects) < 2:
            raise Refused(_("This needs approved clips in at least two dialects."))
        return [{"dialect": dialect} for dialect in dialects]
    if in_training < 2:
        raise Refused(_("This needs at least two named training speakers."))
    if design == Design.FOLDS:
        folds = min(_FOLDS, in_training)
        return [{"fold": fold + 1, "folds": folds} for fold in range(folds)]
    if design == Design.SHARES:
        return [{"percent": percent} for percent in _HELD_OUT_PERCENTS]
    counts = {math.ceil(in_training / 2**halvings) for halvings in range(_CURVE_POINTS)}
    return [{"speakers": count} for count in sorted(counts)]


def send(experiment: Experiment) -> None:
    """Queue an experiment's runs for the training worker."""
    for run in experiment.runs.order_by("pk"):
        leases.send(run)


def cancel(experiment: Experiment) -> None:
    """Cancel the experiment's unfinished runs."""
    for run in experiment.runs.filter(status__in=UNFINISHED):
        leases.cancel(run)


def finished_versions(experiment: Experiment) -> list[ModelVersion]:
    versions = ModelVersion.objects.filter(run__experiment=experiment).select_related("run", "campaign")
    return list(versions.order_by("run_id"))


def pick(experiment: Experiment) -> ModelVersion | None:
    """The version that is best on validation speakers, and the earlier of equals. Test speakers have no say."""
    if PRESETS[experiment.preset].design != Design.USUAL:
        return None
    summaries = summarise_each(finished_versions(experiment))
    measured = [version for version, summary in summaries.items() if summary.validation.clips]
    if len(measured) < 2:
        return None
    return max(measured, key=lambda version: summaries[version].validation.accuracy or 0)
