"""Narrowing the desk and the grid, by the fields in their address."""

from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from arqam.corpus import totals
from arqam.corpus.dialects import dialect_name
from arqam.corpus.review.queue import Filters
from arqam.web.flag_names import FLAG_NAMES
from arqam.web.ids import LARGEST_ID
from arqam.web.selection import selected_campaign
from recognizer.text.spelling import fold


def _choice_field(label: Any, choices: list[tuple[str, Any]]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", _("All")), *choices], required=False)


class FilterForm(forms.Form):
    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET, label_suffix="")
        self.campaign = selected_campaign(request)
        labels = self.campaign.labels
        # In a menu, a word of a long list is found by its first letters.
        self.words = sorted(labels, key=fold) if self.campaign.is_in_blocks else labels
        dialects = totals.speakers(self.campaign, "dialect").counts("dialect").keys() - {""}
        self.fields["dialect"] = _choice_field(_("Dialect"), [(code, dialect_name(code)) for code in sorted(dialects)])
        self.fields["label"] = _choice_field(_("Word"), [(word, word) for word in self.words])
        self.fields["flag"] = _choice_field(_("Flag"), [(str(flag), name) for flag, name in FLAG_NAMES.items()])
        self.fields["speaker"] = forms.IntegerField(
            required=False, min_value=1, max_value=LARGEST_ID, widget=forms.HiddenInput
        )

    def filters(self) -> Filters:
        """The chosen filters. A value that is not on offer filters nothing."""
        self.is_valid()
        return Filters(self.campaign, **self.cleaned_data)
