"""Deleting a whole campaign.

One transaction hides it and stores a job, so the rest is finished after any stop. The job deletes its rows and files.
"""

import secrets

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, Stage
from arqam.errors import Refused
from arqam.jobs import leases, loose_files
from arqam.jobs.models import UNFINISHED, JobStatus
from arqam.privacy import inventory, ledger, scrubbing, sweeping, take_batches
from arqam.privacy.models import Deletion
from arqam.training.models import ModelVersion, TrainingRun
from arqam.training.runs import scheduling
from arqam.training.versions import promotion


def request(campaign: Campaign) -> None:
    """Hide a campaign and free its short name now, and have a worker delete it. Raises `Refused`."""
    if campaign.is_permanent:
        raise Refused(_("Commands and the API fall back on this campaign, so it can be closed but not deleted."))
    # Whoever withdrew must stay out if a backup brings the campaign back.
    ledger.add(ledger.in_database())
    with transaction.atomic():
        campaign = campaigns.lock_with_speakers(campaign.pk)
        if campaign.stage == Stage.DELETED:
            return
        campaign.stage = Stage.DELETED
        campaign.slug = f"deleted-{secrets.token_hex(8)}"
        campaign.save(update_fields=["stage", "slug"])
        campaign.tombstones.all().delete()
        campaign.snapshots.update(tainted=True)
        loose_files.expect(release.key for release in campaign.releases.filter(stored=True))
        campaign.releases.update(revoked_at=timezone.now())
        _cancel_work(campaign)
        exposing_key_file = campaign.key_file if campaign.has_unsalted_ids else ""
        leases.send(Deletion.objects.create(campaign=campaign, exposing_key_file=exposing_key_file))


def _cancel_work(campaign: Campaign) -> None:
    cancelled = {"status": JobStatus.CANCELLED, "finished_at": timezone.now()}
    for jobs in (campaign.runs, campaign.evaluations, campaign.releases, campaign.imports):
        jobs.filter(status__in=UNFINISHED).update(**cancelled)
    campaign.takes.filter(status=JobStatus.QUEUED).update(**cancelled)


def finish(deletion_id: int) -> None:
    """Do a worker's part of a deletion. It may be stopped anywhere, and begun again."""
    with leases.claimed(Deletion, deletion_id) as job:
        if job is None:
            return
        if job.campaign:
            _retire_copies(job.campaign)
            _delete_takes(job.campaign)
            _delete_the_rest(job.campaign)
        sweeping.delete_loose_files()
        scrubbing.scrub()
        leases.finish(job)


def copies_elsewhere(campaign: Campaign) -> QuerySet[ModelVersion]:
    """Its models that other campaigns have loaded. They go too, since no withdrawal could reach them afterwards."""
    return ModelVersion.objects.filter(run__snapshot__campaign=campaign, retired=False).exclude(campaign=campaign)


def _retire_copies(campaign: Campaign) -> None:
    for other in Campaign.objects.filter(versions__in=copies_elsewhere(campaign)).distinct():
        scheduling.replace_tainted(other)
        promotion.retire_tainted(other)


def _delete_takes(campaign: Campaign) -> None:
    take_batches.require_idle(campaign.takes.all())
    # Newest first, so that no redo goes unnoticed with the take that it mends.
    newest = campaign.takes.order_by("-created_at").values_list("pk", flat=True)
    while take_ids := list(newest[: take_batches.SIZE]):
        with transaction.atomic():
            take_batches.delete(take_ids)


@transaction.atomic
def _delete_the_rest(campaign: Campaign) -> None:
    campaigns.lock(campaign.pk)
    # The sweep spares whatever another campaign's row still names.
    named = set(inventory.named_keys())
    TrainingRun.objects.filter(snapshot__campaign=campaign).update(snapshot=None)
    # These protect their parents, so they go first.
    campaign.versions.all().delete()
    campaign.speakers.all().delete()
    Campaign.with_deleted.filter(pk=campaign.pk).delete()
    loose_files.expect(named.difference(inventory.named_keys()))
