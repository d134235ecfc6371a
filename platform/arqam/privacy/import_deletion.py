"""Deleting an import: its takes, and all that was made from them.

Unlike a withdrawal it leaves no tombstone, so the same files may come again. For that reason the models and releases
that hold its recordings go too: no later withdrawal could find them, and those voices may return in another split.
A job is stored first, so the rest is finished after any stop.
"""

import uuid
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from arqam.accounts import audit
from arqam.corpus import campaigns
from arqam.corpus.intake import sources
from arqam.corpus.models import Campaign, Clip, ClipStatus, Import, Review, Speaker, Split, Take
from arqam.errors import ErrorCode, Refused
from arqam.jobs import leases, loose_files
from arqam.jobs.models import JobStatus
from arqam.privacy import revoking, scrubbing, sweeping, take_batches
from arqam.privacy.models import ImportDeletion
from arqam.training.models import ModelVersion, Snapshot
from arqam.training.runs import scheduling
from arqam.training.versions import promotion


@dataclass(frozen=True)
class Losses:
    """What deleting an import takes away. `speakers` are those who have no other take."""

    takes: int
    clips: int
    reviews: int
    speakers: int
    models: list[str]
    # Among `models`, those that are live.
    live_models: list[str]
    releases: list[str]


def losses(job: Import) -> Losses:
    takes = job.takes.all()
    clips = Clip.objects.filter(take__in=takes)
    other_takes = Take.objects.filter(speaker=OuterRef("pk")).exclude(imported_by=job)
    versions = ModelVersion.objects.filter(run__snapshot__in=_snapshots_trained_on(takes), retired=False)
    versions = versions.select_related("campaign").order_by("pk")
    return Losses(
        takes=takes.count(),
        clips=clips.exclude(status=ClipStatus.REPLACED).count(),
        reviews=Review.objects.filter(take__in=takes, undone_at=None).count(),
        speakers=Speaker.objects.filter(~Exists(other_takes), pk__in=takes.values("speaker"), known=True).count(),
        models=list(map(str, versions)),
        live_models=[str(version) for version in versions if version.bundle == version.campaign.live_bundle],
        releases=list(map(str, revoking.holding_takes(job.campaign, takes))),
    )


def others_of_its_source(job: Import) -> list[Import]:
    """The imports whose takes will keep the source, with its licence and their speakers' splits."""
    if job.source_id is None:
        return []
    others = Import.objects.filter(Exists(Take.objects.filter(imported_by=OuterRef("pk"))), source=job.source_id)
    return list(others.exclude(pk=job.pk).filter(being_deleted=False).defer("plan", "report").order_by("created_at"))


def require_deletable(job: Import) -> None:
    """Raises `Refused` for a preview, and while any import of the campaign is at work."""
    if not job.status or job.previewing:
        raise Refused(_("This is only a preview. Cancel it instead."), ErrorCode.CONFLICT)
    at_work = Q(status=JobStatus.RUNNING, due_at__gt=timezone.now()) | ~Q(staged_file="") & Q(status=JobStatus.QUEUED)
    if job.campaign.imports.filter(at_work, previewing=False).exists():
        raise Refused(_("An import is running. Try again when it has finished."), ErrorCode.CONFLICT)


@transaction.atomic
def request(job: Import) -> ImportDeletion | None:
    """Have a worker delete an import. Asking again tries a failed deletion again. None if it is gone already.

    Raises `Refused`.
    """
    campaigns.lock(job.campaign_id)
    stored = Import.objects.filter(pk=job.pk).first()
    if stored is None:
        return None
    deletion, is_new = ImportDeletion.objects.get_or_create(target=stored)
    if is_new:
        require_deletable(stored)
        leases.cancel(stored)
        Import.objects.filter(pk=job.pk).update(being_deleted=True)
    if is_new or leases.retry(ImportDeletion.objects.filter(pk=deletion.pk)):
        audit.record(audit.Action.IMPORT_DELETED, stored.campaign, stored.short_id)
        leases.send(deletion)
    return deletion


def finish(deletion_id: int) -> None:
    """Do a worker's part of a deletion. It may be stopped anywhere, and begun again."""
    with leases.claimed(ImportDeletion, deletion_id) as deletion:
        if deletion is None:
            return
        if job := deletion.target:
            while take_ids := list(job.takes.values_list("pk", flat=True)[: take_batches.SIZE]):
                _delete_takes(job.campaign, take_ids)
            _retire_models()
            _delete_the_rest(job)
        sweeping.delete_loose_files()
        scrubbing.scrub()
        leases.finish(deletion)


def _snapshots_trained_on(takes: QuerySet[Take]) -> QuerySet[Snapshot]:
    return Snapshot.objects.holding(takes, split=Split.TRAIN)


@transaction.atomic
def _delete_takes(campaign: Campaign, take_ids: list[uuid.UUID]) -> None:
    """What holds these takes is found in the transaction that deletes them, since more may be made meanwhile."""
    campaigns.lock_with_speakers(campaign.pk)
    takes = Take.objects.filter(pk__in=take_ids)
    take_batches.require_idle(takes)
    speaker_ids = set(takes.values_list("speaker_id", flat=True))
    _snapshots_trained_on(takes).update(tainted=True)
    loose_files.expect(revoking.revoke_for_takes(campaign, takes))
    take_batches.delete(take_ids)
    sources.delete_idle_speakers(Speaker.objects.filter(pk__in=speaker_ids))
    # Stored scores counted these clips.
    campaign.evaluations.update(summary={})


def _retire_models() -> None:
    """A live model goes at once, since its voices may come back as test speakers. Another campaign may hold a copy."""
    tainted = ModelVersion.objects.filter(run__snapshot__tainted=True, retired=False)
    for campaign in Campaign.objects.filter(versions__in=tainted).distinct():
        scheduling.replace_tainted(campaign)
        promotion.retire_tainted(campaign)


@transaction.atomic
def _delete_the_rest(job: Import) -> None:
    campaigns.lock(job.campaign_id)
    source = job.source
    loose_files.expect(job.stored_keys)
    Import.objects.filter(pk=job.pk).delete()
    if source:
        sources.forget_if_empty(source)
