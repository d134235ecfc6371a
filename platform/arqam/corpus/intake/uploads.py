"""Imports from the site: a zip is staged and previewed, then a worker imports it."""

import hashlib
import uuid
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from datetime import timedelta
from typing import IO, Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.intake import sources, staging
from arqam.corpus.intake.corrections import withdrawn
from arqam.corpus.intake.corrections.comparison import correct
from arqam.corpus.intake.importing import import_plan
from arqam.corpus.intake.inputs.input_files import InputFiles, open_zip
from arqam.corpus.intake.inputs.recordings import Recordings
from arqam.corpus.intake.planning import make_plan
from arqam.corpus.intake.plans import Plan
from arqam.corpus.intake.reporting.previewing import preview
from arqam.corpus.intake.reporting.reports import Report
from arqam.corpus.intake.speakers import SourceSpeakers
from arqam.corpus.models import Campaign, Import, Source, Tombstone
from arqam.errors import Refused
from arqam.jobs import leases, loose_files
from arqam.jobs.models import UNFINISHED, JobStatus
from arqam.jobs.progress import Abandoned, ProgressReporter
from recognizer.errors import RecognizerError

# A preview's status, which no worker takes.
UNCONFIRMED = ""

_PREVIEW_LIFETIME = timedelta(days=1)
_BLOCK_BYTES = 2**20
# Up to both of these, the request makes the preview itself. Past either, a worker does.
_QUICK_FILES = 50
_QUICK_BYTES = 2**21


def stage(
    campaign: Campaign,
    upload: IO[bytes],
    *,
    source: str,
    pattern: str,
    licence: str,
    approve: bool,
    corrects: Source | None = None,
) -> Import:
    """Begin a preview, or return the unfinished import of the same upload. It continues the source that it `corrects`.

    Only the planned audio is kept, under numbers: a chat's text and its other files are never stored.
    """
    digest = _digest(upload, [source, pattern, licence, approve, corrects and corrects.pk])
    same_upload = campaign.imports.filter(digest=digest, status__in=(UNCONFIRMED, *UNFINISHED))
    if job := same_upload.first():
        return job
    files = open_zip(upload)
    plan = make_plan(campaign, files, name=source, identity=source, pattern=pattern, licence=licence)
    if corrects and not plan.is_chat:
        plan.source_key = corrects.key
    # A blocked source, or one under another licence, is refused before anything is stored.
    sources.find(campaign, plan)
    withdrawn.leave_out(campaign, files, plan)
    import_id = uuid.uuid4()
    size = sum(files[name].size for name in {entry.file for entry in plan.entries})
    with staging.writing(import_id, _renumber(files, plan)) as hold, transaction.atomic():
        campaigns.lock(campaign.pk)
        if job := same_upload.first():
            return job
        hold.keep()
        job = campaign.imports.create(
            id=import_id,
            name=plan.source_name,
            approve=approve,
            plan=plan.to_json(),
            total=len(plan.entries),
            previewing=True,
            due_at=leases.lease_end(),
            staged_file=hold.key,
            digest=digest,
            needs_redaction=Tombstone.objects.exists(),
        )
    staging.redact_promptly()
    if job.total <= _QUICK_FILES and size <= _QUICK_BYTES:
        run(str(job.pk))
    else:
        leases.send(job)
    job.refresh_from_db()
    return job


def _digest(upload: IO[bytes], options: list[object]) -> str:
    digest = hashlib.sha256(repr(options).encode())
    while block := upload.read(_BLOCK_BYTES):
        digest.update(block)
    upload.seek(0)
    return digest.hexdigest()


def _renumber(files: InputFiles, plan: Plan) -> Iterator[tuple[str, bytes]]:
    """Each recording under a number. Once they are all read, the plan lists them by those numbers."""
    recordings = Recordings(files)
    entries = []
    for number, entry in enumerate(plan.entries):
        try:
            content = recordings.read(entry)
        except Refused as error:
            plan.add_problem(entry.place, error, entry.speaker)
        else:
            entries.append(replace(entry, file=str(number), excerpt=[]))
            yield str(number), content
    plan.entries = entries


