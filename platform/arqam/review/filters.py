from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from arqam.corpus.dialects import dialect_name
from arqam.corpus.review.queue import Filters
from arqam.web.selection import selected_campaign
from arqam.web.template_tags import FLAG_NAMES

_ANY: list[tuple[str, Any]] = [("", _("All"))]


class FilterForm(forms.Form):
    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET, label_suffix="")
        self.campaign = selected_campaign(request)
        spoken = self.campaign.speakers.exclude(dialect="").values_list("dialect", flat=True).distinct()
        for name, label, choices in (
            ("dialect", _("Dialect"), [(code, dialect_name(code)) for code in sorted(spoken)]),
            ("label", _("Word"), [(word, word) for word in self.campaign.vocabulary]),
            ("flag", _("Flag"), [(str(flag), name) for flag, name in FLAG_NAMES.items()]),
        ):
            self.fields[name] = forms.ChoiceField(label=label, choices=_ANY + choices, required=False)
        self.fields["speaker"] = forms.IntegerField(
            required=False, min_value=1, max_value=2**62, widget=forms.HiddenInput
        )

    def filters(self) -> Filters:
        """A value that is not on offer filters nothing."""
        self.is_valid()
        return Filters(self.campaign, **self.cleaned_data)
