"""The form that creates or edits a campaign."""

import re
from collections.abc import Iterator
from typing import Any

from django import forms
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from arqam.administration import campaign_lists, stale_forms
from arqam.administration.consent.text import ConsentTextForm
from arqam.administration.short_names import ShortNameField
from arqam.administration.texts_field import TextsField
from arqam.administration.words import changes
from arqam.administration.words.forms import WordListField
from arqam.corpus import campaigns
from arqam.corpus.consent import terms
from arqam.corpus.dialects import dialect_name
from arqam.corpus.live import ModelRef, load_model
from arqam.corpus.models import Campaign
from arqam.corpus.review import queue
from arqam.corpus.review.policy import apply_policy
from arqam.corpus.texts import LANGUAGE_CODE
from arqam.corpus.vocabulary import Vocabulary
from arqam.corpus.words import lists
from arqam.training.versions import promotion
from arqam.web.explanations import explain_error
from recognizer.catalogue import MODEL_NAMES
from recognizer.errors import ModelUnavailable
from recognizer.models.front_ends import TAGGER_NAMES

_LONGEST_TEXT_CHARACTERS = 20_000
LONGEST_NAME_CHARACTERS = 100
_MOST_TAKES_PER_SPEAKER = 100
_LARGEST_BLOCK = 100
_LONGEST_STRING = 20
# Once a campaign exists, these have pages of their own.
_FIRST_FIELDS = ("words", "text", "languages_agree", "licence")
_CONSENT_FIELDS = ("text", "licence")
_PROMPT_FIELDS = (
    "block_size",
    "words_per_speaker",
    "string_length",
    "hide_spelling",
    "play_references",
    "release_references",
)
_ARABIC_CODES = ("ara", "arb")


def _text_area(label: Any, help_text: Any, *, rows: int = 3, required: bool = False) -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "dir": "auto"})
    return forms.CharField(
        label=label, help_text=help_text, required=required, widget=widget, max_length=_LONGEST_TEXT_CHARACTERS
    )


class Overtaken(Exception):
    """The campaign changed between a form's validation and its saving."""


