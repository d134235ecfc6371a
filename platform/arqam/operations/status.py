"""The page that says whether all is well."""

import contextlib
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Count, Max
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from arqam.accounts.access import StaffRequest, admins_only
from arqam.accounts.audit import Action
from arqam.accounts.models import AuditEntry
from arqam.corpus.models import Campaign
from arqam.jobs import heartbeat, leases
from arqam.jobs.models import JobStatus
from arqam.operations import readings, usage
from arqam.training.runs import scheduling

_FAILURES_LISTED = 10
_BACKUP_IS_OLD_AFTER = timedelta(days=7)


@admins_only
def status(request: StaffRequest) -> HttpResponse:
    """The queues, processes, failures, disk, last backup and training schedule."""
    living = list(heartbeat.living().order_by("name"))
    disk = readings.disk()
    roles = []
    for role, title in readings.ROLES.items():
        roles.append((title, [process for process in living if process.role == role]))
    failures: list[dict[str, Any]] = []
    for kind, model in readings.JOBS.items():
        failed = model._default_manager.filter(status=JobStatus.FAILED).values("error", "error_code")
        by_cause = failed.annotate(count=Count("pk"), last=Max("finished_at")).order_by("-last")[:_FAILURES_LISTED]
        failures += [{**row, "kind": kind, "title": readings.JOB_NAMES[kind]} for row in by_cause]
    usages, measured_at = usage.by_campaign()
    backup = AuditEntry.objects.filter(action=Action.BACKED_UP).first()
    context = {
        "queues": readings.queues(),
        "roles": roles,
        "failures": failures,
        "disk": disk,
        "disk_low": readings.is_low(disk),
        "usages": usages,
        "measured_at": measured_at,
        "backup": backup,
        "backup_is_old": backup is None or backup.created_at < timezone.now() - _BACKUP_IS_OLD_AFTER,
        "bucket": settings.S3_BUCKET,
        "schedule": scheduling.next_due_of_each(Campaign.objects.all()).items(),
    }
    return render(request, "operations/status.html", context)


@admins_only
@require_POST
def retry(request: StaffRequest) -> HttpResponse:
    """Try again all the takes, withdrawals or deletions that failed for one cause; of other jobs, the last."""
    kind = request.POST.get("kind")
    if kind not in readings.JOBS or kind == "imports":
        raise Http404
    failed = readings.JOBS[kind]._default_manager.filter(status=JobStatus.FAILED)
    # A browser changes the line ends of what it sends back.
    sent_words = request.POST.get("error", "").split()
    causes = [cause for cause in failed.values_list("error", flat=True).distinct() if cause.split() == sent_words]
    failed = failed.filter(error__in=causes)
    if kind not in ("takes", "withdrawals", "deletions", "import_deletions", "arrivals"):
        failed = failed.filter(pk=failed.aggregate(last=Max("pk"))["last"])
    # That model may be training already.
    with contextlib.suppress(IntegrityError), transaction.atomic():
        leases.retry(failed)
    return redirect("status")
