"""The fields for a consent's text and licence, which a new campaign's form and the Consent tab share."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from arqam.administration.texts_field import TextsField
from arqam.corpus.texts import Texts, language_name

LONGEST_TEXT_CHARACTERS = 20_000


class ConsentTextForm(forms.Form):
    """Refuses a text that was rewritten in only some of its languages, until the admin says that they still agree."""

    text = TextsField(
        label=gettext_lazy("Consent text"),
        help_text=gettext_lazy(
            "Each line is a point. Start a heading with #. Write a link as [words](https://…). "
            "Speakers may read any of these languages, so empty those that you do not keep up to date."
        ),
        max_length=LONGEST_TEXT_CHARACTERS,
        rows=8,
    )
    languages_agree = forms.BooleanField(
        label=gettext_lazy("The languages that I did not change still say the same"), required=False
    )
    licence = forms.CharField(label=gettext_lazy("Licence"), max_length=200, widget=forms.TextInput({"dir": "auto"}))

    def text_fields(self) -> list[str]:
        """The names of the fields to show. The box appears only when there is something to confirm."""
        if self.is_bound and "text" in self.fields and _left_behind(self.initial["text"], self["text"].data):
            return ["text", "languages_agree", "licence"]
        return ["text", "licence"]

    def clean(self) -> dict[str, Any]:
        super().clean()
        is_confirmed = self.cleaned_data.pop("languages_agree", False)
        if "text" not in self.cleaned_data or is_confirmed:
            return self.cleaned_data
        if languages := _left_behind(self.initial["text"], self.cleaned_data["text"]):
            message = _(
                "Speakers would still agree to the earlier wording in: %(languages)s. "
                "Rewrite or empty it, or tick the box below."
            )
            self.add_error("text", message % {"languages": " · ".join(map(language_name, languages))})
        return self.cleaned_data


def _left_behind(before: Texts, after: Texts) -> list[str]:
    """The languages whose text stayed as it was, while another's was rewritten."""
    kept = [code for code in after if after[code] == before.get(code)]
    is_rewritten = any(code in before and code not in kept for code in after)
    return kept if is_rewritten else []
