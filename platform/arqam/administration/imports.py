"""Uploading a zip of recordings, previewing it, and following its import."""

import uuid

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from arqam.accounts.access import StaffRequest, admins_only
from arqam.corpus.intake import uploads
from arqam.corpus.intake.plans import Plan
from arqam.corpus.intake.reports import Report
from arqam.corpus.intake.tables.values import MAX_LICENCE_LENGTH, MAX_NAME_LENGTH
from arqam.corpus.models import Import
from arqam.errors import Refused
from arqam.web.selection import campaign_url, selected_campaign

_ENTRIES_PREVIEWED = 20
_EARLIER_IMPORTS_SHOWN = 20
_MAX_PATTERN_LENGTH = 200


class ImportForm(forms.Form):
    file = forms.FileField(
        label=_("Choose a zip file"),
        help_text=_(
            "Recordings with a table that describes them, or a WhatsApp chat exported with media. Up to 500 MB."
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
    """The upload form and earlier imports. A good upload leads to its preview."""
    campaign = selected_campaign(request)
    form = ImportForm(request.POST or None, request.FILES or None, label_suffix="")
    if form.is_valid():
        upload = form.cleaned_data.pop("file")
        try:
            job = uploads.stage(campaign, upload, **form.cleaned_data)
        except Refused as error:
            form.add_error("file", str(error))
        else:
            return redirect(campaign_url("import", campaign.slug, job.pk))
    earlier = campaign.imports.defer("plan", "report").order_by("-created_at")[:_EARLIER_IMPORTS_SHOWN]
    return render(request, "administration/imports.html", {"campaign": campaign, "form": form, "imports": earlier})


@admins_only
def import_detail(request: StaffRequest, import_id: uuid.UUID) -> HttpResponse:
    """An import's preview, progress or report. A POST confirms or cancels the preview."""
    if request.method == "POST":
        return _cancel(request, import_id) if "discard" in request.POST else _confirm(request, import_id)
    job = get_object_or_404(Import, pk=import_id)
    report = Report(**job.report)
    context = {"campaign": job.campaign, "job": job, "report": report, "diagnostics": report}
    if job.status == uploads.UNCONFIRMED:
        plan = Plan.from_json(job.plan)
        context |= {
            "plan": plan,
            "diagnostics": plan,
            "entries": plan.entries[:_ENTRIES_PREVIEWED],
            "speakers": len(plan.speakers),
        }
    return render(request, "administration/import.html", context)


def _confirm(request: StaffRequest, import_id: uuid.UUID) -> HttpResponse:
    if job := Import.objects.filter(pk=import_id).first():
        uploads.confirm(job)
        return redirect(campaign_url("import", job.campaign.slug, job.pk))
    messages.error(request, _("This preview was cancelled or has expired, so nothing was imported."))
    return redirect(campaign_url("imports", request.GET.get("campaign")))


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
