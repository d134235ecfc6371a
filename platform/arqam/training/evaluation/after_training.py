"""The evaluations that a training run makes of its own model: one for each split that it did not train on."""

from collections.abc import Callable

from django.db.models import Q
from django.utils import timezone

from arqam.corpus.models import Campaign, Split
from arqam.corpus.takes import exposure
from arqam.jobs.models import JobStatus
from arqam.training.evaluation import heard_voices, scoring, test_sets
from arqam.training.evaluation.scoring import Scored
from arqam.training.models import HELD_OUT, ModelVersion, Occasion, Origin, Outcome
from arqam.training.runs.partitions import Partition
from recognizer.models.model import Model


def score_splits(model: Model, campaign: Campaign, clips: Partition, on_item: Callable[[], None]) -> dict[str, Scored]:
    """Score each split. With a test split, that includes noise, and the sounds that are no word."""
    listen = scoring.listener_of(model)
    is_tested = Split.TEST in clips.scored
    by_split = {}
    for split, of_split in clips.scored.items():
        items = test_sets.words_of(of_split)
        if is_tested:
            items += test_sets.non_words(campaign, split)
        if split != Split.VALIDATION:
            items += test_sets.strings_of(campaign, of_split)
        by_split[split] = scoring.score(listen, items, _heard(model, campaign, clips, split), on_item)
        if split == Split.TEST:
            scoring.sweep_noise(listen, items, by_split[split], on_item)
    return by_split


def score_validation(model: Model, campaign: Campaign, clips: Partition, on_item: Callable[[], None]) -> list[Outcome]:
    """Another model's outcomes on a run's validation words."""
    items = test_sets.words_of(clips.scored[Split.VALIDATION])
    heard = heard_voices.in_campaign(campaign, model.bundle)
    return scoring.score(scoring.listener_of(model), items, heard, on_item).words


def _heard(model: Model, campaign: Campaign, clips: Partition, split: str) -> set[int]:
    if split != HELD_OUT:
        return heard_voices.in_campaign(campaign, model.bundle)
    trained_on = Q(pk__in=clips.train.values("clip_id"))
    return exposure.speakers_heard_by(model.bundle, campaign) | exposure.speakers_with_words_of(campaign, trained_on)


def store(version: ModelVersion, by_split: dict[str, Scored]) -> None:
    """Save the result of `score_splits` as a version's evaluations. Call with the campaign locked."""
    assert version.run.snapshot
    for split, scored in by_split.items():
        if not (scored.outcomes or scored.left_out):
            continue
        evaluation = version.evaluations.create(
            campaign=version.campaign,
            test_set=test_sets.of_snapshot(version.run.snapshot, split),
            origin=Origin.VERSION,
            model=str(version),
            occasion=Occasion.TRAINING,
            code_version=version.run.code_version,
            status=JobStatus.DONE,
            finished_at=timezone.now(),
            **scored.fields(),
        )
        scoring.record(evaluation, scored)
