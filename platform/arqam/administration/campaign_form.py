import re
from collections.abc import Iterator
from typing import Any

from django import forms
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from arqam.administration import stale_forms
from arqam.corpus import campaigns, dialects
from arqam.corpus.live import ModelRef, load_model
from arqam.corpus.models import Campaign
from arqam.corpus.review import queue
from arqam.corpus.review.policy import apply_policy
from arqam.corpus.spelling import fold, tidy, western_digits
from arqam.corpus.vocabulary import Vocabulary
from arqam.errors import Refused
from arqam.training.versions import promotion
from recognizer.catalogue import MODEL_NAMES
from recognizer.errors import ModelUnavailable
from recognizer.models.front_ends import TAGGER_NAMES

_MOST_WORDS = 100
_LONGEST_NAME = 100
_WORDS = ("words", "language")


def _lines(label: Any, help_text: Any, *, rows: int = 3, required: bool = False) -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "dir": "auto"})
    return forms.CharField(label=label, help_text=help_text, required=required, widget=widget, max_length=20_000)


def _items(text: str) -> list[str]:
    items = [tidy(item) for item in re.split(r"[\n,،;؛]", text) if tidy(item)]
    if any(len(item) > _LONGEST_NAME for item in items):
        raise forms.ValidationError(_("An entry is longer than 100 characters."))
    return items


class Overtaken(Exception):
    """The campaign changed between a form's validation and its saving."""


