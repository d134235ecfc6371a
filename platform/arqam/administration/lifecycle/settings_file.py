"""A campaign's settings as one JSON file, and making a campaign from them. No speaker or recording is among them."""

import json
from collections.abc import Iterator
from typing import Any

from django import forms
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from arqam.administration.campaign_form import LONGEST_NAME_CHARACTERS, CampaignForm
from arqam.administration.lifecycle.file_format import FORMAT, CampaignSettings
from arqam.administration.lifecycle.opening import AccessForm
from arqam.administration.studies.forms import QuestionForm, StudyForm
from arqam.corpus import admission, campaigns
from arqam.corpus.consent import terms
from arqam.corpus.models import Access, Campaign, Stage, Study
from arqam.corpus.words import pictures
from arqam.errors import Refused
from arqam.languages.models import Language

Settings = dict[str, Any]

# Two thousand pictures fit.
MOST_BYTES = 256 * 2**20

_FORMAT_KEY = "arqam_campaign"
_PROBLEMS_SHOWN = 10


def write(campaign: Campaign, *, with_codes: bool) -> bytes:
    """The file's content. Without the codes for access and completion, it is safe to publish."""
    campaign.page_languages = Language.objects.filter(code__in=campaign.languages)  # type: ignore[attr-defined]
    described = {_FORMAT_KEY: FORMAT, **CampaignSettings(campaign).data}
    if not with_codes:
        _drop_codes(described)
    # The pictures go last, so that the rest can be read and edited.
    described["word_details"] = described.pop("word_details")
    return json.dumps(described, ensure_ascii=False, indent=2).encode()


def _drop_codes(described: Settings) -> None:
    del described["access_code"]
    if study := described["study"]:
        del study["completion_code"]
        # A recruiting site puts the code in its address.
        del study["completion_url"]


def read(content: bytes) -> Settings:
    """The settings in a file. Raises `Refused`."""
    if len(content) > MOST_BYTES:
        raise Refused(_("The file is too large: the limit is %(megabytes)d MB.") % {"megabytes": MOST_BYTES // 2**20})
    try:
        described = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Refused(_("This is not a campaign's settings file: %(cause)s") % {"cause": error}) from error
    if not isinstance(described, dict) or _FORMAT_KEY not in described:
        cause = _("it has no key “%(key)s”.") % {"key": _FORMAT_KEY}
        raise Refused(_("This is not a campaign's settings file: %(cause)s") % {"cause": cause})
    if described.pop(_FORMAT_KEY) != FORMAT:
        raise Refused(_("The file was saved by a newer Arqam. Upgrade this one first."))
    settings = CampaignSettings(data=described)
    if not settings.is_valid():
        raise refusal(settings.errors)
    return dict(settings.validated_data)


@transaction.atomic
def create(slug: str, settings: Settings, stage: Stage) -> Campaign:
    """Store a new campaign, whole or not at all. Raises `Refused`."""
    campaign = _store(slug, _named_apart(slug, settings), stage)
    # What is stored must be something that its pages could have saved.
    for form in _pages(campaign):
        if not form.is_valid():
            raise refusal(form.errors)
    return campaign


@transaction.atomic
def copy(original: Campaign, slug: str, name: dict[str, str]) -> Campaign:
    """A draft with the same settings. Raises `Refused`."""
    settings = read(write(campaigns.lock(original.pk), with_codes=True))
    return _store(slug, settings | {"name": name}, Stage.DRAFT)


def _named_apart(slug: str, settings: Settings) -> Settings:
    """Adds the short name to a name that another campaign has, since lists and menus show only names."""
    taken = {text for name in Campaign.objects.values_list("name", flat=True) for text in name.values()}
    if taken.isdisjoint(settings.get("name", {}).values()):
        return settings
    suffix = f" ({slug})"
    room = LONGEST_NAME_CHARACTERS - len(suffix)
    return settings | {"name": {language: text[:room] + suffix for language, text in settings["name"].items()}}


def _store(slug: str, settings: Settings, stage: Stage) -> Campaign:
    fields: Settings = {"name": {"en": slug}, **settings}
    consent = fields.pop("consent", None) or terms.for_new_campaign()
    study = fields.pop("study", None)
    questions = fields.pop("questions", [])
    word_details = fields.pop("word_details", [])
    page_languages = fields.pop("page_languages", [])
    if fields.get("access") == Access.CODE:
        fields.setdefault("access_code", admission.random_code())
    try:
        campaign = Campaign.objects.create(slug=slug, stage=stage, **fields)
    except IntegrityError as error:
        raise Refused(_("Another campaign has this short name. Choose a different one.")) from error
    campaigns.set_consent(campaign, **consent)
    if study:
        Study.objects.create(campaign=campaign, **study)
    for question in questions:
        campaign.questions.create(**question)
    for details in word_details:
        campaign.word_details.create(**{name: value for name, value in details.items() if name != "picture"})
        if details.get("picture"):
            pictures.set_picture(campaign, details["word"], details["picture"])
    for language in page_languages:
        add_language(language)
    return campaign


def add_language(settings: Settings) -> None:
    """The whole site shares a language, so what it has translated already stays."""
    language, _is_new = Language.objects.select_for_update().get_or_create(code=settings["code"], defaults=settings)
    language.strings = settings["strings"] | language.strings
    language.save()


def _pages(campaign: Campaign) -> Iterator[forms.BaseForm]:
    """Each form of the campaign's pages, sent back untouched."""
    yield CampaignForm(_untouched(CampaignForm(None, campaign)), campaign)
    yield AccessForm(_untouched(AccessForm(instance=campaign)), instance=campaign)
    yield StudyForm(_untouched(StudyForm(None, campaign)), campaign)
    for question in campaign.questions.all():
        yield QuestionForm(_untouched(QuestionForm(None, question)), question)


def _untouched(form: forms.BaseForm) -> dict[str, Any]:
    return {field.name: field.value() for field in form}


def refusal(errors: Any) -> Refused:
    """The errors of a form or of the file, in one line."""
    problems = list(_problems(errors, []))
    return Refused(" ".join(problems[:_PROBLEMS_SHOWN]))


def _problems(errors: Any, place: list[str]) -> Iterator[str]:
    """Each message, after the path of the setting that it is about."""
    if isinstance(errors, str):
        yield f"{'.'.join(place)}: {errors}" if place else str(errors)
    elif isinstance(errors, dict):
        for name, inner in errors.items():
            yield from _problems(inner, place if name in ("non_field_errors", "__all__") else [*place, str(name)])
    else:
        for index, inner in enumerate(errors):
            yield from _problems(inner, place if isinstance(inner, str) else [*place, str(index)])
