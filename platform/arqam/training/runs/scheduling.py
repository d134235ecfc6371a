"""Asking for training runs, by hand and on the schedule."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime, timedelta

from django.conf import settings as instance
from django.db import transaction
from django.db.models import Max, Min, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.models import Campaign
from arqam.errors import ErrorCode, Refused
from arqam.jobs import leases
from arqam.jobs.models import UNFINISHED, JobStatus
from arqam.training.models import ModelVersion, Purpose, TrainingRun
from arqam.training.runs import snapshots
from arqam.training.versions import promotion
from recognizer.catalogue import settings_class
from recognizer.errors import TooLittleData


def open_run(campaign: Campaign, name: str, *, settings: Mapping[str, object] = {}, seed: int = 0) -> TrainingRun:
    """The unfinished run of that model, or a new one. Raises `Refused` or `RecognizerError`."""
    chosen = asdict(settings_class(name).parse(settings))
    snapshots.require_enough(campaign)
    digest = snapshots.corpus_digest(campaign)
    with transaction.atomic():
        campaigns.lock(campaign.pk)
        run = _live_runs(campaign, name).filter(status__in=UNFINISHED).first() or campaign.runs.create(
            model_name=name, corpus_digest=digest, settings=chosen, seed=seed, due_at=leases.lease_end()
        )
    if (settings or seed) and (run.settings, run.seed) != (chosen, seed):
        raise Refused(
            _("That model is being trained with other settings. Wait for that run, or cancel it."), ErrorCode.CONFLICT
        )
    return run


def request_run(campaign: Campaign, name: str, *, settings: Mapping[str, object] = {}, seed: int = 0) -> TrainingRun:
    run = open_run(campaign, name, settings=settings, seed=seed)
    leases.send(run)
    return run


def open_repeat(version: ModelVersion) -> TrainingRun:
    first = version.run
    if (
        not version.trained_here
        or first.snapshot is None
        or first.snapshot.tainted
        or not first.snapshot.clips.exists()
    ):
        raise Refused(_("That version cannot be repeated, since its snapshot is no longer whole."))
    same = {name: getattr(first, name) for name in ("model_name", "snapshot", "settings", "partition", "seed")}
    purpose = Purpose.TRIAL if first.partition else Purpose.COMPARISON
    return version.campaign.runs.create(purpose=purpose, due_at=leases.lease_end(), **same)


def _live_runs(campaign: Campaign, name: str) -> QuerySet[TrainingRun]:
    return campaign.runs.filter(model_name=name, purpose=Purpose.LIVE)


def replace_tainted(campaign: Campaign) -> None:
    """A live model that learned from a withdrawn voice serves only until its replacement is trained, or cannot be."""
    tainted = campaign.versions.filter(run__snapshot__tainted=True, retired=False)
    if tainted.filter(bundle=campaign.live_bundle).exists():
        last = _live_runs(campaign, campaign.model_name).order_by("pk").last()
        ended_badly = last and last.status in (JobStatus.FAILED, JobStatus.CANCELLED)
        gave_up = last and ended_badly and last.corpus_digest == snapshots.corpus_digest(campaign)
        try:
            if not gave_up:
                request_run(campaign, campaign.model_name)
                promotion.retire_tainted(campaign, sparing_live=True)
                return
        except TooLittleData:
            pass
    if tainted.exists():
        promotion.retire_tainted(campaign)


def next_due(campaign: Campaign) -> datetime | None:
    last_asked = _live_runs(campaign, campaign.model_name).aggregate(at=Max("created_at"))["at"]
    # Before any run, the interval counts from the first take, so that an import is not trained on while half done.
    since = last_asked or campaign.takes.aggregate(at=Min("created_at"))["at"]
    return since + timedelta(minutes=instance.RETRAIN_MINUTES) if since and instance.RETRAIN_MINUTES else None


def retrain_if_due(campaign: Campaign) -> None:
    if (due := next_due(campaign)) is None or timezone.now() < due:
        return
    last = _live_runs(campaign, campaign.model_name).order_by("pk").last()
    try:
        if last is None or last.corpus_digest != snapshots.corpus_digest(campaign):
            request_run(campaign, campaign.model_name)
    except TooLittleData:
        return
