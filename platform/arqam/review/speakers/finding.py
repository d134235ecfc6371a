"""Finding a person who asks to withdraw, in every campaign that the admin may reach."""

from django import forms
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from arqam.accounts.access import StaffRequest, admins_only
from arqam.corpus.campaigns import reachable
from arqam.corpus.models import Speaker
from arqam.privacy import finding
from arqam.training.models import OutsideSpeaker
from arqam.web.selection import selected_campaign

_MOST_LISTED = 50


class FindForm(forms.Form):
    name = forms.CharField(
        label=_("Their name, chat name, phone number, participant ID or pseudonym"),
        help_text=_("What you type is not stored. A chat name must be whole, as the exported chat shows it."),
        max_length=200,
        widget=forms.TextInput({"dir": "auto", "autocomplete": "off", "autofocus": True}),
    )


@admins_only
def find(request: StaffRequest) -> HttpResponse:
    """The name is posted, so that it is in no address, and so in no history or log."""
    form = FindForm(request.POST or None)
    context: dict[str, object] = {"campaign": selected_campaign(request), "form": form}
    if form.is_valid():
        typed = form.cleaned_data["name"]
        among = Speaker.objects.filter(campaign__in=reachable())
        clues = finding.by_any_clue(among, typed)
        found = Speaker.objects.filter(pk__in=list(clues)[:_MOST_LISTED]).annotate(held=Count("takes"))
        outside_clues = finding.in_outside_sets(reachable(), typed)
        outside = OutsideSpeaker.objects.filter(pk__in=list(outside_clues)[:_MOST_LISTED]).order_by("pk")
        outside = outside.select_related("test_set__campaign").annotate(held=Count("recordings"))
        context |= {
            "has_searched": True,
            "found": [(speaker, clues[speaker.pk]) for speaker in found.select_related("campaign").order_by("pk")],
            "outside": [(speaker, outside_clues[speaker.pk]) for speaker in outside],
            "has_more": max(len(clues), len(outside_clues)) > _MOST_LISTED,
            "has_withdrawn": finding.has_withdrawn(reachable(), typed),
        }
    return render(request, "review/speakers/find.html", context)
