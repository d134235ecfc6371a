"""The stages of every run: its snapshot, fitting, scoring, and storing its version."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace

from django.db import transaction

from arqam.corpus import campaigns
from arqam.corpus.live import live_model, load_respelled_bundle
from arqam.corpus.models import Split
from arqam.corpus.review import suspects
from arqam.corpus.takes import files
from arqam.corpus.takes.indexing import ensure_indexed
from arqam.errors import ErrorCode
from arqam.jobs import leases
from arqam.jobs.models import JobStatus
from arqam.jobs.progress import Abandoned
from arqam.training.evaluation import after_training
from arqam.training.evaluation.scoring import Scored
from arqam.training.evaluation.summaries import summarise
from arqam.training.models import PROMOTING, ModelVersion, Outcome, Purpose, Snapshot, TrainingRun
from arqam.training.runs import automatic, monitoring, scheduling, snapshots
from arqam.training.runs.monitoring import RunMonitor
from arqam.training.runs.partitions import Partition, partition
from arqam.training.versions import promotion, storing
from arqam.training.versions.promotion import Comparison
from recognizer.catalogue import open_model
from recognizer.errors import ModelUnavailable, RecognizerError
from recognizer.models.bundle import Bundle
from recognizer.progress import Monitor

Fit = Callable[[TrainingRun, Partition, Monitor], Bundle]


def train_and_report(run: TrainingRun, fit: Fit, watcher: Monitor) -> None:
    """Take a claimed run through its stages, and record on its row how it ended."""
    try:
        _train(run, fit, RunMonitor(run, watcher))
    except RecognizerError as error:
        leases.finish(run, JobStatus.FAILED, error=str(error), error_code=error.code)
    except MemoryError:
        leases.finish(run, JobStatus.FAILED, error="The run ran out of memory.", error_code=ErrorCode.OUT_OF_MEMORY)
    except (Abandoned, files.TakeDeleted):
        cause = "A speaker withdrew, or an import was deleted, while it ran."
        if leases.finish(run, JobStatus.CANCELLED, error=cause, corpus_digest=""):
            run.campaign.refresh_from_db()
            scheduling.replace_tainted(run.campaign)
    except FileNotFoundError as error:
        leases.finish(run, JobStatus.FAILED, error=str(error), error_code=ErrorCode.MISSING_FILE)
    except KeyboardInterrupt:
        leases.cancel(run)
        raise
    else:
        if run.purpose == Purpose.LIVE and run.model_name == run.campaign.model_name:
            suspects.rank(run.campaign, only_new=True)
        if run.purpose == Purpose.AUTOMATIC:
            automatic.delete_superseded(run.campaign)


def _train(run: TrainingRun, fit: Fit, monitor: RunMonitor) -> None:
    ensure_indexed(run.campaign.takes.all())
    snapshot = _snapshot_for(run)
    run.snapshot = snapshot
    if snapshot.tainted:
        raise Abandoned
    run.corpus_digest = snapshot.digest
    run.code_version = monitoring.code_version()
    leases.update(run, corpus_digest=snapshot.digest, code_version=run.code_version, curves=[])
    shutil.rmtree(monitoring.log_folder(run), ignore_errors=True)
    clips = partition(run, snapshot)
    began = time.monotonic()
    bundle = fit(run, clips, monitor)
    leases.update(run, seconds=time.monotonic() - began, settings=bundle.settings)
    _score_and_store(run, snapshot, clips, bundle, monitor)


def _snapshot_for(run: TrainingRun) -> Snapshot:
    """Give a run its snapshot. The first run of an experiment takes it for all of them."""
    # A run for the live model that is started again learns from today's clips.
    is_afresh = run.purpose in (Purpose.LIVE, Purpose.AUTOMATIC)
    given = Snapshot.objects.none() if is_afresh else Snapshot.objects.filter(runs=run)
    take = automatic.take_snapshot if run.purpose == Purpose.AUTOMATIC else snapshots.take_snapshot
    while (earlier := given.first()) is None:
        snapshot = take(run.campaign)
        with transaction.atomic():
            campaigns.lock(run.campaign_id)
            # Meanwhile another run of the experiment may have taken one, or a reused one have been pruned.
            if given.exists() or not Snapshot.objects.filter(pk=snapshot.pk).exists():
                continue
            if run.experiment:
                run.experiment.runs.update(snapshot=snapshot)
            leases.update(run, snapshot=snapshot)
            return snapshot
    return earlier


def _score_and_store(
    run: TrainingRun, snapshot: Snapshot, clips: Partition, bundle: Bundle, monitor: RunMonitor
) -> None:
    scored = after_training.score_splits(open_model(bundle), run.campaign, clips, monitor.still_wanted)
    validation = scored[Split.VALIDATION].words
    version = None
    # An admin may change the live model while it is being scored, or store another version.
    while version is None:
        comparison = _compare(run, clips, validation, monitor)
        with suppress(storing.NumberTaken), storing.store_bundle(run.campaign, bundle) as stored:
            version = _add_version(run, snapshot, stored, comparison, scored)
    summarise(version)


def _compare(run: TrainingRun, clips: Partition, validation: list[Outcome], monitor: RunMonitor) -> Comparison:
    """Score the live model on the same validation clips, if it is of the run's kind."""
    run.campaign.refresh_from_db()
    comparison = Comparison(live_model(run.campaign), measured=bool(validation))
    if comparison.live is None or run.purpose != Purpose.LIVE:
        return comparison
    try:
        # Not through the cache of models, which would hide that the file is gone.
        bundle = load_respelled_bundle(comparison.live)
    except ModelUnavailable:
        return replace(comparison, live_is_lost=True)
    if bundle.name != run.model_name:
        return comparison
    old = after_training.score_validation(open_model(bundle), run.campaign, clips, monitor.still_wanted)
    return replace(comparison, scores=promotion.pair_scores(comparison.live, old, validation))


@transaction.atomic
def _add_version(
    run: TrainingRun,
    snapshot: Snapshot,
    stored: storing.StoredBundle,
    comparison: Comparison,
    scored: dict[str, Scored],
) -> ModelVersion | None:
    """Finish the run, store its version, and promote that if the rule says so.

    None if another model has gone live since the comparison.
    """
    campaign = campaigns.lock(run.campaign_id)
    if live_model(campaign) != comparison.live:
        return None
    if Snapshot.objects.get(pk=snapshot.pk).tainted:
        raise Abandoned
    if not leases.finish(run, percent=100):
        raise Abandoned
    verdict = promotion.decide(campaign, run, comparison)
    scores = asdict(comparison.scores) if comparison.scores else {}
    version = storing.add(run, stored, verdict=verdict, paired_scores=scores)
    after_training.store(version, scored)
    if verdict in PROMOTING:
        promotion.go_live(campaign, version.ref, pinned=False)
    if run.model_name == campaign.model_name and run.purpose == Purpose.LIVE:
        promotion.retire_tainted(campaign)
    return version
