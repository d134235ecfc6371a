"""The forms that ask for an evaluation, upload a table of predictions, and add an outside test set."""

from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext_lazy as _

from arqam.corpus.live import live_model, starter_for
from arqam.corpus.models import Campaign, Split
from arqam.dashboards.panels.evaluations import condition_title, dated_title
from arqam.training.evaluation import test_sets
from arqam.training.evaluation.models import MAX_NAME_LENGTH
from arqam.training.models import CLEAN, OUTSIDE, SnapshotClip
from arqam.training.versions import promotion
from recognizer.conditions import CONDITIONS
from recognizer.models.front_ends import TAGGER_NAMES

_PAST_SETS_OFFERED = 20
_MAX_PATTERN_LENGTH = 200


class _InCampaign(forms.Form):
    """Several of these share a page, so each has a `kind` that says which was sent."""

    kind = ""

    def __init__(self, campaign: Campaign, *args: Any, **kwargs: Any) -> None:
        kwargs.update(auto_id=f"{self.kind}-%s", label_suffix="")
        super().__init__(*args, **kwargs)
        self.campaign = campaign


class _OnTestSet(_InCampaign):
    # Not checked against its menu, which a page that was left open may have outlived.
    test_set = forms.CharField(label=_("Test set"), required=False, widget=forms.Select({"translate": "no"}))
    condition = forms.ChoiceField(label=_("Condition"), initial=CLEAN)

    def __init__(self, campaign: Campaign, *args: Any, **kwargs: Any) -> None:
        super().__init__(campaign, *args, **kwargs)
        self.fields["test_set"].widget.choices = _test_set_choices(campaign)
        self._offer_conditions([(name, condition_title(name)) for name in CONDITIONS])

    def _offer_conditions(self, choices: list[tuple[str, Any]]) -> None:
        field = self.fields["condition"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices


class ModelForm(_OnTestSet):
    """Scores a version or a starter."""

    kind = "model"
    field_order = ["model"]
    model = forms.CharField(label=_("Model"), widget=forms.Select({"translate": "no"}))

    def __init__(self, campaign: Campaign, *args: Any, **kwargs: Any) -> None:
        super().__init__(campaign, *args, **kwargs)
        live = live_model(campaign)
        starters = filter(None, (starter_for(campaign, name) for name in TAGGER_NAMES))
        versions = promotion.listed(campaign).filter(retired=False)
        first = [self.initial.get("model"), live.id if live else ""]
        self.model_ids = list(filter(None, dict.fromkeys([*first, *map(str, versions), *(one.id for one in starters)])))
        self.fields["model"].widget.choices = [(model_id, model_id) for model_id in self.model_ids]

    def _offer_conditions(self, choices: list[tuple[str, Any]]) -> None:
        super()._offer_conditions([*choices, ("all", _("Every condition"))])


class TableForm(_OnTestSet):
    """Scores a table of predictions."""

    kind = "table"
    field_order = ["file", "name"]
    file = forms.FileField(
        label=_("Choose a file"),
        help_text=_("A spreadsheet with a row for each recording, and these columns:"),
        widget=forms.FileInput({"accept": ".csv,.tsv,.xlsx,.txt", "class": "unseen"}),
    )
    name = forms.CharField(
        label=_("The model's name"),
        max_length=MAX_NAME_LENGTH,
        help_text=_("A table sent again under the same name replaces the earlier one."),
        widget=forms.TextInput({"dir": "auto"}),
    )


class OutsideSetForm(_InCampaign):
    """Adds an outside test set."""

    kind = "outside"
    file = forms.FileField(
        label=_("Choose a zip file"),
        help_text=_("Labelled recordings, laid out as for an import. They join no training set or release."),
        widget=forms.FileInput({"accept": ".zip", "class": "unseen"}),
    )
    name = forms.CharField(
        label=_("The test set's name"), max_length=MAX_NAME_LENGTH, widget=forms.TextInput({"dir": "auto"})
    )
    pattern = forms.CharField(
        label=_("File-name pattern, if there is no table"),
        max_length=_MAX_PATTERN_LENGTH,
        required=False,
        widget=forms.TextInput({"dir": "ltr", "placeholder": "{label}_{speaker}_{take}.wav"}),
    )


def _test_set_choices(campaign: Campaign) -> list[tuple[object, object]]:
    frozen = SnapshotClip.objects.of(OuterRef("snapshot__series"), OuterRef("snapshot__number"))
    has_clips = Exists(frozen.filter(split=Split.TEST))
    offered = test_sets.offered(campaign)
    listed = [*offered.filter(split=OUTSIDE), *offered.filter(Q(has_clips))[:_PAST_SETS_OFFERED]]
    return [("", _("The test speakers as they are now")), *((one.pk, dated_title(one)) for one in listed)]
