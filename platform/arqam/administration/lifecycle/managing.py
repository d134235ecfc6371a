"""The pages that copy a campaign, save it as a file, make one from a file, and delete one."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from arqam.accounts import audit
from arqam.accounts.access import StaffRequest, admins_only
from arqam.accounts.audit import Action
from arqam.accounts.receipts import Done, once
from arqam.administration.campaign_form import LONGEST_NAME_CHARACTERS
from arqam.administration.lifecycle import settings_file
from arqam.administration.moving import packing
from arqam.administration.short_names import ShortNameField
from arqam.administration.texts_field import TextsField, offer_languages
from arqam.corpus.campaigns import reachable
from arqam.corpus.models import Campaign, Stage
from arqam.errors import Refused
from arqam.privacy import deletion
from arqam.web.attachments import attachment


class SlugForm(forms.Form):
    """A new campaign's short name."""

    slug = ShortNameField(
        label=gettext_lazy("Short name for the link"), max_length=50, widget=forms.TextInput({"dir": "ltr"})
    )

    def clean_slug(self) -> str:
        if Campaign.objects.filter(slug=self.cleaned_data["slug"]).exists():
            raise forms.ValidationError(_("Another campaign has this short name. Choose a different one."))
        return self.cleaned_data["slug"]


class CopyForm(SlugForm):
    name = TextsField(label=gettext_lazy("Name"), max_length=LONGEST_NAME_CHARACTERS)


class FileForm(SlugForm):
    file = forms.FileField(label=gettext_lazy("Settings file"), widget=forms.FileInput({"accept": ".json"}))


@admins_only
@once
def manage(request: StaffRequest, slug: str) -> HttpResponse:
    """Copy a campaign. The page also leads to its file, and to deleting it."""
    campaign = get_object_or_404(Campaign, slug=slug)
    form = CopyForm(request.POST or None, initial={"name": campaign.name})
    offer_languages(form, campaign.languages)
    if form.is_valid():
        try:
            copy = settings_file.copy(campaign, form.cleaned_data["slug"], form.cleaned_data["name"])
            audit.record(Action.CAMPAIGN_CREATED, copy, f"copy of {slug}")
            return Done(reverse("campaign", args=[copy.slug]), _("The copy was made, as a draft."))
        except Refused as error:
            form.add_error("slug", str(error))
    context = {
        "campaign": campaign,
        "form": form,
        "exposure_warning": packing.exposure_warning(campaign),
    }
    return render(request, "administration/lifecycle/manage.html", context)


@admins_only
def download(request: StaffRequest, slug: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign, slug=slug)
    content = settings_file.write(campaign, with_codes="with_codes" in request.GET)
    return attachment(content, f"{slug}.json", "application/json")


@admins_only
@once
def from_file(request: StaffRequest) -> HttpResponse:
    """Make a draft from a settings file."""
    form = FileForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        try:
            settings = settings_file.read(form.cleaned_data["file"].read())
            campaign = settings_file.create(form.cleaned_data["slug"], settings, Stage.DRAFT)
            audit.record(Action.CAMPAIGN_CREATED, campaign)
            return Done(reverse("campaign", args=[campaign.slug]), _("The campaign was saved."))
        except Refused as error:
            form.add_error("file", str(error))
    return render(request, "administration/lifecycle/from_file.html", {"form": form})


@admins_only
@once
def delete(request: StaffRequest, slug: str) -> HttpResponse:
    """Delete a campaign, once the admin has seen what it holds and typed its short name."""
    campaign = get_object_or_404(Campaign, slug=slug)
    holdings = _holdings(campaign)
    # A short name can be used again, and speakers may have recorded since the page was shown.
    shown = f"{campaign.pk} {holdings['takes']}"
    problem = ""
    if request.method == "POST":
        try:
            _check_confirmed(request, slug, shown)
            deletion.request(campaign)
            audit.record(Action.CAMPAIGN_DELETED, campaign)
            return Done(reverse("campaigns"), _("The campaign is gone from the site, and its files are being deleted."))
        except Refused as error:
            problem = str(error)
    context = {"campaign": campaign, "shown": shown, "problem": problem, **holdings}
    return render(request, "administration/lifecycle/delete.html", context)


def _check_confirmed(request: StaffRequest, slug: str, shown: str) -> None:
    if request.POST.get("shown") != shown:
        raise Refused(_("The campaign has changed since you opened the page. Nothing was deleted."))
    if request.POST.get("confirmation", "").strip() != slug:
        raise Refused(_("That is not the campaign's short name. Nothing was deleted."))


def _holdings(campaign: Campaign) -> dict[str, Any]:
    return {
        "speakers": campaign.speakers.filter(merged_into=None).count(),
        "takes": campaign.takes.count(),
        "models": campaign.versions.filter(retired=False).count(),
        "releases": campaign.releases.exclude(version=None).count(),
        "unpaid": campaign.participants.filter(paid_at=None).exclude(finished_at=None).exclude(external_id="").count(),
        "borrowers": reachable().filter(versions__in=deletion.copies_elsewhere(campaign)).distinct(),
    }
