"""Uploading a zip of recordings, previewing it, and following its import."""

import uuid

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from arqam.accounts import audit
from arqam.accounts.access import StaffRequest, admins_only
from arqam.administration.import_deleting import delete_import
from arqam.columns.store import count_of_rows
from arqam.corpus.intake import command_runs, uploads
from arqam.corpus.intake.plans import Plan, PlanEntry
from arqam.corpus.intake.reporting import findings
from arqam.corpus.intake.reporting.reports import Report
from arqam.corpus.intake.tables.values import MAX_LICENCE_LENGTH, MAX_NAME_LENGTH
from arqam.corpus.models import Campaign, Import, Source, Split, Take
from arqam.errors import ErrorCode, Refused
from arqam.web.selection import campaign_url, selected_campaign

_ENTRIES_PREVIEWED = 20
_IMPORTS_PER_PAGE = 20
_MAX_PATTERN_LENGTH = 200


class ImportForm(forms.Form):
    file = forms.FileField(
        label=_("Choose a zip file"),
        help_text=_(
            "Recordings with a table or files of labels, a corpus in its own layout, or a chat exported with media. "
            "Up to 500 MB."
        ),
        widget=forms.FileInput({"accept": ".zip", "class": "unseen"}),
    )
    source = forms.CharField(
        label=_("Source"),
        max_length=MAX_NAME_LENGTH,
        help_text=_("Imports with the same source name share their speakers."),
    )
    licence = forms.CharField(
        label=_("Licence"),
        max_length=MAX_LICENCE_LENGTH,
        required=False,
        help_text=_("Without one, these recordings enter no release."),
        widget=forms.TextInput({"dir": "auto"}),
    )
    pattern = forms.CharField(
        label=_("File-name pattern, if there is no table"),
        max_length=_MAX_PATTERN_LENGTH,
        required=False,
        widget=forms.TextInput({"dir": "ltr", "placeholder": "{label}_{speaker}_{take}.wav"}),
    )
    approve = forms.BooleanField(label=_("The labels have been checked: approve without review"), required=False)


@admins_only
def imports(request: StaffRequest) -> HttpResponse:
    """The upload form and earlier imports. A good upload leads to its preview. `?corrects=` names its source."""
    campaign = selected_campaign(request)
    corrects = _source_to_correct(request, campaign)
    form = ImportForm(request.POST or None, request.FILES or None, label_suffix="")
    if corrects:
        form.initial = {"source": corrects.name, "licence": corrects.licence}
        form.fields["source"].disabled = True
    if form.is_valid():
        upload = form.cleaned_data.pop("file")
        try:
            job = uploads.stage(campaign, upload, corrects=corrects, **form.cleaned_data)
        except Refused as error:
            form.add_error("file", str(error))
        else:
            return redirect(campaign_url("import", campaign.slug, job.pk))
    counted = Take.objects.filter(imported_by=OuterRef("pk")).values(count=count_of_rows())
    earlier = campaign.imports.defer("plan", "report").annotate(take_count=Subquery(counted)).order_by("-created_at")
    page = Paginator(earlier, _IMPORTS_PER_PAGE).get_page(request.GET.get("page"))
    busy = any(job.being_deleted or job.unfinished for job in page)
    context = {"campaign": campaign, "form": form, "corrects": corrects, "page": page, "busy": busy}
    return render(request, "administration/imports/list.html", context)


def _source_to_correct(request: StaffRequest, campaign: Campaign) -> Source | None:
    if "corrects" not in request.GET:
        return None
    sources = campaign.sources.filter(waits_for=None).defer("note_digests")
    if source := next((one for one in sources if str(one.pk) == request.GET["corrects"]), None):
        return source
    raise Http404


@admins_only
def import_detail(request: StaffRequest, import_id: uuid.UUID) -> HttpResponse:
    """An import's preview, progress or report. A POST confirms or cancels the preview. `?delete` deletes it."""
    if "delete" in request.GET:
        return delete_import(request, import_id)
    if request.method == "POST":
        return _cancel(request, import_id) if "discard" in request.POST else _confirm(request, import_id)
    job = get_object_or_404(Import, pk=import_id)
    report = Report(**job.report)
    context = {"campaign": job.campaign, "job": job, "waiting": job.takes_waiting()}
    if job.status == uploads.UNCONFIRMED:
        plan = Plan.from_json(job.plan)
        # The first release read no file for its previews.
        report = report if job.report else findings.begin(plan)
        context |= _preview_context(plan, report)
    context |= {"report": report, "refusal": _refusal(job)}
    return render(request, "administration/imports/detail.html", context)


def _refusal(job: Import) -> str:
    """Why it failed, unless only a worker's English says so."""
    if job.error == command_runs.STOPPED:
        return str(_("The command was stopped. Run it again to finish the import."))
    return job.error if job.error_code not in ("", ErrorCode.CRASHED) else ""


def _preview_context(plan: Plan, report: Report) -> dict[str, object]:
    left_out = {line.partition(": ")[0] for line in report.problems}
    entries = [entry for entry in plan.entries if entry.place not in left_out]
    splits = dict(Split.choices)
    return {
        "usable": len(entries),
        "speakers": len({entry.speaker for entry in entries} - {""}),
        "licences": plan.licences,
        "unlicensed": plan.unlicensed if report.imported else 0,
        "entries": [(entry, splits.get(_split_of(entry))) for entry in entries[:_ENTRIES_PREVIEWED]],
    }


def _split_of(entry: PlanEntry) -> str:
    return entry.split if entry.speaker else Split.TRAIN


def _confirm(request: StaffRequest, import_id: uuid.UUID) -> HttpResponse:
    job = Import.objects.filter(pk=import_id).first()
    if job is None:
        messages.error(request, _("This preview was cancelled or has expired, so nothing was imported."))
        return redirect(campaign_url("imports", request.GET.get("campaign")))
    updates = "update" in request.POST
    if uploads.confirm(job, updates=updates):
        audit.record(audit.Action.IMPORT_CORRECTED if updates else audit.Action.IMPORTED, job.campaign, job.short_id)
    elif Import.objects.filter(pk=job.pk).exclude(updates=updates).exists():
        messages.warning(request, _("This import had been confirmed already with the other choice, which stands."))
    return redirect(campaign_url("import", job.campaign.slug, job.pk))


def _cancel(request: StaffRequest, import_id: uuid.UUID) -> HttpResponse:
    job = Import.objects.filter(pk=import_id).first()
    if job and not _discard(job):
        messages.warning(request, _("This import had been confirmed already, so it was not cancelled."))
        return redirect(campaign_url("import", job.campaign.slug, job.pk))
    messages.success(request, _("The preview is cancelled. Nothing was imported."))
    slug = job.campaign.slug if job else request.GET.get("campaign")
    return redirect(campaign_url("imports", slug))


def _discard(job: Import) -> bool:
    """Cancel a preview. True if it is gone, even if another request cancelled it first."""
    if uploads.cancel_preview(job):
        return True
    return not Import.objects.filter(pk=job.pk).exists()