class CampaignForm(ConsentTextForm, forms.ModelForm):
    """A campaign's main settings. Two admins' edits to different fields are both kept."""

    words = WordListField(is_whole=True)
    name = TextsField(
        label=gettext_lazy("Name"),
        help_text=gettext_lazy("Its other texts are asked for in each language in which it has a name."),
        max_length=LONGEST_NAME_CHARACTERS,
        extensible=True,
    )
    dialect_list = _text_area(
        gettext_lazy("Dialects to offer"), gettext_lazy("Leave empty to offer the Arabic varieties.")
    )
    target_list = _text_area(
        gettext_lazy("Speakers wanted"), gettext_lazy("One dialect a line, such as: Egyptian = 50")
    )
    form_list = _text_area(
        gettext_lazy("Spoken forms"), gettext_lazy("One word a line, such as: Moroccan: 2 = zuj, juj"), rows=6
    )
    takes_per_speaker = forms.IntegerField(
        label=gettext_lazy("Takes per speaker"),
        help_text=gettext_lazy("With a list in blocks, how often a speaker may go through it."),
        min_value=1,
        max_value=_MOST_TAKES_PER_SPEAKER,
    )
    block_size = forms.IntegerField(
        label=gettext_lazy("Most words in a take"),
        help_text=gettext_lazy("A longer list is recorded in blocks, the least-recorded words first."),
        min_value=1,
        max_value=_LARGEST_BLOCK,
        required=False,
    )
    words_per_speaker = forms.IntegerField(
        label=gettext_lazy("Words per speaker"),
        help_text=gettext_lazy("Leave empty to ask each speaker for the whole list."),
        min_value=1,
        max_value=lists.MOST_WORDS,
        required=False,
    )
    string_length = forms.IntegerField(
        label=gettext_lazy("Length of random strings"),
        help_text=gettext_lazy("Each take is then one string, read out as a number is. Leave empty for single words."),
        min_value=2,
        max_value=_LONGEST_STRING,
        required=False,
    )
    audit_percent = forms.IntegerField(
        label=gettext_lazy("Percent of machine-approved takes sent for audit"), min_value=1, max_value=100
    )
    model = forms.ChoiceField(label=gettext_lazy("Model"), choices=[(name, name) for name in MODEL_NAMES])

    class Meta:
        model = Campaign
        fields = (
            "name",
            "default_language",
            "slug",
            "language",
            "register",
            "takes_per_speaker",
            "shuffled",
            "review_policy",
            "audit_percent",
            *_PROMPT_FIELDS,
        )
        labels = {
            "default_language": gettext_lazy("Language of the speakers' pages"),
            "slug": gettext_lazy("Short name for the link"),
            "language": gettext_lazy("Language of the words"),
            "register": gettext_lazy("Ask for the words"),
            "shuffled": gettext_lazy("Shuffle the words for each take"),
            "hide_spelling": gettext_lazy("Show a word's picture or gloss without its spelling"),
            "play_references": gettext_lazy("Let speakers listen to the reference recordings"),
            "release_references": gettext_lazy("Put the reference recordings in releases"),
            "review_policy": gettext_lazy("Review policy"),
        }
        help_texts = {
            "default_language": gettext_lazy("Such as ar, en or fr. Leave empty for Arabic. Speakers can change it."),
            "language": gettext_lazy("Such as ar, en or fr."),
        }
        error_messages = {
            "slug": {"unique": gettext_lazy("Another campaign has this short name. Choose a different one.")}
        }
        field_classes = {"slug": ShortNameField}
        widgets = {name: forms.TextInput({"dir": "auto"}) for name in ("slug", "default_language", "language")}

    def __init__(self, data: Any, campaign: Campaign | None) -> None:
        super().__init__(data, instance=campaign, initial=_initial_values(campaign), label_suffix="")
        # What the page must send back as `revision`. A new campaign has none.
        self.revision = _revision(campaign) if campaign else ""
        # The fields that both this admin and someone else have changed.
        self._conflicts: list[str] = []
        self._edited_language = False
        if campaign is None:
            return
        for name in _FIRST_FIELDS:
            del self.fields[name]
        self.fields["slug"].disabled = True
        if campaign.words_are_fixed:
            self.fields["language"].disabled = True
            self.fields["language"].help_text = _("Fixed, since a take or a model depends on it.")
        if data and data.get("revision"):
            self._keep_later_edits(data["revision"])

    def _keep_later_edits(self, revision: str) -> None:
        """Take up what others have saved since the page was opened at `revision`."""
        stored = {name: self.initial[name] for name, field in self.fields.items() if not field.disabled}
        sent = {name: self[name].data for name in stored}
        merged = stale_forms.merge(revision, sent=sent, stored=stored)
        self._conflicts = merged.conflicts
        if "language" in self.data:
            self._edited_language = bool(stale_forms.edited(revision, {"language": self.data["language"]}))
        self.data = merged.values

    def grouped(self) -> Iterator[tuple[Any, list[forms.BoundField]]]:
        """Each section's title and fields."""
        sections = {
            _("The campaign"): ("name", "slug", "default_language", "language", "words"),
            _("Consent"): self.text_fields(),
            _("Recording"): ("register", "takes_per_speaker", "shuffled", "dialect_list", "target_list", "form_list"),
            _("Long lists, strings and pictures"): _PROMPT_FIELDS,
            _("Review and training"): ("review_policy", "audit_percent", "model"),
        }
        for title, names in sections.items():
            if fields := [self[name] for name in names if name in self.fields]:
                yield title, fields

    def clean_language(self) -> str:
        """A language's code without its region, so `ar_EG` gives `ar`."""
        code = re.split("[-_]", self.cleaned_data["language"].lower())[0]
        if not re.fullmatch("[a-z]{2,3}", code):
            raise forms.ValidationError(_("Such as ar, en or fr."))
        return "ar" if code in _ARABIC_CODES else code

    def clean_block_size(self) -> int:
        return self.cleaned_data["block_size"] or self.instance.block_size

    def clean_dialect_list(self) -> list[str]:
        return campaign_lists.parse_dialects(
            self.cleaned_data["dialect_list"], self.cleaned_data.get("language", ""), self.instance.own_dialects
        )

    def clean_target_list(self) -> dict[str, int]:
        return campaign_lists.parse_targets(self.cleaned_data["target_list"], self._own_dialects())

    def clean_form_list(self) -> campaign_lists.SpokenForms:
        word_list = self.cleaned_data.get("words")
        words = word_list.words if word_list else self.instance.pk and self.instance.labels
        if not words:
            # The vocabulary has an error of its own.
            return {}
        text = self.cleaned_data["form_list"]
        return campaign_lists.parse_spoken_forms(text, Vocabulary(words), self._own_dialects())

    def clean_default_language(self) -> str:
        code = self.cleaned_data["default_language"].lower().replace("_", "-")
        if code and not LANGUAGE_CODE.fullmatch(code):
            raise forms.ValidationError(_("Such as ar, en or fr."))
        return code

    def clean_model(self) -> str:
        """A model's name. A newly chosen tagger must load, or every take would fail."""
        name = self.cleaned_data["model"]
        if name != self.instance.model_name and name in TAGGER_NAMES:
            try:
                load_model(ModelRef(name))
            except ModelUnavailable as error:
                raise forms.ValidationError(explain_error(error)) from error
        return name

    def clean(self) -> dict[str, Any]:
        super().clean()
        for name in self._conflicts:
            message = _("Someone changed this to “%(value)s” after you opened the page. Save again to replace it.")
            self.add_error(name, message % {"value": self._stored_text(name)})
        if self._edited_language and self.fields["language"].disabled:
            message = _("This became fixed after you opened the page. Save again to keep it as it is.")
            self.add_error("language", message)
        return self.cleaned_data

    def _stored_text(self, name: str) -> str:
        if isinstance(self.fields[name], TextsField):
            return " / ".join(self.initial[name].values())
        choices = dict(getattr(self.fields[name], "choices", ()))
        return str(choices.get(self.initial[name], self.initial[name]))

    def _own_dialects(self) -> list[str]:
        """The dialects on offer, and those that stored targets and spoken forms still name."""
        return [*self.instance.targets, *self.instance.spoken_forms, *self.cleaned_data.get("dialect_list", [])]

    def already_stored(self) -> Campaign | None:
        """The campaign that has this new one's slug and all its settings, as when Back and Save repeat a form."""
        if list(self.errors) != ["slug"] or not self.has_error("slug", "unique"):
            return None
        campaign = Campaign.objects.get(slug=self["slug"].data.strip())
        stored = CampaignForm(_initial_values(campaign), campaign)
        if not stored.is_valid():
            return None
        settings = stored.cleaned_data | campaign.consent.terms | {"words": campaign.vocabulary}
        sent = self.cleaned_data | {"words": self.cleaned_data["words"].words}
        is_same = all(settings[name] == value for name, value in sent.items())
        return campaign if is_same else None

    @transaction.atomic
    def store(self) -> Campaign:
        """Save the campaign, its consent and its model, and apply its review policy.

        Raises `Overtaken` if the campaign has changed since this form was validated.
        """
        if self.instance.pk:
            self._require_unchanged(campaigns.lock_with_speakers(self.instance.pk))
        campaign = self._save_campaign()
        if "words" in self.fields:
            changes.apply(campaign, changes.plan(campaign, self.cleaned_data["words"].entries, replace=True))
        if "text" in self.fields:
            campaigns.set_consent(campaign, **{name: self.cleaned_data[name] for name in _CONSENT_FIELDS})
        model_name = self.cleaned_data["model"]
        if model_name != campaign.model_name:
            campaign.refresh_from_db()
            promotion.choose_model(campaign, model_name, keeping_pin=True)
        queue.reorder(campaign)
        apply_policy(campaign)
        return campaign

    def _save_campaign(self) -> Campaign:
        campaign = self.save(commit=False)
        if "words" in self.fields:
            campaign.vocabulary = self.cleaned_data["words"].words
        campaign.own_dialects = self.cleaned_data["dialect_list"]
        campaign.targets = self.cleaned_data["target_list"]
        campaign.spoken_forms = self.cleaned_data["form_list"]
        # Naming the fields keeps this from undoing a promotion that happened while the form was open.
        edited = [*self.Meta.fields, "own_dialects", "targets", "spoken_forms"]
        try:
            campaign.save(update_fields=edited if campaign.pk else None)
        except IntegrityError as error:
            # Another campaign has just taken the slug.
            raise Overtaken from error
        return campaign

    def _require_unchanged(self, stored: Campaign) -> None:
        if _revision(stored) != self.revision:
            raise Overtaken
        if stored.words_are_fixed != self.fields["language"].disabled:
            raise Overtaken


def _revision(campaign: Campaign) -> str:
    return stale_forms.revision_of(_initial_values(campaign))


def _initial_values(campaign: Campaign | None) -> dict[str, Any]:
    """What each field shows at first. A new campaign starts with the default campaign's consent."""
    instance = campaign or Campaign()
    plain_fields = {name: getattr(instance, name) for name in CampaignForm.Meta.fields}
    if campaign is None:
        return {**plain_fields, **terms.for_new_campaign(), "model": TAGGER_NAMES[0]}
    return {
        **plain_fields,
        "words": lists.as_table(changes.entries_of(campaign, campaign.vocabulary)),
        "model": campaign.model_name,
        "dialect_list": "\n".join(map(dialect_name, campaign.own_dialects)),
        "target_list": campaign_lists.format_targets(campaign.targets),
        "form_list": campaign_lists.format_spoken_forms(campaign.spoken_forms),
    }