class CampaignForm(forms.ModelForm):
    words = _lines(
        gettext_lazy("Vocabulary"), gettext_lazy("In order, separated by commas or new lines."), required=True
    )
    text_ar = _lines(gettext_lazy("Consent text in Arabic"), "", rows=6)
    text_en = _lines(
        gettext_lazy("Consent text in English"),
        gettext_lazy("If you change a consent text or the licence, speakers agree again before their next take."),
        rows=6,
    )
    licence = forms.CharField(label=gettext_lazy("Licence"), max_length=200, widget=forms.TextInput({"dir": "auto"}))
    dialect_list = _lines(gettext_lazy("Dialects to offer"), gettext_lazy("Leave empty to offer the Arabic varieties."))
    target_list = _lines(gettext_lazy("Speakers wanted"), gettext_lazy("One dialect a line, such as: Egyptian = 50"))
    form_list = _lines(
        gettext_lazy("Spoken forms"), gettext_lazy("One word a line, such as: Moroccan: 2 = zuj, juj"), rows=6
    )
    takes_per_speaker = forms.IntegerField(label=gettext_lazy("Takes per speaker"), min_value=1, max_value=100)
    audit_percent = forms.IntegerField(
        label=gettext_lazy("Percent of machine-approved takes sent for audit"), min_value=1, max_value=100
    )
    model = forms.ChoiceField(label=gettext_lazy("Model"), choices=[(name, name) for name in MODEL_NAMES])

    sections = (
        (gettext_lazy("The campaign"), ("name_ar", "name_en", "slug", "language", "words")),
        (gettext_lazy("Consent"), ("text_ar", "text_en", "licence")),
        (
            gettext_lazy("Recording"),
            ("register", "takes_per_speaker", "shuffled", "dialect_list", "target_list", "form_list"),
        ),
        (gettext_lazy("Review and training"), ("review_policy", "audit_percent", "model")),
    )

    class Meta:
        model = Campaign
        fields = (
            "name_ar", "name_en", "slug", "language", "register", "takes_per_speaker", "shuffled", "review_policy",
            "audit_percent",
        )  # fmt: skip
        labels = {
            "name_ar": gettext_lazy("Name in Arabic"),
            "name_en": gettext_lazy("Name in English"),
            "slug": gettext_lazy("Short name for the link"),
            "language": gettext_lazy("Language code"),
            "register": gettext_lazy("Ask for the words"),
            "shuffled": gettext_lazy("Shuffle the words for each take"),
            "review_policy": gettext_lazy("Review policy"),
        }
        help_texts = {"language": gettext_lazy("Such as ar, en or fr.")}
        widgets = {name: forms.TextInput({"dir": "auto"}) for name in ("name_ar", "name_en", "slug", "language")}

    def __init__(self, data: Any, campaign: Campaign | None) -> None:
        super().__init__(data, instance=campaign, initial=_as_typed(campaign), label_suffix="")
        # What the page must send back as `revision`. A new campaign has none.
        self.revision = _revision(campaign) if campaign else ""
        self._conflicts: list[str] = []
        self._too_late: list[str] = []
        if campaign is None:
            return
        self.fields["slug"].disabled = True
        if campaign.words_are_fixed:
            for name in _WORDS:
                self.fields[name].disabled = True
                self.fields[name].help_text = _("Fixed, since a take or a model depends on it.")
        if data and data.get("revision"):
            self._keep_later_edits(data["revision"])

    def _keep_later_edits(self, revision: str) -> None:
        stored = {name: self.initial[name] for name, field in self.fields.items() if not field.disabled}
        merged = stale_forms.merge(revision, sent={name: self[name].data for name in stored}, stored=stored)
        self._conflicts = merged.conflicts
        self._too_late = stale_forms.edited(revision, {name: self.data[name] for name in _WORDS if name in self.data})
        self.data = merged.values

    def grouped(self) -> Iterator[tuple[Any, list[forms.BoundField]]]:
        return ((title, [self[name] for name in names]) for title, names in self.sections)

    def clean_language(self) -> str:
        code = self.cleaned_data["language"].lower().replace("_", "-").split("-")[0]
        if not re.fullmatch("[a-z]{2,3}", code):
            raise forms.ValidationError(_("Such as ar, en or fr."))
        return "ar" if code in ("ara", "arb") else code

    def clean_words(self) -> list[str]:
        words = [western_digits(word) for word in _items(self.cleaned_data["words"])]
        words = words[0].split() if len(words) == 1 else words
        if not 2 <= len(words) <= _MOST_WORDS or len({fold(word) for word in words}) < len(words):
            raise forms.ValidationError(_("Give from 2 to 100 different words."))
        return words

    def clean_dialect_list(self) -> list[str]:
        return list(dict.fromkeys(_items(self.cleaned_data["dialect_list"])))

    def clean_target_list(self) -> dict[str, int]:
        lines = self._parsed("target_list", r"(.+?) ?[=:,\t ] ?(\d{1,7})")
        return {self._dialect(name): int(count) for name, count in lines}

    def clean_form_list(self) -> dict[str, dict[str, list[str]]]:
        words = self.cleaned_data.get("words", [])
        vocabulary = Vocabulary(words)
        spoken: dict[str, dict[str, list[str]]] = {}
        for name, word, listed in self._parsed("form_list", r"(.+?) ?: ?(.+?) ?= ?(.+)") if words else ():
            try:
                label = vocabulary.word(word)
            except Refused as error:
                raise forms.ValidationError(str(error)) from error
            spoken.setdefault(self._dialect(name), {}).setdefault(label, []).extend(_items(listed))
        return spoken

    def clean_model(self) -> str:
        name = self.cleaned_data["model"]
        try:
            if name != self.instance.model_name and name in TAGGER_NAMES:
                load_model(ModelRef(name))
        except ModelUnavailable as error:
            raise forms.ValidationError(str(error)) from error
        return name

    def clean(self) -> dict[str, Any]:
        super().clean()
        for arabic, english in (("name_ar", "name_en"), ("text_ar", "text_en")):
            if not self.cleaned_data.get(arabic) and not self.cleaned_data.get(english):
                self.add_error(arabic, _("Give this in at least one language."))
        for name in self._conflicts:
            message = _("Someone changed this to “%(value)s” after you opened the page. Save again to replace it.")
            self.add_error(name, message % {"value": self._stored_text(name)})
        for name in self._too_late:
            if self.fields[name].disabled:
                self.add_error(name, _("This became fixed after you opened the page. Save again to keep it as it is."))
        return self.cleaned_data

    def _stored_text(self, name: str) -> str:
        choices = dict(getattr(self.fields[name], "choices", ()))
        return str(choices.get(self.initial[name], self.initial[name]))

    def _parsed(self, field: str, pattern: str) -> Iterator[tuple[str, ...]]:
        for line in filter(None, map(tidy, self.cleaned_data[field].splitlines())):
            if not (parts := re.fullmatch(pattern, line[:500])):
                raise forms.ValidationError(_("This line is not like the example: %(line)s") % {"line": line[:80]})
            yield parts.groups()

    def _dialect(self, typed: str) -> str:
        known = dialects.codes_by_spelling(dialects.KNOWN.values())
        stored = [*self.instance.targets, *self.instance.spoken_forms]
        known |= {fold(name): name for name in [*stored, *self.cleaned_data.get("dialect_list", [])]}
        if fold(typed) not in known:
            raise forms.ValidationError(_("“%(dialect)s” is not one of the dialects on offer.") % {"dialect": typed})
        return known[fold(typed)]

    @transaction.atomic
    def store(self) -> Campaign:
        """Raises `Overtaken` if the campaign has changed since this form was validated."""
        if self.instance.pk:
            self._require_unchanged(campaigns.lock(self.instance.pk))
        campaign = self.save(commit=False)
        given = self.cleaned_data
        campaign.vocabulary, campaign.own_dialects = given["words"], given["dialect_list"]
        campaign.targets, campaign.spoken_forms = given["target_list"], given["form_list"]
        # Naming the fields keeps this from undoing a promotion that happened while the form was open.
        edited = [*self.Meta.fields, "vocabulary", "own_dialects", "targets", "spoken_forms"]
        try:
            campaign.save(update_fields=edited if campaign.pk else None)
        except IntegrityError as error:
            # Another campaign has just taken the slug.
            raise Overtaken from error
        # Browsers send CRLF, which must not count as new wording.
        texts = {name: given[name].replace("\r\n", "\n") for name in ("text_ar", "text_en")}
        campaigns.set_consent(campaign, licence=given["licence"], **texts)
        if given["model"] != campaign.model_name:
            campaign.refresh_from_db()
            promotion.choose_model(campaign, given["model"], keeping_pin=True)
        queue.reorder(campaign)
        apply_policy(campaign)
        return campaign

    def _require_unchanged(self, stored: Campaign) -> None:
        if _revision(stored) != self.revision:
            raise Overtaken
        if stored.words_are_fixed != self.fields["words"].disabled:
            raise Overtaken


def _revision(campaign: Campaign) -> str:
    return stale_forms.revision_of(_as_typed(campaign))


def _as_typed(campaign: Campaign | None) -> dict[str, Any]:
    consent = (campaign or campaigns.find_campaign(None)).consent
    terms = {"text_ar": consent.text_ar, "text_en": consent.text_en, "licence": consent.licence}
    plain_fields = {name: getattr(campaign or Campaign(), name) for name in CampaignForm.Meta.fields}
    if campaign is None:
        return {**terms, **plain_fields, "model": TAGGER_NAMES[0]}
    name = dialects.dialect_name
    return {
        **terms,
        **plain_fields,
        "words": ", ".join(campaign.vocabulary),
        "model": campaign.model_name,
        "dialect_list": "\n".join(campaign.own_dialects),
        "target_list": "\n".join(f"{name(code)} = {count}" for code, count in campaign.targets.items()),
        "form_list": "\n".join(
            f"{name(code)}: {word} = {'، '.join(spellings)}"
            for code, words in campaign.spoken_forms.items()
            for word, spellings in words.items()
        ),
    }
