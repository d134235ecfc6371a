"""The clips behind a figure."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, F, When
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from arqam.accounts.access import StaffRequest, researchers_only
from arqam.corpus.models import Clip
from arqam.corpus.review import decisions
from arqam.corpus.review.decisions import Result
from arqam.dashboards.version import chosen_split, chosen_traits, find
from arqam.training.evaluation import results
from arqam.training.models import Outcome
from arqam.web import playback

PER_PAGE = 24

_SENT_BACK = {
    Result.DONE: (messages.SUCCESS, _("The clip is back in the review queue.")),
    Result.ALREADY_PENDING: (messages.INFO, _("The clip is already in the review queue.")),
    Result.CHANGED: (messages.WARNING, _("The clip was not sent: a reviewer has since relabelled it.")),
    Result.REJECTED: (messages.WARNING, _("The clip was not sent: a reviewer has already rejected it.")),
    Result.REPLACED: (messages.WARNING, _("The clip was not sent: another has replaced it.")),
    Result.BLOCKED: (messages.WARNING, _("The clip was not sent: its speaker or source is blocked.")),
    Result.GONE: (messages.WARNING, _("The clip was not sent: it has been deleted.")),
}


@researchers_only
def outcomes(request: StaffRequest, slug: str, number: int) -> HttpResponse:
    version, traits = find(slug, number), chosen_traits(request)
    listed = results.counted(version, chosen_split(request, version)).filter(snr_db=None).exclude(label="")
    # A dash asks for the speakers who gave no answer.
    listed = listed.filter(**{f"clip__take__speaker__{name}": "" if x == "-" else x for name, x in traits.items()})
    words = {str(index): word for index, word in enumerate(version.campaign.vocabulary)} | {"-1": ""}
    chosen: dict[str, Any] = {name: words.get(request.GET[name]) for name in ("said", "heard") if name in request.GET}
    if None in chosen.values():
        raise Http404
    listed = listed.filter(**{"label" if name == "said" else name: word for name, word in chosen.items()})
    wrong_first = listed.order_by(Case(When(label=F("heard"), then=1), default=0), "-confidence", "pk")
    page = Paginator(wrong_first.select_related("clip__take__speaker"), PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "dashboards/outcomes.html", {"version": version, "page": page})


def _scored_clip(clip_id: int) -> Clip:
    """Researchers hear the clips that a model was scored on, and no others."""
    if not Outcome.objects.filter(clip_id=clip_id).exists():
        raise Http404
    return get_object_or_404(Clip, pk=clip_id)


@researchers_only
def audio(request: StaffRequest, clip_id: int) -> HttpResponse:
    return playback.play_clip(request, _scored_clip(clip_id))


@researchers_only
@require_POST
def send_back(request: StaffRequest, clip_id: int) -> HttpResponse:
    result = decisions.send_back(_scored_clip(clip_id), request.user, label=request.POST.get("label"))
    messages.add_message(request, *_SENT_BACK[result])
    back = request.POST.get("next", "")
    return redirect(back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else "models")
