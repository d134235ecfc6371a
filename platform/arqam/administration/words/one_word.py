"""The page of one word, which its address names as `?word=`."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from arqam.accounts.access import StaffRequest, admins_only
from arqam.accounts.receipts import Done, once
from arqam.administration import stale_forms
from arqam.administration.words import changes
from arqam.administration.words.forms import WordForm
from arqam.administration.words.respelling import respell
from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, WordDetails
from arqam.corpus.words import pictures, references
from arqam.errors import Refused


@admins_only
@once
def edit(request: StaffRequest, slug: str) -> HttpResponse:
    """Respell, describe, retire or restore a word."""
    campaign = get_object_or_404(Campaign, slug=slug)
    word = request.GET.get("word", "")
    if word not in campaign.labels:
        messages.error(request, str(_gone()))
        return redirect("words", slug)
    details = _details(campaign, word)
    is_edit = request.POST.get("action") == "save"
    sent = (request.POST, request.FILES) if is_edit else ()
    form = WordForm(campaign, *sent, initial={"spelling": word, "gloss": details.gloss})
    if request.method == "POST" and (form.is_valid() or not is_edit):
        try:
            return _act(request, campaign, word, form)
        except Refused as error:
            messages.error(request, str(error))
    context = {
        "campaign": campaign,
        "word": word,
        "form": form,
        "details": details,
        "revision": _revision(details),
        "is_retired": word in campaign.retired_words,
        "reference_id": references.by_word(campaign).get(word),
    }
    return render(request, "administration/words/word.html", context)


def _gone() -> Refused:
    return Refused(_("That word has been respelled or removed. Nothing was changed."))


def _details(campaign: Campaign, word: str) -> WordDetails:
    return campaign.word_details.defer("picture").filter(word=word).first() or WordDetails()


def _revision(details: WordDetails) -> str:
    return stale_forms.revision_of({"gloss": sorted(details.gloss.items())})


@transaction.atomic
def _act(request: StaffRequest, campaign: Campaign, word: str, form: WordForm) -> Done:
    campaign = campaigns.lock_with_speakers(campaign.pk)
    if word not in campaign.labels:
        raise _gone()
    others = [other for other in campaign.vocabulary if other != word]
    match request.POST.get("action"):
        case "save":
            if request.POST.get("revision") != _revision(_details(campaign, word)):
                raise Refused(_("Someone changed the gloss after you opened the page. Save again to replace it."))
            _save(campaign, word, form.cleaned_data)
            message = _("The word was saved.")
        case "retire":
            changes.set_vocabulary(campaign, others)
            message = _("The word is no longer asked for.")
        case "restore":
            changes.set_vocabulary(campaign, list(dict.fromkeys([*campaign.vocabulary, word])))
            message = _("The word is asked for again.")
        case "remove-picture":
            pictures.set_picture(campaign, word, b"")
            message = _("The picture was removed.")
        case "discard-reference":
            references.discard(campaign, word)
            message = _("The reference was set aside. Record the references to give it another.")
        case _:
            raise Refused(_("The page is out of date. Reload it and try again."))
    return Done(reverse("words", args=[campaign.slug]), message)


def _save(campaign: Campaign, word: str, fields: dict[str, Any]) -> None:
    campaign.word_details.update_or_create(word=word, defaults={"gloss": fields["gloss"]})
    if fields["picture"]:
        pictures.set_picture(campaign, word, fields["picture"])
    respell(campaign, word, fields["spelling"])
