"""The `Import` row of a run of the command, by which the site lists it and can delete it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from arqam.corpus import campaigns
from arqam.corpus.intake import sources
from arqam.corpus.intake.plans import Plan
from arqam.corpus.intake.reporting.reports import Report
from arqam.corpus.models import Campaign, Import
from arqam.jobs import leases
from arqam.jobs.models import JobStatus

# The row holds it from the start, so that it is there if the process is killed.
STOPPED = "The command was stopped. Run it again to finish the import."


@contextmanager
def recorded(campaign: Campaign, plan: Plan, *, approve: bool, updates: bool) -> Iterator[Import]:
    """Hold the row for as long as the block runs, which must `finish` it. Raises `Refused`."""
    job = _begin(campaign, plan, approve=approve, updates=updates)
    try:
        with leases.renewing(Import.objects.filter(pk=job.pk, status=JobStatus.RUNNING)):
            yield job
    except BaseException:
        leases.cancel(job)
        raise


def finish(job: Import, report: Report) -> None:
    """Store the report. A run that changed nothing leaves no row."""
    if job.takes.exists() or report.corrected:
        leases.finish(job, handled=job.total, name=report.source_name, report=asdict(report))
    else:
        Import.objects.filter(pk=job.pk).delete()


@transaction.atomic
def _begin(campaign: Campaign, plan: Plan, *, approve: bool, updates: bool) -> Import:
    """A run that was stopped is carried on in its own row, so that the whole is one import."""
    campaigns.lock(campaign.pk)
    source = sources.find(campaign, plan)
    has_ended = ~Q(status=JobStatus.RUNNING) | Q(due_at__lt=timezone.now())
    stopped = source.imports.filter(has_ended, error=STOPPED).first() if source else None
    job = stopped or Import(campaign=campaign, name=plan.source_name, plan={}, error=STOPPED)
    job.approve = approve
    job.updates = updates
    job.total = len(plan.entries)
    job.status = JobStatus.RUNNING
    job.due_at = leases.lease_end()
    # The files are this process's alone, so no worker may try.
    job.attempts = leases.MAX_ATTEMPTS
    job.save()
    return job
