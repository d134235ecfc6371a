"""Evaluations against each other: two clip by clip, or every model on a leaderboard."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.utils.translation import gettext as _

from arqam.accounts.access import StaffRequest, researchers_only
from arqam.corpus.live import live_model
from arqam.corpus.models import Campaign, Split
from arqam.dashboards.panels import versions
from arqam.dashboards.panels.comparison import Comparison, Side
from arqam.dashboards.panels.evaluations import condition_title, dated_title, full_title
from arqam.dashboards.panels.parts.links import compare_key
from arqam.dashboards.panels.parts.names import marked_name
from arqam.dashboards.views import subjects
from arqam.dashboards.views.clips import CLIPS_PER_PAGE
from arqam.dashboards.views.responses import render_panels
from arqam.training.evaluation import lookup, results, strings, test_sets
from arqam.training.models import CLEAN, Evaluation, Occasion, Purpose, TestSet
from arqam.web.selection import selected_campaign
from recognizer.conditions import CONDITIONS

_TEST_SETS_OFFERED = 20


@researchers_only
def compare(request: StaffRequest) -> HttpResponse:
    """Compares the evaluations whose keys are `a` and `b` in the query. A side that is not given is the live model."""
    campaign = selected_campaign(request)
    choices = _comparable(campaign)
    context: dict[str, Any] = {"campaign": campaign, "choices": {key: _title(one) for key, one in choices.items()}}
    pair = _chosen_pair(request, campaign, choices)
    if pair is None:
        return render_panels(request, "dashboards/compare.html", [], context)
    first_key, second_key = map(compare_key, pair)
    first, second = _sides(request, *pair)
    comparison = Comparison(campaign, first, second)
    page: Any = Paginator(comparison.disagreement_indexes(), CLIPS_PER_PAGE).get_page(request.GET.get("page"))
    page.object_list = comparison.disagreements(page.object_list)
    context |= {
        "sides": [("a", _("First version"), first_key), ("b", _("Second version"), second_key)],
        "first": first.name,
        "second": second.name,
        "comparison": comparison,
        "page": page,
    }
    context["asked_for_one_twice"] = request.GET.get("a") == request.GET.get("b") == second_key
    compared = [_compared(request, evaluation) for evaluation in pair]
    # Where both have one test set or condition, it is named once, after both models.
    topics = [topic for one in reversed(compared) for topic in reversed(subjects.of_evaluation(one))]
    about = list(dict.fromkeys(topics))[::-1]
    return render_panels(request, "dashboards/compare.html", comparison.panels(), context, about)


def _chosen_pair(
    request: StaffRequest, campaign: Campaign, choices: dict[str, Evaluation]
) -> tuple[Evaluation, Evaluation] | None:
    """Two different evaluations. With neither in the query, the second is the newest that is no experiment's trial."""
    first = choices.get(request.GET.get("a", ""))
    second = choices.get(request.GET.get("b", ""))
    if first and second and first != second:
        return first, second
    given = second or first or min(choices.values(), key=_is_trial, default=None)
    if given is None:
        return None
    partner = _partner(campaign, given, choices.values())
    if partner is None:
        return None
    return (given, partner) if first and not second else (partner, given)


def _is_trial(evaluation: Evaluation) -> bool:
    return evaluation.version is not None and evaluation.version.run.purpose == Purpose.TRIAL


def _partner(campaign: Campaign, given: Evaluation, choices: Iterable[Evaluation]) -> Evaluation | None:
    """What to compare with: of those with clips in common, the live model, or else the newest other model."""
    live = live_model(campaign)

    def unfitness(other: Evaluation) -> tuple[bool, ...]:
        has_other_speakers = other.test_set.split != given.test_set.split or given.test_set.is_outside
        shares_no_clips = other.test_set != given.test_set and has_other_speakers
        is_live = live is not None and other.model == live.id
        is_same_model = other.model == given.model
        return shares_no_clips, is_same_model, other.condition != given.condition, not is_live, _is_trial(other)

    others = [other for other in choices if (other.model, other.condition) != (given.model, given.condition)]
    return min(others, key=unfitness, default=None)


