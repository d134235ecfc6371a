"""Which campaigns a request is about, from its route. A route is known by its name, or else by its pattern.

What is not listed here is closed to people and keys that are limited to campaigns.
"""

from typing import Any
from uuid import UUID

from django.apps import apps
from django.http import HttpRequest

from arqam.corpus.models import Campaign, Speaker, Tombstone
from arqam.web.ids import parse_id, parse_uuid
from recognizer.text.spelling import without_nul

# A part of a path that is a row's id: the row's model, and the way from it to its campaign.
_ROWS = {
    "clip_id": ("corpus.Clip", "campaign"),
    "evaluation_id": ("training.Evaluation", "campaign"),
    "experiment_id": ("training.Experiment", "campaign"),
    "import_id": ("corpus.Import", "campaign"),
    "outside_speaker_id": ("training.OutsideSpeaker", "test_set__campaign"),
    "participant_id": ("corpus.Participant", "campaign"),
    "question_id": ("corpus.Question", "campaign"),
    "recording_id": ("training.OutsideRecording", "speaker__test_set__campaign"),
    "release_id": ("releases.Release", "campaign"),
    "review_id": ("corpus.Review", "take__campaign"),
    "run_id": ("training.TrainingRun", "campaign"),
    "source_id": ("corpus.Source", "campaign"),
    "speaker_id": ("corpus.Speaker", "campaign"),
    "take_id": ("corpus.Take", "campaign"),
    "test_set_id": ("training.TestSet", "campaign"),
}
# Parts of a path that mean something only within a campaign.
_WITHIN_A_CAMPAIGN = {"findings", "model", "number"}
# Fields of a query or a form that hold a row's id, and the part of a path that each is read as.
_FIELDS = {"speaker": "speaker_id", "take": "take_id"}

# With no campaign in their path, these take theirs from `selected_campaign`, `find_campaign` or `reachable`, which
# keep to the limit.
_CHOOSING = {
    "audit_log",
    "campaigns",
    "compare",
    "coverage",
    "desk",
    "dismiss_remaining",
    "evaluations",
    "experiments",
    "find_speaker",
    "grid",
    "imports",
    "leaderboard",
    "load_model",
    "merge",
    "models",
    "next_take",
    "pin",
    "publish",
    "rank_suspects",
    "releases",
    "review_figures",
    "score_again",
    "speakers",
    "train",
    "api/v1/audio/transcriptions",
    "api/v1/campaigns/",
    "api/v1/clips/",
    "api/v1/cross-validations/",
    "api/v1/evaluations/",
    "api/v1/models",
    "api/v1/models/",
    "api/v1/models/<slug:model>",
    "api/v1/models/<slug:model>/bundle/",
    "api/v1/models/<slug:model>/metrics/",
    "api/v1/models/<slug:model>/onnx/",
    "api/v1/participants/",
    "api/v1/predict/",
    "api/v1/predict/batch/",
    "api/v1/releases/",
    "api/v1/runs/",
    "api/v1/speakers/",
    "api/v1/takes/",
    "api/v1/test-sets/",
}
# These hold nothing of any campaign.
_OF_NO_CAMPAIGN = {
    "account",
    "api_docs",
    "change_password",
    "healthz",
    "leave_desk",
    "logout",
    "read_word_list",
    "schema",
    "start",
    "api/v1/",
}
# Pages of one campaign whose forms make another.
_MAKING_A_CAMPAIGN = {"manage_campaign"}


def route_of(request: HttpRequest) -> str:
    match = request.resolver_match
    assert match
    return match.url_name or match.route


def is_within(request: HttpRequest, campaign_ids: frozenset[int]) -> bool:
    """Whether a request is known to keep to these campaigns."""
    if not campaign_ids.issuperset(campaigns_in_path(request) | _campaigns_in_fields(request)):
        return False
    route = route_of(request)
    if route in _CHOOSING or route in _OF_NO_CAMPAIGN:
        return True
    if route in _MAKING_A_CAMPAIGN and request.method == "POST":
        return False
    parts = set(_parts(request)) - _WITHIN_A_CAMPAIGN
    return bool(parts) and parts <= {"slug", *_ROWS}


def campaigns_in_path(request: HttpRequest) -> set[int]:
    """The ids of the campaigns that the path names, or that own a row which it names."""
    return {pk for part, value in _parts(request).items() for pk in _owners(part, str(value))}


def _parts(request: HttpRequest) -> dict[str, Any]:
    assert request.resolver_match
    return request.resolver_match.kwargs


def _campaigns_in_fields(request: HttpRequest) -> set[int]:
    # The API reads its own bodies.
    sent = [request.GET] if request.path.startswith("/api/") else [request.GET, request.POST]
    named = [("slug", slug) for slug in request.GET.getlist("campaign")]
    named += [(part, value) for fields in sent for field, part in _FIELDS.items() for value in fields.getlist(field)]
    return {pk for part, value in set(named) for pk in _owners(part, value)}


def _owners(part: str, value: str) -> list[int]:
    """The id of the campaign that one part of an address leads to, if it leads to any."""
    if part == "slug":
        return list(Campaign.objects.filter(slug=without_nul(value)).values_list("pk", flat=True))
    if part not in _ROWS:
        return []
    label, to_campaign = _ROWS[part]
    model = apps.get_model(label)
    if model is Speaker and (public_id := parse_uuid(value)):
        return _owners_of_public_id(public_id)
    pk = parse_uuid(value) if model._meta.pk.get_internal_type() == "UUIDField" else parse_id(value.strip())
    return list(model._base_manager.filter(pk=pk).values_list(to_campaign, flat=True))


def _owners_of_public_id(public_id: UUID) -> list[int]:
    present = Speaker.objects.filter(public_id=public_id).values_list("campaign", flat=True)
    withdrawn = Tombstone.objects.filter(speaker_id=public_id).values_list("campaign", flat=True)
    return [*present, *withdrawn]
