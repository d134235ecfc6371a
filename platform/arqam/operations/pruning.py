"""Deleting what is old and can be done without. Originals, releases, experiments and loaded models are never pruned."""

import shutil
from collections import Counter
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from arqam.accounts import allowances
from arqam.corpus import campaigns
from arqam.corpus.models import Campaign
from arqam.jobs.models import UNFINISHED, Process
from arqam.privacy import ledger
from arqam.training.models import Purpose, TrainingRun
from arqam.training.runs import monitoring, snapshots
from arqam.training.versions import promotion

_NEWEST_KEPT = 10
_RUNS_AT_ONCE = 20


def prune() -> int:
    """Delete what has expired. Returns how many runs that was."""
    now = timezone.now()
    allowances.forget_past()
    Session.objects.filter(expire_date__lt=now).delete()
    Process.objects.filter(seen_at__lt=now - timedelta(hours=1)).delete()
    # A withdrawal made on another machine reaches this one's list here.
    ledger.add_or_log(ledger.in_database())
    if not settings.KEEP_DAYS:
        return 0
    before = now - timedelta(days=settings.KEEP_DAYS)
    return sum(_prune_runs(campaign, before) for campaign in Campaign.objects.all())


@transaction.atomic
def _prune_runs(campaign: Campaign, before: datetime) -> int:
    campaign = campaigns.lock(campaign.pk)
    expired = _expired_runs(campaign, before)[:_RUNS_AT_ONCE]
    for run in expired:
        _delete(run)
    snapshots.delete_unused(campaign.snapshots.filter(created_at__lt=before))
    return len(expired)


def _expired_runs(campaign: Campaign, before: datetime) -> list[TrainingRun]:
    """The old runs that can go, newest first.

    The live version stays, with any that was downloaded, each model's newest ten and the last one promoted in each
    month.
    """
    ended = campaign.runs.filter(purpose=Purpose.LIVE).exclude(status__in=UNFINISHED).select_related("version")
    # Runs with a version and runs without are counted apart, so that failures do not push out the versions.
    newer_runs: Counter[tuple[str, bool]] = Counter()
    promoted_months = set()
    expired = []
    for run in ended.defer("curves").order_by("-pk"):
        version = getattr(run, "version", None)
        kind = (run.model_name, version is not None)
        among_newest = newer_runs[kind] < _NEWEST_KEPT
        newer_runs[kind] += 1
        month = (run.model_name, f"{run.created_at:%Y-%m}")
        if version and version.promoted and month not in promoted_months:
            promoted_months.add(month)
            continue
        if version and (version.bundle == campaign.live_bundle or version.downloaded):
            continue
        if among_newest or run.created_at > before:
            continue
        expired.append(run)
    return expired


def _delete(run: TrainingRun) -> None:
    shutil.rmtree(monitoring.log_folder(run), ignore_errors=True)
    promotion.delete_run(run)
