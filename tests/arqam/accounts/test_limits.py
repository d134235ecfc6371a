"""Every route, as an admin and as a key that are limited to one campaign."""

import re
import uuid

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import URLResolver, get_resolver

from arqam.accounts.access import is_for_staff
from arqam.accounts.credentials.keys import create_key
from arqam.accounts.models import Scope
from arqam.corpus.models import Campaign, Import, Participant, Review, Stage
from arqam.privacy import withdrawal
from arqam.releases.models import Release
from tests import sounds
from tests.cast import Visitor, approve

# What only those with no limit may reach. Any other guarded route must be known to server/routes.py.
WHOLE_INSTANCE = """
    admin/new-campaign/ admin/languages/ admin/team/ admin/invitations/ admin/keys/ admin/notices/ admin/status/ metrics
"""


def walk(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from walk(pattern.url_patterns, route)
        elif is_for_staff(pattern.callback) or hasattr(getattr(pattern.callback, "cls", None), "spend"):
            yield route


GUARDED = [*walk(get_resolver().url_patterns), "metrics"]
OF_A_CAMPAIGN = [route for route in GUARDED if not route.startswith(tuple(WHOLE_INSTANCE.split()))]


@pytest.fixture
def rows(vowels, reviewer):
    """One row of each kind that a path can name, all in `vowels`."""
    take = Visitor(vowels).record()
    approve(reviewer, take)
    return {
        "slug": vowels.slug,
        "arrival_id": uuid.uuid4(),
        "take_id": take.pk,
        "clip_id": take.clips.first().pk,
        "int:speaker_id": take.speaker_id,
        "uuid:speaker_id": take.speaker.public_id,
        "review_id": Review.objects.get().pk,
        "source_id": vowels.sources.create(key="a", name="a").pk,
        "import_id": Import.objects.create(campaign=vowels, plan={}, total=0, status="done").pk,
        "participant_id": Participant.objects.create(campaign=vowels).pk,
        "question_id": vowels.questions.create(key="q", text={"en": "?"}, kind="text").pk,
        "release_id": Release.objects.create(campaign=vowels, format="kaldi").pk,
        "run_id": (run := vowels.runs.create(experiment=vowels.experiments.create(preset="sweep"))).pk,
        "experiment_id": run.experiment_id,
        "test_set_id": (outside := vowels.test_sets.create(split="outside", name="outside")).pk,
        "outside_speaker_id": (outside_speaker := outside.speakers.create()).pk,
        "recording_id": outside_speaker.recordings.create(words=["aa"]).pk,
        "evaluation_id": vowels.evaluations.create(test_set=outside, origin="table", model="theirs").pk,
    }


def address(route, rows):
    return "/" + re.sub(r"<(\w+:(\w+))>", lambda part: str(rows.get(part[1], rows.get(part[2], 1))), route)


def limited(admin, campaign):
    """A function from a route to the client for it: the admin, or a key with every scope."""
    admin.user.limit_to([campaign.pk])
    key = create_key("limited", Scope.values, campaign_ids=[campaign.pk])
    program = Client(headers={"Authorization": f"Bearer {key}"})
    return lambda route: program if route.startswith(("api/", "metrics")) else admin


def is_kept_out(response):
    return response.status_code == 403 and b"campaign_not_allowed" in response.content


@pytest.mark.parametrize("method", ["get", "post", "put", "delete"])
def test_no_route_reaches_another_campaign(admin, digits, rows, method):
    client_for = limited(admin, digits)
    for route in GUARDED:
        # Where the path has a row, the query claims that it is in the user's own campaign.
        claimed = digits.slug if re.search(r":(slug|\w+_id)>", route) else "vowels"
        response = getattr(client_for(route), method)(f"{address(route, rows)}?campaign={claimed}")
        assert is_kept_out(response), f"{route}: does `rows` have a row for each part of its path?"


def test_every_route_of_a_campaign_is_open_within_the_limit(admin, vowels, rows):
    client_for = limited(admin, vowels)
    closed = [route for route in GUARDED if is_kept_out(client_for(route).get(address(route, rows)))]
    assert closed == [route for route in GUARDED if route not in OF_A_CAMPAIGN], "List it in server/routes.py"


def test_no_page_shows_another_campaign_when_none_is_asked_for(admin, digits, vowels, rows):
    Visitor(vowels).record()
    client_for = limited(admin, digits)
    for route in OF_A_CAMPAIGN:
        if "<" not in route.replace("<slug:slug>", ""):
            response = client_for(route).get(address(route, {"slug": digits.slug}))
            assert response.status_code < 500, route
            assert b"vowels" not in response.getvalue().lower(), route


def test_ids_in_a_query_or_a_body_keep_to_the_limit(admin, digits, vowels, rows):
    program = limited(admin, digits)("api/")
    assert is_kept_out(admin.get(f"/review/?take={rows['take_id']}"))
    assert is_kept_out(admin.post("/review/speakers/merge/", {"speaker": [rows["int:speaker_id"], 999]}))
    assert is_kept_out(admin.post(f"/admin/campaigns/{digits.slug}/manage/", {"slug": "copy", "name_en": "Copy"}))
    for path in ("runs", "releases"):
        response = program.post(f"/api/v1/{path}/", {"campaign": "vowels"}, content_type="application/json")
        assert is_kept_out(response) and "vowels" not in response.text
    take = {"speaker": rows["uuid:speaker_id"], "audio": SimpleUploadedFile("take", sounds.wav(sounds.WORDS))}
    assert program.post("/api/v1/takes/", take).json()["code"] == "unknown_speaker"
    withdrawal.withdraw(vowels.speakers.get())
    assert is_kept_out(program.delete(f"/api/v1/speakers/{rows['uuid:speaker_id']}/"))


def test_the_only_campaign_is_the_default(admin, vowels):
    program = limited(admin, vowels)("api/")
    assert admin.get("/review/").context["campaign"] == vowels
    assert [row["slug"] for row in program.get("/api/v1/campaigns/").json()["results"]] == ["vowels"]
    assert program.get("/api/v1/runs/").status_code == 200


def test_another_campaigns_draft_is_as_hidden_as_it_is_from_anyone(admin, digits, vowels):
    Campaign.objects.update(stage=Stage.DRAFT)
    limited(admin, digits)
    assert admin.get("/c/vowels/").status_code == 404
    assert admin.get(f"/c/{digits.slug}/").status_code == 200


def test_deleting_someones_last_campaign_opens_no_other(admin, vowels):
    program = limited(admin, vowels)("api/")
    vowels.delete()
    assert admin.get("/review/").status_code == 403
    assert is_kept_out(program.get("/api/v1/runs/"))
