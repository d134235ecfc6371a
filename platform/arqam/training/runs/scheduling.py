"""Asking for training runs, by hand and on the schedule."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta

from django.conf import settings as instance
from django.db import transaction
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, Take
from arqam.errors import ErrorCode, Refused
from arqam.jobs import leases
from arqam.jobs.models import UNFINISHED, JobStatus
from arqam.training.models import ModelVersion, Purpose, Snapshot, TrainingRun
from arqam.training.runs import changes, snapshots
from arqam.training.versions import promotion
from recognizer.catalogue import settings_class
from recognizer.errors import TooLittleData


def open_run(campaign: Campaign, name: str, *, settings: Mapping[str, object] = {}, seed: int = 0) -> TrainingRun:
    """The unfinished run of that model, or a new one. Raises `Refused` or `RecognizerError`."""
    chosen = asdict(settings_class(name).parse(settings))
    snapshots.require_enough(campaign)
    state = changes.corpus_state(campaign)
    digest = snapshots.corpus_digest(campaign)
    with transaction.atomic():
        campaigns.lock(campaign.pk)
        run = _live_runs(campaign, name).filter(status__in=UNFINISHED).first() or campaign.runs.create(
            model_name=name,
            corpus_digest=digest,
            corpus_marker=changes.marker(state, digest),
            settings=chosen,
            seed=seed,
            due_at=leases.lease_end(),
        )
    is_particular = bool(settings or seed)
    if is_particular and (run.settings, run.seed) != (chosen, seed):
        raise Refused(
            _("That model is being trained with other settings. Wait for that run, or cancel it."), ErrorCode.CONFLICT
        )
    return run


def request_run(campaign: Campaign, name: str, *, settings: Mapping[str, object] = {}, seed: int = 0) -> TrainingRun:
    """Like `open_run`, and queue it for the training worker."""
    run = open_run(campaign, name, settings=settings, seed=seed)
    leases.send(run)
    return run


def open_repeat(version: ModelVersion) -> TrainingRun:
    """A new run with a version's snapshot, settings and seed. Raises `Refused`."""
    first = version.run
    if not version.trained_here or not _is_whole(first.snapshot):
        raise Refused(_("That version cannot be repeated, since its snapshot is no longer whole."))
    same = {name: getattr(first, name) for name in ("model_name", "snapshot", "settings", "partition", "seed")}
    purpose = Purpose.TRIAL if first.partition else Purpose.COMPARISON
    return version.campaign.runs.create(purpose=purpose, due_at=leases.lease_end(), **same)


def _is_whole(snapshot: Snapshot | None) -> bool:
    if snapshot is None or snapshot.tainted:
        return False
    return snapshot.clips.exists()


def _live_runs(campaign: Campaign, name: str) -> QuerySet[TrainingRun]:
    return campaign.runs.filter(model_name=name, purpose=Purpose.LIVE)


def _tainted() -> QuerySet[ModelVersion]:
    return ModelVersion.objects.filter(run__snapshot__tainted=True, retired=False)


def tainted_counts() -> dict[int, int]:
    """How many versions wait for `replace_tainted`, by campaign's id."""
    return dict(_tainted().order_by().values_list("campaign").annotate(Count("pk")))


def replace_tainted(campaign: Campaign) -> None:
    """Retire the versions that learned from a withdrawn voice, and ask for a replacement if one of them is live.

    That one serves only until its replacement is trained, or cannot be. An automatic version goes at once, since
    it is learned again in seconds.
    """
    tainted = _tainted().filter(campaign=campaign)
    live_is_tainted = tainted.filter(bundle=campaign.live_bundle).exclude(promotion.STAND_IN).exists()
    if live_is_tainted and not _gave_up_on_these_clips(campaign):
        with suppress(TooLittleData):
            request_run(campaign, campaign.model_name)
            promotion.retire_tainted(campaign, sparing_live=True)
            return
    if tainted.exists():
        promotion.retire_tainted(campaign)


def _gave_up_on_these_clips(campaign: Campaign) -> bool:
    """Whether the last run failed or was cancelled, and the approved clips have not changed since."""
    last = _live_runs(campaign, campaign.model_name).order_by("pk").last()
    if last is None or last.status not in (JobStatus.FAILED, JobStatus.CANCELLED):
        return False
    return not changes.changed_since(last, snapshots.corpus_digest)


def next_due(campaign: Campaign) -> datetime | None:
    """When the schedule may next retrain. None if it is switched off, or there is no take yet."""
    return next_due_of_each(Campaign.objects.filter(pk=campaign.pk)).get(campaign)


def next_due_of_each(chosen: QuerySet[Campaign]) -> dict[Campaign, datetime | None]:
    """The `next_due` of some campaigns, in one query."""
    runs = TrainingRun.objects.filter(campaign=OuterRef("pk"), model_name=OuterRef("model_name"), purpose=Purpose.LIVE)
    # Before any run, the interval counts from the first take, so that an import is not trained on while half done.
    takes = Take.objects.filter(campaign=OuterRef("pk"))
    last_asked = Subquery(runs.order_by("-created_at").values("created_at")[:1])
    first_take = Subquery(takes.order_by("created_at").values("created_at")[:1])
    interval = timedelta(minutes=instance.RETRAIN_MINUTES)
    return {
        campaign: campaign.since + interval if campaign.since and interval else None
        for campaign in chosen.annotate(since=Coalesce(last_asked, first_take))
    }


def overdue() -> dict[int, datetime]:
    """The `next_due` of the campaigns where it has passed, by their ids."""
    now = timezone.now()
    return {
        campaign.pk: due for campaign, due in next_due_of_each(Campaign.objects.all()).items() if due and due <= now
    }


def retrain_if_due(campaign: Campaign) -> None:
    """Ask for a run if one is due, and the approved clips have changed since the last."""
    due = next_due(campaign)
    if due is None or timezone.now() < due:
        return
    last = _live_runs(campaign, campaign.model_name).order_by("pk").last()
    try:
        if last is None or changes.changed_since(last, _digest_if_enough):
            request_run(campaign, campaign.model_name)
    except TooLittleData:
        return


def _digest_if_enough(campaign: Campaign) -> str:
    """A corpus that is too small stays due, so it must not be hashed at every look."""
    snapshots.require_enough(campaign)
    return snapshots.corpus_digest(campaign)
