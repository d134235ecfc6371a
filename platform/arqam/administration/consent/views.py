"""Editing a campaign's consent, reading its versions, and exporting who agreed to them."""

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from arqam.accounts.access import StaffRequest, admins_only
from arqam.accounts.receipts import Done, once
from arqam.administration.consent.form import TermsForm
from arqam.corpus.consent import export, terms
from arqam.corpus.models import Campaign
from arqam.web.attachments import attachment


@admins_only
@once
def edit(request: StaffRequest, slug: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign, slug=slug)
    form = TermsForm(request.POST or None, campaign)
    if form.is_valid() and form.store():
        message = _("Speakers now agree to version %(version)s.") % {"version": campaign.consent.version}
        return Done(request.path, message)
    versions = campaign.consents.annotate(agreed=Count("agreements")).order_by("-version")
    context = {"campaign": campaign, "form": form, "versions": versions}
    return render(request, "administration/consent/edit.html", context)


@admins_only
def version(request: StaffRequest, slug: str, number: int) -> HttpResponse:
    """One version in all its languages, as speakers read it."""
    campaign = get_object_or_404(Campaign, slug=slug)
    consent = get_object_or_404(campaign.consents, version=number)
    wordings = [terms.wording(consent, language) for language in sorted(consent.text)]
    context = {"campaign": campaign, "consent": consent, "wordings": wordings}
    return render(request, "administration/consent/version.html", context)


@admins_only
def agreements(request: StaffRequest, slug: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign, slug=slug)
    return attachment(export.to_csv(campaign), f"{slug}-agreements.csv", "text/csv; charset=utf-8")
