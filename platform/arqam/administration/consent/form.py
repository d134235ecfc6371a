"""The form that makes a new version of a campaign's consent."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from arqam.administration.consent.text import ConsentTextForm
from arqam.administration.texts_field import TextsField, offer_languages
from arqam.corpus import campaigns
from arqam.corpus.consent import terms
from arqam.corpus.models import Campaign, Consent, Minors

LONGEST_CLAUSE_CHARACTERS = 1000
MOST_CLAUSES = 20

_BLANK_CLAUSES = 2
_PUBLICATION = (
    ("", gettext_lazy("Do not ask: the text covers it")),
    ("optional", gettext_lazy("Ask, and let those who decline take part")),
    ("required", gettext_lazy("Ask, and require it")),
)


class TermsForm(ConsentTextForm):
    """The text, clauses and age check. `revision` is the version that the page showed."""

    publication = forms.ChoiceField(
        label=gettext_lazy("May the recordings be published?"),
        help_text=gettext_lazy("Releases leave out whoever declines."),
        choices=_PUBLICATION,
        required=False,
    )
    publication_text = TextsField(
        label=gettext_lazy("Its wording"), max_length=LONGEST_CLAUSE_CHARACTERS, rows=2, required=False
    )
    minors = forms.ChoiceField(label=gettext_lazy("People under 18"), choices=Minors.choices)
    age_required = forms.BooleanField(label=gettext_lazy("Everyone must give their age band"), required=False)

    def __init__(self, data: Any, campaign: Campaign) -> None:
        consent = campaign.consent
        super().__init__(data, initial=consent.terms, label_suffix="")
        self.campaign = campaign
        self.revision = consent.version
        languages = list(dict.fromkeys([*campaign.languages, *sorted(consent.text)]))
        own = [clause for clause in consent.clauses if clause["key"] != terms.PUBLISH]
        self._keys = [clause["key"] for clause in own]
        self._rows = range(min(len(own) + _BLANK_CLAUSES, MOST_CLAUSES))
        self._add_clause_fields(own)
        self._show_publication(consent.clauses, languages)
        offer_languages(self, languages)

    def _add_clause_fields(self, clauses: list[dict[str, Any]]) -> None:
        for row in self._rows:
            label = _("Clause %(number)s") % {"number": row + 1}
            self.fields[f"clause{row}"] = TextsField(
                label=label, max_length=LONGEST_CLAUSE_CHARACTERS, rows=2, required=False
            )
            self.fields[f"required{row}"] = forms.BooleanField(label=_("Required"), required=False)
        for row, clause in enumerate(clauses):
            self.initial[f"clause{row}"] = clause["text"]
            self.initial[f"required{row}"] = clause["required"]

    def _show_publication(self, clauses: list[dict[str, Any]], languages: list[str]) -> None:
        suggested = {code: text for code, text in terms.PUBLISH_WORDING.items() if code in languages}
        self.initial["publication_text"] = suggested
        for clause in clauses:
            if clause["key"] == terms.PUBLISH:
                self.initial["publication"] = "required" if clause["required"] else "optional"
                self.initial["publication_text"] = clause["text"]

    def grouped(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        """Each section's title and fields."""
        yield _("Consent"), [self[name] for name in self.text_fields()]
        yield _("Publication"), [self["publication"], self["publication_text"]]
        clause_fields = [self[f"{name}{row}"] for row in self._rows for name in ("clause", "required")]
        yield _("Clauses, each with a box to tick"), clause_fields
        yield _("Age"), [self["minors"], self["age_required"]]

    def clean(self) -> dict[str, Any]:
        super().clean()
        if self.cleaned_data.get("publication") and self.cleaned_data.get("publication_text") == {}:
            self.add_error("publication_text", _("Give this in at least one language."))
        return self.cleaned_data

    @transaction.atomic
    def store(self) -> bool:
        """Save a new version if anything changed. False, with an error, if someone else has saved one meanwhile."""
        latest = campaigns.lock(self.campaign.pk).consent
        values = {name: self.cleaned_data.get(name) for name in Consent.TERMS}
        values["clauses"] = clauses = self._clauses()
        values["text"] = terms.fitted_to_clauses(self.cleaned_data["text"], clauses)
        if str(latest.version) != self.data.get("revision") and values != latest.terms:
            self.revision = latest.version
            message = _("Someone saved version %(version)s after you opened the page. Save again to replace it.")
            self.add_error("text", message % {"version": latest.version})
            return False
        campaigns.set_consent(self.campaign, **values)
        return True

    def _clauses(self) -> list[dict[str, Any]]:
        fields = self.cleaned_data
        new_keys = self._unused_keys()
        clauses = []
        for row in self._rows:
            if text := fields[f"clause{row}"]:
                key = self._keys[row] if row < len(self._keys) else next(new_keys)
                clauses.append({"key": key, "required": fields[f"required{row}"], "text": text})
        if fields["publication"]:
            is_required = fields["publication"] == "required"
            clauses.append({"key": terms.PUBLISH, "required": is_required, "text": fields["publication_text"]})
        return clauses

    def _unused_keys(self) -> Iterator[str]:
        """Keys that no version has had, so that a column of the export means one clause."""
        used = {clause["key"] for consent in self.campaign.consents.all() for clause in consent.clauses}
        candidates = (f"clause-{number}" for number in range(1, len(used) + MOST_CLAUSES + 1))
        return (key for key in candidates if key not in used)
