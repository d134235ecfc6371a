"""Two versions on the clips that both were scored on, whose speakers neither trained on."""

from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.utils.translation import gettext as _

from arqam.accounts.access import StaffRequest, researchers_only
from arqam.corpus.dialects import dialect_name
from arqam.corpus.models import Campaign, Clip
from arqam.dashboards import charts, downloads
from arqam.dashboards.listening import PER_PAGE
from arqam.dashboards.panels import Column, Kind, Panel
from arqam.dashboards.version import chosen_split
from arqam.training.evaluation import results
from arqam.training.evaluation.results import Results
from arqam.training.models import ModelVersion, Verdict
from arqam.web.selection import selected_campaign
from recognizer.evaluation.intervals import paired_test

_LEVEL = 0.05
# With fewer, even a win on every speaker is not significant.
_SPEAKERS_FOR_A_TEST = 6


@researchers_only
def compare(request: StaffRequest) -> HttpResponse:
    campaign = selected_campaign(request)
    choices = list(campaign.versions.exclude(verdict=Verdict.LOADED).defer("summary"))
    context: dict[str, Any] = {"campaign": campaign, "choices": choices}
    if len(choices) < 2:
        return downloads.show(request, "dashboards/compare.html", [], context)
    by_number = {str(version.number): version for version in choices}
    a, b = by_number.get(request.GET.get("a", ""), choices[1]), by_number.get(request.GET.get("b", ""), choices[0])
    first, second = _shared(*(results.load(version, chosen_split(request, version)).words for version in (a, b)))
    speakers = np.unique(first.speaker, return_inverse=True)[1]
    gains = np.bincount(speakers, second.right.astype(int) - first.right).astype(int)
    p = paired_test(gains)
    context |= {
        "sides": [("a", _("First version"), a), ("b", _("Second version"), b)],
        "a": a,
        "b": b,
        "clips": len(first),
        "mended": int((second.right & ~first.right).sum()),
        "broken": int((first.right & ~second.right).sum()),
        "p": "< 0.001" if p < 0.001 else f"{p:.3f}",
        "conclusion": _conclusion(p, len(gains), b if gains.sum() > 0 else a),
        "page": _changed(request, campaign, first, second),
    }
    return downloads.show(request, "dashboards/compare.html", _panels(campaign, a, b, first, second), context)


def _shared(first: Results, second: Results) -> tuple[Results, Results]:
    """A clip that was relabelled between the two snapshots is left out."""
    _clips, in_first, in_second = np.intersect1d(first.clip, second.clip, return_indices=True)
    same = first.said[in_first] == second.said[in_second]
    return first[in_first[same]], second[in_second[same]]


def _conclusion(p: float, speakers: int, ahead: ModelVersion) -> str:
    if speakers < _SPEAKERS_FOR_A_TEST:
        return _("Too few speakers to judge: the test needs at least six.")
    if p < _LEVEL:
        return _("%(model)s is better, by more than chance would explain.") % {"model": ahead}
    return _("The difference could be chance.")


def _panels(campaign: Campaign, a: ModelVersion, b: ModelVersion, first: Results, second: Results) -> list[Panel]:
    if not len(first):
        return []
    dialects, columns = results.trait_of(campaign, "dialect"), [Column(str(x), Kind.SCORE) for x in (a, b)]
    pairs = zip(first.by(dialects).items(), second.by(dialects).values(), strict=True)
    groups = [[dialect_name(code), one.score(), other.score()] for (code, one), other in pairs]
    words: list[list[Any]] = [
        [word, *(side[side.said == n].score() for side in (first, second))]
        for n, word in enumerate(campaign.vocabulary)
    ]
    drawn = [charts.series(str(x), [(row[0], row[n]) for row in words]) for n, x in ((1, a), (2, b))]
    overall = [_("All"), first.score(), second.score()]
    by_word = charts.bars(_("Word"), _("Accuracy"), *drawn)
    return [
        Panel("dialects", _("By dialect"), [Column(_("Dialect")), *columns], [overall, *groups]),
        Panel("words", _("By word"), [Column(_("Word")), *columns], words, chart=by_word, layout="chart"),
    ]


def _changed(request: StaffRequest, campaign: Campaign, first: Results, second: Results) -> Any:
    changed, words = np.flatnonzero(first.heard != second.heard).tolist(), [*campaign.vocabulary, ""]
    page: Any = Paginator(changed, PER_PAGE).get_page(request.GET.get("page"))
    clips = Clip.objects.select_related("take__speaker").in_bulk(first.clip[page.object_list].tolist())
    page.object_list = [
        (clips[first.clip[n]], words[first.said[n]], words[first.heard[n]], words[second.heard[n]])
        for n in page.object_list
    ]
    return page
