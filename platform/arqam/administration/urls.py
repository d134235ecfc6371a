from typing import Any, NamedTuple

from django.urls import include, path
from django.utils.translation import gettext_lazy as _

from arqam.administration import campaigns, imports, languages, sources, withdrawing
from arqam.administration.consent import views as consent
from arqam.administration.lifecycle import managing, opening
from arqam.administration.moving import views as moving
from arqam.administration.studies import payments, questions, recruiting
from arqam.administration.words import whole_list


class CampaignPage(NamedTuple):
    """A tab of a campaign. Its view takes `slug`, and its template extends `administration/campaign_page.html`."""

    route: str
    view: Any
    name: str
    title: Any


CAMPAIGN_PAGES = [
    CampaignPage("", campaigns.overview, "campaign", _("Overview")),
    CampaignPage("edit/", campaigns.edit, "edit_campaign", _("Settings")),
    CampaignPage("words/", whole_list.page, "words", _("Words")),
    CampaignPage("consent/", consent.edit, "campaign_consent", _("Consent")),
    CampaignPage("questions/", questions.question_list, "questions", _("Questions")),
    CampaignPage("access/", opening.access, "campaign_access", _("Access")),
    CampaignPage("recruiting/", recruiting.recruiting, "recruiting", _("Payment and quotas")),
    CampaignPage("participants/", payments.participants, "participants", _("Participants")),
    CampaignPage("manage/", managing.manage, "manage_campaign", _("Copy, move or delete")),
]

urlpatterns = [
    path("", campaigns.campaign_list, name="campaigns"),
    path("new-campaign/", campaigns.edit, name="new_campaign"),
    path("new-campaign/from-file/", managing.from_file, name="campaign_from_file"),
    path("new-campaign/from-instance/", moving.upload, name="campaign_from_instance"),
    path("new-campaign/from-instance/<uuid:arrival_id>/", moving.arrival, name="arrival"),
    *[path(f"campaigns/<slug:slug>/{page.route}", page.view, name=page.name) for page in CAMPAIGN_PAGES],
    path("campaigns/<slug:slug>/consent/<int:number>/", consent.version, name="consent_version"),
    path("campaigns/<slug:slug>/consent/agreements.csv", consent.agreements, name="agreements"),
    path("campaigns/<slug:slug>/access/links.csv", opening.links, name="entry_links"),
    path("campaigns/<slug:slug>/questions/new/", questions.edit, name="new_question"),
    path("campaigns/<slug:slug>/questions/<int:question_id>/", questions.edit, name="edit_question"),
    path("campaigns/<slug:slug>/questions/<int:question_id>/delete/", questions.delete, name="delete_question"),
    path("campaigns/<slug:slug>/manage/settings.json", managing.download, name="settings_file"),
    path("campaigns/<slug:slug>/manage/pack/", moving.download, name="pack_campaign"),
    path("campaigns/<slug:slug>/manage/delete/", managing.delete, name="delete_campaign"),
    path("campaigns/<slug:slug>/stage/", opening.set_stage, name="set_stage"),
    path("campaigns/<slug:slug>/pause/", campaigns.pause, name="pause"),
    path("campaigns/<slug:slug>/retry/", campaigns.retry_failed, name="retry_failed"),
    path("", include("arqam.administration.words.urls")),
    path("sources/<int:source_id>/", sources.edit_source, name="edit_source"),
    path("speakers/<int:speaker_id>/withdraw/", withdrawing.withdraw, name="withdraw_speaker"),
    path(
        "outside-speakers/<int:outside_speaker_id>/withdraw/",
        withdrawing.withdraw_outside_speaker,
        name="withdraw_outside_speaker",
    ),
    path("imports/", imports.imports, name="imports"),
    path("imports/<uuid:import_id>/", imports.import_detail, name="import"),
    path("languages/", languages.language_list, name="languages"),
    path("languages/<slug:code>/", languages.edit_language, name="edit_language"),
    path("languages/<slug:code>/delete/", languages.delete_language, name="delete_language"),
]