def _comparable(campaign: Campaign) -> dict[str, Evaluation]:
    """By their keys, newest first: the evaluations that runs report, and then those that were made later."""
    finished = lookup.finished(campaign).exclude(test_set__split=Split.VALIDATION).reverse()
    own_first = sorted(finished, key=lambda evaluation: evaluation.occasion != Occasion.TRAINING)
    return {compare_key(evaluation): evaluation for evaluation in own_first}


def _title(evaluation: Evaluation) -> str:
    return marked_name(evaluation) if evaluation.occasion == Occasion.TRAINING else full_title(evaluation)


def _sides(request: StaffRequest, *pair: Evaluation) -> list[Side]:
    """Each is named by its model, unless both have the same."""
    name = _title if pair[0].model == pair[1].model else marked_name
    compared = [_compared(request, evaluation) for evaluation in pair]
    sides = zip(pair, compared, results.of_each(compared), strict=True)
    return [Side(name(chosen), heard.words, strings.counted(one)) for chosen, one, heard in sides]


def _compared(request: StaffRequest, evaluation: Evaluation) -> Evaluation | None:
    """The query may ask for a version on its validation speakers instead."""
    if request.GET.get("split") != Split.VALIDATION:
        return evaluation
    return lookup.of_version(evaluation.version, Split.VALIDATION) if evaluation.version else None


@researchers_only
def leaderboard(request: StaffRequest) -> HttpResponse:
    """Ranks the models that were scored on one test set, in one condition.

    It opens on the set with the most models, and the newest of those.
    """
    campaign = selected_campaign(request)
    entrants = _entrants(campaign)
    models = {test_set: {one.model for one in evaluations} for test_set, evaluations in entrants.items()}
    ranked = sorted(entrants, key=lambda test_set: (-len(models[test_set]), -test_set.pk))
    ranked.sort(key=lambda test_set: str(test_set.pk) != request.GET.get("test_set"))
    chosen = ranked[0] if ranked else None
    on_chosen = entrants[chosen] if chosen else []
    conditions = [name for name in CONDITIONS if any(one.condition == name for one in on_chosen)] or [CLEAN]
    condition = request.GET["condition"] if request.GET.get("condition") in conditions else conditions[0]
    panel = versions.leaderboard(one for one in on_chosen if one.condition == condition)
    offered = sorted(ranked[:_TEST_SETS_OFFERED], key=lambda test_set: -test_set.pk)
    context = {
        "campaign": campaign,
        "test_sets": [(test_set, dated_title(test_set), len(models[test_set])) for test_set in offered],
        "chosen": chosen,
        "conditions": {name: condition_title(name) for name in conditions},
        "condition": condition,
    }
    about = subjects.of_test_set(chosen, condition) if chosen else []
    return render_panels(request, "dashboards/leaderboard.html", [panel], context, about)


def _entrants(campaign: Campaign) -> dict[TestSet, list[Evaluation]]:
    """For each test set: whatever was scored on it by request, and each model's newest version that trained for it."""
    finished = lookup.finished(campaign).filter(test_set__in=test_sets.offered(campaign))
    newest: dict[tuple[object, ...], Evaluation] = {}
    for one in finished.exclude(occasion=Occasion.TRAINING, version__run__purpose=Purpose.TRIAL):
        stands_for = one.version.name if one.version and one.occasion == Occasion.TRAINING else one.model
        newest[one.test_set, one.condition, one.origin, stands_for] = one
    once_each = {(one.test_set, one.condition, one.origin, one.model): one for one in newest.values()}
    entrants = defaultdict(list)
    for evaluation in once_each.values():
        entrants[evaluation.test_set].append(evaluation)
    return entrants
