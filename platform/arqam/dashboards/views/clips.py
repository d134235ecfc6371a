"""The clips behind a figure."""

from typing import Any

import numpy as np
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from arqam.accounts.access import StaffRequest, researchers_only
from arqam.corpus.models import Campaign, Clip
from arqam.corpus.review import decisions
from arqam.corpus.review.decisions import Result
from arqam.dashboards.panels.parts.links import BLANK_TRAIT, NO_WORD
from arqam.dashboards.views import subjects
from arqam.dashboards.views.lookups import chosen_traits, shown_or_404
from arqam.training.evaluation import results
from arqam.training.models import Evaluation, Outcome
from arqam.web import playback
from arqam.web.formatting import isolated
from arqam.web.paging import page_of
from recognizer.audio import Ints

CLIPS_PER_PAGE = 24

_SEND_BACK_MESSAGES = {
    Result.DONE: (messages.SUCCESS, _("The clip is back in the review queue.")),
    Result.ALREADY_PENDING: (messages.INFO, _("The clip is already in the review queue.")),
    Result.CHANGED: (messages.WARNING, _("The clip was not sent: a reviewer has since relabelled it.")),
    Result.REJECTED: (messages.WARNING, _("The clip was not sent: a reviewer has already rejected it.")),
    Result.REPLACED: (messages.WARNING, _("The clip was not sent: another has replaced it.")),
    Result.BLOCKED: (messages.WARNING, _("The clip was not sent: its speaker or source is blocked.")),
    Result.GONE: (messages.WARNING, _("The clip was not sent: it has been deleted.")),
}


@researchers_only
def outcomes(request: StaffRequest, **place: Any) -> HttpResponse:
    """Lists the clips behind a cell of a dashboard, its most confident mistakes first."""
    shown = shown_or_404(request, **place)
    traits = {trait: "" if value == BLANK_TRAIT else value for trait, value in chosen_traits(request).items()}
    ids = _listed(shown.evaluation, traits, _word_filters(request, shown.campaign))
    page = page_of(
        request, ids, CLIPS_PER_PAGE, Outcome.objects.select_related("clip__take__speaker", "recording__speaker")
    )
    context = {
        "campaign": shown.campaign,
        "shown": shown,
        "page": page,
        "cell": _cell_titles(request, shown.campaign),
        "scope": [topic.title for topic in subjects.of_evaluation(shown.evaluation)],
    }
    return render(request, "dashboards/outcomes.html", context)


def _listed(evaluation: Evaluation | None, traits: dict[str, str], words: dict[str, list[str]]) -> Ints:
    """The ids of the outcomes on words with no noise added: mistakes first, and then by falling confidence."""
    if evaluation is None:
        return np.zeros(0, int)
    counted = results.counted(evaluation, **traits)
    matches = np.isnan(counted["snr_db"]) & ~counted.among("label", [""])
    for column, wanted in words.items():
        matches &= counted.among(column, wanted)
    matching = counted.where(matches)
    is_right = matching["label"] == matching.indexes("heard", matching.texts["label"])
    return matching["id"][np.lexsort((-matching["confidence"], is_right))]


def _cell_titles(request: StaffRequest, campaign: Campaign) -> list[str]:
    """What the query narrows the clips to: the word said, the word heard, and the speakers' traits."""
    # No word has the index -1.
    words = [*campaign.vocabulary, _("No word")]
    titles = [
        f"{title}: {isolated(words[int(request.GET[parameter])])}"
        for parameter, title in (("said", _("Said")), ("heard", _("Heard")))
        if parameter in request.GET
    ]
    return titles + [topic.title for topic in subjects.of_filters(campaign, chosen_traits(request))]


def _word_filters(request: StaffRequest, campaign: Campaign) -> dict[str, list[str]]:
    """Filters for the query's `said` and `heard`, which index the vocabulary."""
    words = {str(index): word for index, word in enumerate(campaign.vocabulary)}
    words[str(NO_WORD)] = ""
    filters: dict[str, list[str]] = {}
    for parameter, field in (("said", "label"), ("heard", "heard")):
        index = request.GET.get(parameter)
        if index is None:
            continue
        if index not in words:
            raise Http404
        # Figures count a retired word that was heard as no word.
        filters[field] = [words[index]] if words[index] else ["", *campaign.retired_words]
    return filters


def _scored_clip(clip_id: int) -> Clip:
    """The clip, if a model was scored on it. Researchers hear no others."""
    if not Outcome.objects.filter(clip_id=clip_id).exists():
        raise Http404
    return get_object_or_404(Clip, pk=clip_id)


@researchers_only
def audio(request: StaffRequest, clip_id: int) -> HttpResponse:
    """Plays a scored clip."""
    return playback.play_clip(request, _scored_clip(clip_id))


@researchers_only
@require_POST
def send_back(request: StaffRequest, clip_id: int) -> HttpResponse:
    """Returns a scored clip to the review queue."""
    result = decisions.send_back(_scored_clip(clip_id), request.user, label=request.POST.get("label"))
    messages.add_message(request, *_SEND_BACK_MESSAGES[result])
    next_url = request.POST.get("next", "")
    is_local = next_url.startswith("/") and url_has_allowed_host_and_scheme(next_url, None)
    return redirect(next_url if is_local else "models")
