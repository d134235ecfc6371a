"""Imports from the site: a zip is staged and previewed, then a worker imports it."""

import tempfile
import time
import zipfile
from dataclasses import asdict, replace
from datetime import timedelta
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone, translation

from arqam.corpus.errors import Refused
from arqam.corpus.intake.folders import open_zip
from arqam.corpus.intake.importing import carry_out, make_plan
from arqam.corpus.intake.plans import Plan
from arqam.corpus.models import Campaign, Import, Speaker
from arqam.jobs import leases
from arqam.jobs.models import UNFINISHED, JobStatus
from recognizer.errors import RecognizerError

UNCONFIRMED = ""


class _Cancelled(Exception):
    pass


def stage(campaign: Campaign, upload: IO[bytes], *, source: str, pattern: str, licence: str, approve: bool) -> Import:
    """Only the planned audio is kept, under numbers: a chat's text and its other files are never stored."""
    folder = open_zip(upload)
    plan = make_plan(campaign, folder, name=source, identity=source, pattern=pattern, licence=licence)
    entries = []
    with tempfile.TemporaryFile() as staged:
        with zipfile.ZipFile(staged, "w") as archive:
            for number, entry in enumerate(plan.entries):
                try:
                    archive.writestr(str(number), folder[entry.file].read(settings.MAX_AUDIO_BYTES))
                    entries.append(replace(entry, file=str(number)))
                except Refused as error:
                    plan.problems.append(f"{entry.place}: {error}")
        stored = {**replace(plan, entries=entries).to_json(), "language": translation.get_language()}
        job = Import.objects.create(
            campaign=campaign,
            name=plan.source_name,
            approve=approve,
            plan=stored,
            total=len(entries),
            status=UNCONFIRMED,
        )
        default_storage.save(job.staged_file, File(staged))
    return job


def plan_of(job: Import) -> Plan:
    return Plan.from_json({name: value for name, value in job.plan.items() if name != "language"})


@transaction.atomic
def confirm(job: Import) -> None:
    if Import.objects.filter(pk=job.pk, status=UNCONFIRMED).update(status=JobStatus.QUEUED):
        leases.send(job)


def discard(job: Import) -> None:
    default_storage.delete(job.staged_file)
    job.delete()


def forget_speaker(speaker: Speaker) -> None:
    """For a withdrawal: reports quote speakers' names and file names, and previews hold copies of the audio."""
    for job in speaker.campaign.imports.exclude(status__in=UNFINISHED):
        discard(job)


def discard_abandoned() -> None:
    day_old = Import.objects.filter(created_at__lt=timezone.now() - timedelta(days=1))
    for job in day_old.exclude(status__in=(*UNFINISHED, JobStatus.DONE)):
        discard(job)


def run(import_id: str) -> None:
    with leases.claimed(Import, import_id) as job:
        if job is None:
            return
        handled, reported_at = 0, 0.0

        def count() -> None:
            nonlocal handled, reported_at
            handled += 1
            if time.monotonic() - reported_at > 1:
                reported_at = time.monotonic()
                if not leases.update(job, handled=handled):
                    raise _Cancelled

        try:
            with translation.override(job.plan["language"]), default_storage.open(job.staged_file) as staged:
                report = carry_out(job.campaign, open_zip(staged), plan_of(job), approve=job.approve, on_entry=count)
        except _Cancelled:
            return
        except (Refused, RecognizerError) as error:
            leases.finish(job, JobStatus.FAILED, error=str(error), error_code=error.code, plan={})
        else:
            leases.finish(job, handled=handled, report=asdict(report), plan={})
        # The staged copy would outlive a withdrawal.
        default_storage.delete(job.staged_file)
