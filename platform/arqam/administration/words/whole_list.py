"""The pages for a campaign's list as a whole: seeing it, adding to it, and giving it pictures."""

import hashlib
from dataclasses import dataclass

from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from arqam.accounts.access import StaffRequest, admins_only
from arqam.accounts.receipts import Done, once
from arqam.administration.words import changes
from arqam.administration.words.forms import ListForm
from arqam.corpus import campaigns, totals
from arqam.corpus.models import Campaign, ClipStatus, WordDetails
from arqam.corpus.vocabulary import Vocabulary
from arqam.corpus.words import lists, pictures, references
from arqam.errors import Refused
from arqam.web.attachments import attachment
from arqam.web.errors import error_response
from recognizer.text.spelling import fold

_WORDS_PER_PAGE = 50
_VIEWS = {
    "": _("All"),
    "no-picture": _("With no picture"),
    "no-reference": _("With no reference"),
    "retired": _("Retired words"),
}


@dataclass(frozen=True)
class _Row:
    word: str
    gloss: str
    picture_digest: str
    reference_id: int | None
    clips: int


@admins_only
def page(request: StaffRequest, slug: str) -> HttpResponse:
    """A page of the words, with what each has and lacks."""
    campaign = get_object_or_404(Campaign, slug=slug)
    rows = _rows(campaign)
    asked = rows[: len(campaign.vocabulary)]
    narrowed = {
        "no-picture": [row for row in asked if not row.picture_digest],
        "no-reference": [row for row in asked if not row.reference_id],
        "retired": rows[len(asked) :],
    }
    sought = fold(request.GET.get("q", ""))
    shown = narrowed.get(request.GET.get("show", ""), asked)
    matching = [row for row in shown if sought in fold(f"{row.word} {row.gloss}")]
    context = {
        "campaign": campaign,
        "page": Paginator(matching, _WORDS_PER_PAGE).get_page(request.GET.get("page")),
        "views": _VIEWS.items(),
        "pictures": len(asked) - len(narrowed["no-picture"]),
        "references": len(asked) - len(narrowed["no-reference"]),
        "written_anyway": sum(not (row.gloss or row.picture_digest) for row in asked) if campaign.hide_spelling else 0,
    }
    return render(request, "administration/words/list.html", context)


def _rows(campaign: Campaign) -> list[_Row]:
    details = {row.word: row for row in campaign.word_details.defer("picture")}
    reference_ids = references.by_word(campaign)
    clips = totals.by_word(campaign, ClipStatus.APPROVED)
    rows = []
    for word in campaign.labels:
        own = details.get(word, WordDetails())
        gloss = campaign.pick(own.gloss)
        rows.append(_Row(word, gloss, own.picture_digest, reference_ids.get(word), clips.get(word, 0)))
    return rows


@admins_only
@once
def add(request: StaffRequest, slug: str) -> HttpResponse:
    """Take a list, show what it would change, and change just that once it is confirmed."""
    campaign = get_object_or_404(Campaign, slug=slug)
    form = ListForm(request.POST or None, label_suffix="")
    if form.is_valid() and "back" not in request.POST:
        try:
            return _preview_or_apply(request, campaign, form)
        except Refused as error:
            form.add_error("words", str(error))
    return render(request, "administration/words/add.html", {"campaign": campaign, "form": form})


@transaction.atomic
def _preview_or_apply(request: StaffRequest, campaign: Campaign, form: ListForm) -> HttpResponse:
    campaign = campaigns.lock_with_speakers(campaign.pk)
    word_list = form.cleaned_data["words"]
    change = changes.plan(campaign, word_list.entries, replace=form.cleaned_data["replace"])
    digest = hashlib.sha256(repr(change).encode()).hexdigest()
    if request.POST.get("confirmed") == digest:
        changes.apply(campaign, change)
        return Done(reverse("words", args=[campaign.slug]), str(_("The word list was saved.")))
    context = {
        "campaign": campaign,
        "form": form,
        "change": change,
        "digest": digest,
        "notices": [*word_list.notices, *_former_spellings(campaign, change.added)],
        "is_overtaken": "confirmed" in request.POST,
        "is_unused": changes.is_unused(campaign),
        "loses_starter": campaign.has_starter and (change.added or change.retired),
    }
    return render(request, "administration/words/confirm.html", context)


def _former_spellings(campaign: Campaign, added: list[str]) -> list[str]:
    """A warning for each new word that is an old spelling, as in a list that was saved before a respelling."""
    message = _("“%(old)s” was respelled as “%(new)s”. If you save, it becomes a separate word, with no clips.")
    vocabulary = Vocabulary.of(campaign)
    return [message % {"old": old, "new": new} for old in added if (new := vocabulary.find_as_spelled(old))]


@admins_only
@require_POST
def read(request: StaffRequest) -> HttpResponse:
    """How a file or a pasted list is read: as text for the box, and as a preview. Nothing is stored."""
    try:
        if upload := request.FILES.get("file"):
            word_list = lists.read_file(upload.name or "", upload.read(lists.MOST_BYTES + 1))
        else:
            word_list = lists.read_text(request.POST.get("text", ""), is_whole="whole" in request.POST)
    except Refused as error:
        return error_response(error, error.code)
    preview = render_to_string("administration/words/preview.html", {"list": word_list})
    return JsonResponse({"text": lists.as_table(word_list.entries), "preview": preview})


@admins_only
def download(request: StaffRequest, slug: str) -> HttpResponse:
    """The list as a CSV file, which can be edited and uploaded again."""
    campaign = get_object_or_404(Campaign, slug=slug)
    table = lists.as_table(changes.entries_of(campaign, campaign.vocabulary), ",")
    return attachment(table.encode("utf-8-sig"), f"{slug}-words.csv", "text/csv; charset=utf-8")


@admins_only
@require_POST
def add_picture(request: StaffRequest, slug: str) -> HttpResponse:
    """Store one of many pictures, which the page sends in turn."""
    campaign = get_object_or_404(Campaign, slug=slug)
    upload = request.FILES.get("file")
    try:
        if upload is None:
            raise Refused(str(_("The file is empty.")))
        words = pictures.add_by_name(campaign, upload.name or "", upload.read(pictures.MOST_BYTES + 1))
    except Refused as error:
        return error_response(error, error.code)
    return JsonResponse({"words": words})
