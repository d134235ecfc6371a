"""Making two speakers one, once the admin has seen both and chosen what is kept."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from arqam.accounts.access import StaffRequest, admins_only
from arqam.corpus import campaigns, speakers
from arqam.corpus.dialects import dialect_name
from arqam.corpus.models import AgeBand, Gender, Speaker, Split
from arqam.corpus.studies import answers
from arqam.errors import Refused
from arqam.review.speakers.listing import back_to_list, list_url, refuse_if_merged
from arqam.web.ids import parse_id
from arqam.web.selection import selected_campaign

_ANSWER_PREFIX = "answer_"


class MergeForm(forms.Form):
    """Whose name is kept, and a choice for each trait or answer in which the two differ."""

    def __init__(self, data: Any, first: Speaker, second: Speaker) -> None:
        super().__init__(data, label_suffix="")
        self.split = speakers.most_exposed((first.split, second.split))
        self._offer("kept", _("Name to keep"), {str(one.pk): str(one) for one in (first, second)})
        traits: dict[str, tuple[str, Any]] = {
            "dialect": (_("Dialect"), dialect_name),
            "gender": (_("Gender"), lambda value: Gender(value).label),
            "age_band": (_("Age"), lambda value: AgeBand(value).label),
        }
        for trait, (title, name_of) in traits.items():
            values = filter(None, [getattr(first, trait), getattr(second, trait)])
            self._offer(trait, title, {value: name_of(value) for value in values})
        given = [answers.of_speaker(first), answers.of_speaker(second)]
        for question in first.campaign.questions.all():
            values = filter(None, [of_one.get(question.key) for of_one in given])
            self._offer(_ANSWER_PREFIX + question.key, first.campaign.pick(question.text), {one: one for one in values})

    def _offer(self, name: str, title: str, choices: dict[str, str]) -> None:
        if len(choices) > 1:
            self.fields[name] = forms.ChoiceField(
                label=title, choices=list(choices.items()), initial=next(iter(choices)), widget=forms.RadioSelect
            )

    def answers(self) -> answers.Answers:
        chosen = self.cleaned_data.items()
        return {name.removeprefix(_ANSWER_PREFIX): value for name, value in chosen if name.startswith(_ANSWER_PREFIX)}


@admins_only
def merge(request: StaffRequest) -> HttpResponse:
    """Show the two speakers that `speaker` names. A POST that says which is `kept` merges them."""
    sent = request.POST if request.method == "POST" else request.GET
    ids = [pk for pk in map(parse_id, sent.getlist("speaker")) if pk]
    named = Speaker.objects.filter(pk__in=ids).first()
    campaign = named.campaign if named else selected_campaign(request)
    try:
        with transaction.atomic():
            campaigns.lock_with_speakers(campaign.pk)
            first, second = _pair(ids)
            kept = first if first == second else _merge_as_chosen(request, first, second)
            if kept is None:
                return _confirmation(request, first, second)
    except Refused as error:
        messages.error(request, str(error))
    else:
        messages.success(request, _("The two speakers are now one: %(speaker)s.") % {"speaker": kept})
    return back_to_list(request, campaign)


def _pair(ids: list[int]) -> tuple[Speaker, Speaker]:
    """The two speakers, or the same one twice if they have been made one already. Raises `Refused`."""
    chosen = list(Speaker.objects.filter(pk__in=ids).order_by("pk"))
    if len(chosen) != 2:
        raise Refused(_("Choose two different speakers of one campaign."))
    first, second = (speaker.merged_into or speaker for speaker in chosen)
    if first != second:
        for speaker in chosen:
            refuse_if_merged(speaker)
        speakers.check_mergeable(first, second)
    return first, second


def _merge_as_chosen(request: StaffRequest, first: Speaker, second: Speaker) -> Speaker | None:
    """Merge, and return who is kept. None if the admin has yet to choose, or chose from what is no longer so."""
    if "kept" not in request.POST:
        return None
    form = MergeForm(request.POST, first, second)
    if not form.is_valid() or request.POST.get("split", form.split) != form.split:
        messages.error(request, _("These speakers have changed since the page was opened. Nothing was merged."))
        return None
    kept, other = (first, second) if form.cleaned_data["kept"] == str(first.pk) else (second, first)
    speakers.merge(kept, other, traits=form.cleaned_data, answered=form.answers())
    return kept


def _confirmation(request: StaffRequest, first: Speaker, second: Speaker) -> HttpResponse:
    form = MergeForm(None, first, second)
    context = {
        "campaign": first.campaign,
        "pair": [first, second],
        "form": form,
        "split": Split(form.split).label if form.split else "",
        "moves_a_split": bool(first.split and second.split) and first.split != second.split,
        "is_blocked": first.blocked or second.blocked,
        "list_url": list_url(request, first.campaign),
    }
    return render(request, "review/speakers/merge.html", context)