@transaction.atomic
def confirm(job: Import, *, updates: bool = False) -> bool:
    """Queue a preview for a worker, once: False after that. With `updates`, the differences it showed are corrected."""
    confirmed = Import.objects.filter(pk=job.pk, status=UNCONFIRMED).update(status=JobStatus.QUEUED, updates=updates)
    if confirmed:
        leases.send(job)
    return bool(confirmed)


def cancel_preview(job: Import) -> bool:
    """Delete a preview. False if it is no longer a preview, and so was left alone."""
    return _delete(job, Import.objects.filter(Q(status=UNCONFIRMED) | Q(previewing=True)))


def discard_abandoned() -> None:
    """Delete old previews and failures, and finish any redaction that a stop cut short."""
    old = Import.objects.filter(created_at__lt=timezone.now() - _PREVIEW_LIFETIME)
    abandoned = old.exclude(status__in=(*UNFINISHED, JobStatus.DONE))
    for job in abandoned.defer("plan"):
        _delete(job, abandoned)
    staging.redact_staged()


@transaction.atomic
def _delete(job: Import, among: QuerySet[Import]) -> bool:
    campaigns.lock(job.campaign_id)
    stored = among.select_for_update().filter(pk=job.pk).first()
    if stored:
        loose_files.discard(stored.stored_keys)
        if stored.takes.exists():
            # It got part of the way, and what it brought is deleted through it.
            Import.objects.filter(pk=job.pk).update(plan={}, report={}, staged_file="", needs_redaction=False)
        else:
            stored.delete()
    return bool(stored)


def run(import_id: str) -> None:
    """Preview an upload or import a confirmed one, unless another worker holds it. Stores its report or error."""
    with leases.claimed(Import, import_id) as job:
        if job is None:
            return
        try:
            with translation.override(Plan.from_json(job.plan).language):
                _work_on(job)
        except Abandoned:
            return
        except (Refused, RecognizerError) as error:
            _finish(job, JobStatus.FAILED, error=str(error), error_code=error.code, report={})


def _work_on(job: Import) -> None:
    staged = staging.open_staged(job)
    if staged is None:
        raise Refused(_("The uploaded zip is no longer stored. Upload it again."))
    with staged:
        work = _preview if job.previewing else _import
        work(job, open_zip(staged), Plan.from_json(job.plan))


def _entry_counter(job: Import) -> Callable[[], None]:
    progress = ProgressReporter(job)
    job.handled = 0

    def count_entry() -> None:
        job.handled += 1
        progress.report(handled=job.handled)

    return count_entry


def _preview(job: Import, files: InputFiles, plan: Plan) -> None:
    report = preview(job.campaign, files, plan, on_entry=_entry_counter(job)).report
    speakers = SourceSpeakers(job.campaign_id, plan.source_key)
    with transaction.atomic():
        campaigns.lock(job.campaign_id)
        report.forget(speakers.withdrawn_among(report.mentioned))
        leases.update(job, status=UNCONFIRMED, previewing=False, attempts=0, handled=0, error="", report=asdict(report))


def _import(job: Import, files: InputFiles, plan: Plan) -> None:
    def store_report(report: Report) -> None:
        _finish(job, JobStatus.DONE, handled=job.handled, name=report.source_name, report=asdict(report))

    corrected = []
    if job.updates:
        matches = preview(job.campaign, files, plan, on_entry=_entry_counter(job)).matches
        corrected = correct(job.campaign, plan, matches, shown=Report(**job.report).difference_keys)
    import_plan(
        job.campaign,
        files,
        plan,
        approve=job.approve,
        job=job,
        corrected=corrected,
        on_entry=_entry_counter(job),
        on_report=store_report,
    )


@transaction.atomic
def _finish(job: Import, status: JobStatus, **fields: Any) -> None:
    """End the job, and with it the plan and the staged zip."""
    campaigns.lock(job.campaign_id)
    job.refresh_from_db(fields=["staged_file"])
    if leases.finish(job, status, plan={}, staged_file="", digest="", needs_redaction=False, **fields):
        loose_files.discard(job.stored_keys)
