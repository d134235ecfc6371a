"""Many clips at once: one word's, or those whose labels look most suspect."""

import re
from collections import Counter

import numpy as np
from django.contrib import messages
from django.core.paginator import Page
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from arqam.accounts.access import StaffRequest, reviewers_only
from arqam.corpus import totals
from arqam.corpus.models import Campaign, Clip, ClipStatus, RejectReason
from arqam.corpus.review import decisions, queue, suspects, votes
from arqam.corpus.review.decisions import Result
from arqam.errors import Refused
from arqam.jobs.celery import publish
from arqam.review import summaries
from arqam.review.filters import FilterForm
from arqam.web.paging import Ranking, page_of
from arqam.web.selection import selected_campaign

_CLIPS_PER_PAGE = 48
_SUSPECT = "suspect"
_VIEWS = {
    ClipStatus.PENDING.value: ClipStatus.PENDING.label,
    ClipStatus.APPROVED.value: ClipStatus.APPROVED.label,
    ClipStatus.REJECTED.value: ClipStatus.REJECTED.label,
    _SUSPECT: _("Suspect labels"),
}
# A ticked box holds a clip's id, and the stamp of what the page showed of it.
_TICKED_BOX = re.compile(r"(?P<clip_id>[0-9]{1,18}):(?P<stamp>\w+)")
_REPORTS = {
    Result.DONE: (messages.SUCCESS, _("Clips saved: %(count)d.")),
    Result.UNLABELLED: (messages.WARNING, _("Clips not approved, as they have no word: %(count)d. Relabel them.")),
    Result.CHANGED: (messages.ERROR, _("Clips not saved, as they had changed since the page showed them: %(count)d.")),
    Result.REPLACED: (messages.ERROR, _("Clips not saved, as others have replaced them: %(count)d.")),
    Result.GONE: (messages.ERROR, _("Clips not saved, as they have been deleted: %(count)d.")),
}


@reviewers_only
def grid(request: StaffRequest) -> HttpResponse:
    """A page of clips on a GET. A POST approves, relabels or rejects the ticked ones."""
    form = FilterForm(request)
    if request.method == "POST":
        try:
            _decide(request, form.campaign)
        except Refused as error:
            messages.error(request, str(error))
        return redirect(request.get_full_path())
    showing = request.GET.get("show", "")
    if showing not in _VIEWS:
        showing = ClipStatus.PENDING
    page = _page(request, showing, form.filters())
    disputes = votes.disputes(page)
    context = {
        "campaign": form.campaign,
        "form": form,
        "showing": showing,
        "views": _VIEWS.items(),
        "page": page,
        "tiles": [(clip, decisions.stamp(clip), _standing(clip, disputes)) for clip in page],
        "reasons": RejectReason.choices,
    }
    return render(request, "review/grid.html", context)


def _standing(clip: Clip, disputes: dict[int, list[str]]) -> str:
    """Why a clip was rejected, or how it is disputed."""
    if clip.status == ClipStatus.REJECTED:
        return summaries.rejection(clip.reject_reason)
    return summaries.dispute(disputes[clip.pk]) if clip.pk in disputes else ""


def _page(request: StaffRequest, showing: str, filters: queue.Filters) -> "Page[Clip]":
    campaign = filters.campaign
    clips = Clip.objects.prefetch_related("take__speaker")
    status = ClipStatus.APPROVED if showing == _SUSPECT else showing
    selection = totals.Selection([status], filters.label, filters.dialect, speaker=filters.speaker, flag=filters.flag)
    ids = totals.select(campaign, selection, by_label=showing != _SUSPECT)
    if showing == _SUSPECT:
        return page_of(request, Ranking(*totals.suspicions(campaign, ids)), _CLIPS_PER_PAGE, clips)
    if showing == ClipStatus.PENDING and votes.needed(campaign) > 1:
        voted = campaign.clips.filter(status=status).exclude(queue.open_to(request.user, campaign)).order_by()
        ids = ids[~np.isin(ids, np.fromiter(voted.values_list("pk", flat=True), int))]
    return page_of(request, ids, _CLIPS_PER_PAGE, clips)


def _decide(request: StaffRequest, campaign: Campaign) -> None:
    """Apply the form's action to the ticked clips, and report what became of them."""
    boxes = map(_TICKED_BOX.fullmatch, request.POST.getlist("clip"))
    stamps = {int(box["clip_id"]): box["stamp"] for box in boxes if box}
    if not stamps:
        raise Refused(str(_("No clip was selected, so nothing was saved.")))
    match request.POST.get("action"):
        case "approve":
            results = decisions.decide_clips(campaign, request.user, stamps)
        case "relabel":
            results = decisions.decide_clips(campaign, request.user, stamps, label=request.POST.get("label", ""))
        case "reject":
            reason = request.POST.get("reason") or RejectReason.UNCLEAR
            results = decisions.decide_clips(campaign, request.user, stamps, reason=reason)
        case _:
            raise Refused(str(_("The page is out of date. Reload it and try again.")))
    if request.GET.get("show") == _SUSPECT:
        suspects.confirm([clip_id for clip_id, result in results.items() if result == Result.DONE])
    counts = Counter(results.values())
    for result, (level, report) in _REPORTS.items():
        if counts[result]:
            messages.add_message(request, level, report % {"count": counts[result]})


@reviewers_only
@require_POST
def rank_suspects(request: StaffRequest) -> HttpResponse:
    """Have a worker rank the approved clips by how likely their labels are to be wrong."""
    campaign = selected_campaign(request)
    if publish("arqam.rank_suspects", campaign.pk, queue="training"):
        messages.success(request, _("The labels are being checked. Reload this page in a minute."))
    else:
        messages.error(request, _("The check did not start: the workers cannot be reached. Try again shortly."))
    return redirect(reverse("grid", query={**request.GET.dict(), "campaign": campaign.slug, "show": _SUSPECT}))
