"""Noticing a new live model, a failed job, a reached target and a low disk.

It compares the database with what it last saw, so no write has to announce itself. It runs in a thread of the
schedule, where it waits for neither the broker nor a worker.
"""

import itertools
import logging
import time
from collections import defaultdict
from datetime import datetime, timedelta

from django.db import connection, transaction
from django.db.models import F, Max, Value
from django.utils import translation

from arqam.columns import store
from arqam.corpus import campaigns
from arqam.corpus.live import live_model
from arqam.corpus.models import Campaign
from arqam.jobs.faults import is_passing_fault
from arqam.jobs.models import Job, JobStatus
from arqam.notifications import outbox, sending
from arqam.notifications.models import Kind
from arqam.operations import readings
from arqam.operations.models import Sighting
from arqam.training.models import ModelVersion, Purpose

_SEND_EVERY_SECONDS = 2
_SENDS_PER_LOOK = 5
# Later failures of the same kind are saved up for this long, so that one fault is not a flood.
_BETWEEN_FAILURES = timedelta(minutes=10)
_BETWEEN_DISK_WARNINGS = timedelta(days=1)

log = logging.getLogger(__name__)


def keep_watch() -> None:
    """Look, send, and keep the stored columns up to date, for as long as this process lives."""
    for turn in itertools.count():
        steps = [sending.start_due] if turn % _SENDS_PER_LOOK else [look, sending.start_due, store.update_all]
        for step in steps:
            try:
                step()
            except Exception as error:
                log.warning("Notices are held up: %s", error, exc_info=not is_passing_fault(error))
                connection.close()
        time.sleep(_SEND_EVERY_SECONDS)


def look() -> None:
    """Announce what has happened since the last look."""
    _look_at_disk()
    seen = defaultdict(str, Sighting.objects.values_list("key", "state"))
    automatic = set(ModelVersion.objects.filter(run__purpose=Purpose.AUTOMATIC).values_list("bundle", flat=True))
    for campaign in Campaign.objects.all():
        _look_at_live_model(campaign, seen, automatic)
        _look_at_targets(campaign, seen)
    for kind, model in readings.JOBS.items():
        _look_at_failures(kind, model, seen)


@transaction.atomic
def _note(key: str, state: str, kind: Kind | None, campaign: Campaign | None, **facts: object) -> None:
    """Store a new state together with its notice, if it has one."""
    Sighting.objects.update_or_create(key=key, defaults={"campaign": campaign, "state": state})
    if kind:
        outbox.announce(kind, campaign, **facts)


def _look_at_disk() -> None:
    disk = readings.disk()
    if readings.is_low(disk) and not outbox.was_announced(Kind.LOW_DISK, within=_BETWEEN_DISK_WARNINGS):
        outbox.announce(Kind.LOW_DISK, free_bytes=disk.free, total_bytes=disk.total)


def _look_at_live_model(campaign: Campaign, seen: dict[str, str], automatic: set[str]) -> None:
    """`automatic` has the bundles of the automatic versions."""
    key = f"live {campaign.pk}"
    live = live_model(campaign)
    state = live.id if live else "none"
    # There is a new automatic version after nearly every review, so only the first is news.
    if live and live.key in automatic:
        state = "automatic"
    if state == seen[key]:
        return
    # Nor is the starter with which a campaign begins.
    is_news = live is not None and bool(seen[key] or live.key)
    _note(key, state, Kind.LIVE_MODEL if is_news else None, campaign, model=live.id if live else None)


def _look_at_targets(campaign: Campaign, seen: dict[str, str]) -> None:
    keys = {dialect: f"target {campaign.pk} {dialect}" for dialect in campaign.targets}
    awaited = {dialect for dialect, target in campaign.targets.items() if target and seen[keys[dialect]] != str(target)}
    for row in campaigns.progress(campaign) if awaited else []:
        if row.dialect in awaited and not row.short:
            facts = {"dialect": row.dialect, "speakers": row.speakers, "target": row.target}
            _note(keys[row.dialect], str(row.target), Kind.TARGET_REACHED, campaign, **facts)


def _look_at_failures(kind: str, model: type[Job], seen: dict[str, str]) -> None:
    """The notice gives no error's text, which may quote a file that is named after a speaker."""
    failed = model._default_manager.filter(status=JobStatus.FAILED).exclude(finished_at=None).order_by()
    # Some jobs are of no campaign, and none has the id 0.
    failed = failed.annotate(owner=F("campaign") if hasattr(model, "campaign") else Value(0))
    for campaign_id, last in failed.values_list("owner").annotate(Max("finished_at")):
        if last is None:
            continue
        key = f"failed {campaign_id} {kind}"
        if seen[key] and last <= datetime.fromisoformat(seen[key]):
            continue
        campaign = Campaign.objects.filter(pk=campaign_id).first()
        if outbox.was_announced(Kind.FAILED_JOB, within=_BETWEEN_FAILURES, campaign=campaign, facts__job=kind):
            continue
        new = failed.filter(owner=campaign_id, finished_at__lte=last)
        if seen[key]:
            new = new.filter(finished_at__gt=datetime.fromisoformat(seen[key]))
        with translation.override("en"):
            title = str(readings.JOB_NAMES[kind])
        codes = sorted(set(new.values_list("error_code", flat=True)) - {""})
        _note(key, last.isoformat(), Kind.FAILED_JOB, campaign, job=kind, title=title, count=new.count(), codes=codes)
