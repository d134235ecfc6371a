"""The list of speakers, and merging and blocking them."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count, F, Q
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from arqam.accounts.access import StaffRequest, admins_only, reviewers_only
from arqam.corpus import campaigns, speakers
from arqam.corpus.models import Campaign, Clip, ClipStatus, Source, Speaker, Take
from arqam.corpus.spelling import without_nul
from arqam.errors import Refused
from arqam.review.duplicates import speakers_with_duplicates
from arqam.review.remaining import left_by_withdrawals
from arqam.web.ids import parse_id
from arqam.web.selection import selected_campaign

_SPEAKERS_PER_PAGE = 50


@reviewers_only
def speaker_list(request: StaffRequest) -> HttpResponse:
    """Each speaker's counts, and the takes that repeat another speaker's."""
    campaign = selected_campaign(request)
    search = without_nul(request.GET.get("q", "")).strip()
    listed = campaign.speakers.filter(merged_into=None).order_by("-pk")
    if search:
        listed = listed.filter(Q(name__icontains=search) | Q(public_id__istartswith=search))
    page = Paginator(listed, _SPEAKERS_PER_PAGE).get_page(request.GET.get("page"))
    counts = _counts_by_speaker(list(page))
    sources = _sources_by_speaker(list(page))
    context = {
        "campaign": campaign,
        "search": search,
        "page": page,
        "rows": [(speaker, counts.get(speaker.pk, {}), sources[speaker.pk]) for speaker in page],
        "duplicates": speakers_with_duplicates(campaign),
        "remaining": left_by_withdrawals(campaign) if request.user.is_admin else [],
    }
    return render(request, "review/speakers.html", context)


def _counts_by_speaker(listed: list[Speaker]) -> dict[int, Any]:
    """By speaker's id: how many `takes` they have, and how many clips of each status."""
    clips = Clip.objects.unblocked().filter(take__speaker__in=listed)
    by_speaker = clips.values(speaker=F("take__speaker")).order_by()
    by_status = {status: Count("pk", filter=Q(status=status)) for status in ClipStatus.values}
    rows = by_speaker.annotate(takes=Count("take", distinct=True), **by_status)
    return {row["speaker"]: row for row in rows}


def _sources_by_speaker(listed: list[Speaker]) -> dict[int, list[Source]]:
    """By speaker's id: the sources of their takes, as the campaign's page lists them."""
    imported = Take.objects.filter(speaker__in=listed).exclude(source=None)
    # Takes that wait for a licence are listed under the source that they wait for.
    shown_source = Coalesce("source__waits_for", "source")
    pairs = sorted(imported.values_list("speaker", shown_source).order_by().distinct())
    sources = Source.objects.defer("note_digests").in_bulk({source_id for _speaker_id, source_id in pairs})
    by_speaker = defaultdict(list)
    for speaker_id, source_id in pairs:
        by_speaker[speaker_id].append(sources[source_id])
    return by_speaker


@admins_only
@require_POST
def merge(request: StaffRequest) -> HttpResponse:
    """Make the two ticked speakers one."""
    ids = [pk for pk in map(parse_id, request.POST.getlist("speaker")) if pk]
    chosen = list(Speaker.objects.filter(pk__in=ids).order_by("pk"))
    try:
        kept = _merge_once(chosen)
        messages.success(request, _("The two speakers are now one: %(speaker)s.") % {"speaker": kept})
    except Refused as error:
        messages.error(request, str(error))
    return _back_to_list(request, chosen[0].campaign if chosen else selected_campaign(request))


@transaction.atomic
def _merge_once(chosen: list[Speaker]) -> Speaker:
    """Merges two speakers unless they are one person already, and returns that person."""
    if chosen:
        campaigns.lock(chosen[0].campaign_id)
    current = list(Speaker.objects.filter(pk__in=[speaker.pk for speaker in chosen]).order_by("pk"))
    if len(current) != 2:
        raise Refused(_("Choose two different speakers of one campaign."))
    first, second = (speaker.merged_into or speaker for speaker in current)
    if first != second:
        for speaker in current:
            _refuse_if_merged(speaker)
        speakers.merge(*current)
    return first


@admins_only
@require_POST
def block(request: StaffRequest, speaker_id: int) -> HttpResponse:
    """Block a speaker, or unblock them if the address has `?undo`."""
    speaker = Speaker.objects.filter(pk=speaker_id).first()
    if speaker is None:
        messages.error(request, _("That speaker has been withdrawn, so nothing was changed."))
        return _back_to_list(request, selected_campaign(request))
    blocked = "undo" not in request.GET
    try:
        _set_blocked(speaker, blocked)
    except Refused as error:
        messages.error(request, str(error))
        return _back_to_list(request, speaker.campaign)
    if blocked:
        messages.success(request, _("%(speaker)s is blocked.") % {"speaker": speaker})
    elif speaker.takes.blocked().exists():
        report = _("%(speaker)s is unblocked, but their takes from a blocked source are still left out.")
        messages.warning(request, report % {"speaker": speaker})
    else:
        messages.success(request, _("%(speaker)s is no longer blocked.") % {"speaker": speaker})
    return _back_to_list(request, speaker.campaign)


@transaction.atomic
def _set_blocked(speaker: Speaker, blocked: bool) -> None:
    campaigns.lock(speaker.campaign_id)
    for current in Speaker.objects.filter(pk=speaker.pk):
        _refuse_if_merged(current)
        current.blocked = blocked
        current.save(update_fields=["blocked"])


def _refuse_if_merged(speaker: Speaker) -> None:
    if speaker.merged_into:
        report = _("%(speaker)s has since been merged into %(other)s, so nothing was changed.")
        raise Refused(report % {"speaker": speaker, "other": speaker.merged_into})


def _back_to_list(request: StaffRequest, campaign: Campaign) -> HttpResponse:
    """Redirects to the list as it was shown: the same campaign, search and page."""
    place = {name: request.GET[name] for name in ("q", "page") if request.GET.get(name)}
    return redirect(reverse("speakers", query={"campaign": campaign.slug, **place}))
