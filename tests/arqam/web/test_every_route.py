"""Every route, as every role. A route that is not listed here fails the test."""

import re
import uuid

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from arqam.accounts.credentials.keys import create_key
from arqam.accounts.models import Scope
from tests.cast import Visitor

STAFF = {
    "admin": """
        admin/ admin/new-campaign/ admin/campaigns/*/ admin/campaigns/*/edit/ admin/campaigns/*/pause/
        admin/campaigns/*/consent/ admin/campaigns/*/consent/*/ admin/campaigns/*/consent/agreements.csv
        admin/campaigns/*/manage/ admin/campaigns/*/manage/settings.json admin/campaigns/*/manage/delete/
        admin/new-campaign/from-file/ admin/new-campaign/from-instance/ admin/new-campaign/from-instance/*/
        admin/campaigns/*/manage/pack/
        admin/campaigns/*/access/ admin/campaigns/*/access/links.csv admin/campaigns/*/stage/
        admin/campaigns/*/retry/ admin/sources/*/ admin/speakers/*/withdraw/ admin/imports/ admin/imports/*/
        admin/team/ admin/team/*/access/ admin/keys/*/revoke/ admin/status/ admin/status/retry/
        admin/languages/ admin/languages/*/ admin/languages/*/delete/
        admin/campaigns/*/recruiting/ admin/campaigns/*/participants/ admin/campaigns/*/questions/
        admin/campaigns/*/questions/new/ admin/campaigns/*/questions/*/ admin/campaigns/*/questions/*/delete/
        admin/word-list/ admin/campaigns/*/words/ admin/campaigns/*/words/add/ admin/campaigns/*/words/download/
        admin/campaigns/*/words/pictures/ admin/campaigns/*/words/word/ c/*/references/
        admin/team/*/ admin/team/*/reset/ admin/invitations/*/cancel/ admin/audit/
        admin/notices/ admin/notices/test/ admin/notices/*/delete/ review/speakers/find/ review/speakers/*/dialect/
        review/speakers/merge/ review/speakers/dismiss/ review/speakers/*/block/
        models/train/ models/pin/ models/load/ models/publish/ admin/outside-speakers/*/withdraw/
    """,
    "admin reviewer": """
        review/ review/next/ review/takes/*/ review/takes/*.wav review/clips/*.wav review/undo/*/ review/grid/
        review/leave/ review/grid/rank/ review/speakers/ review/figures/
    """,
    "admin researcher": """
        models/ models/runs/*/cancel/ models/compare/ models/leaderboard/ models/coverage/ models/clips/*.wav
        models/clips/*/send-back/ models/*/*/ models/*/*/clips/ models/*/*/report/ models/*/*/tensorboard/
        models/*/*/bundle/ models/*/*/repeat/ experiments/ experiments/*/ experiments/*/cancel/ releases/
        releases/*/download/ releases/*/withdrawn/ evaluations/*/ evaluations/*/clips/ evaluations/*/report/
        evaluations/ evaluations/*/delete/ evaluations/recordings/*.wav evaluations/test-sets/*/delete/
        models/score-again/
    """,
    "admin reviewer researcher": "start/ account/ account/password/",
}
KEYED = {
    "predict": "api/v1/predict/ api/v1/predict/batch/ api/v1/audio/transcriptions api/v1/models api/v1/models/*",
    "submit": "api/v1/speakers/ api/v1/speakers/*/ api/v1/speakers/*/prompt/ api/v1/takes/ api/v1/takes/*/",
    "review": "api/v1/clips/ api/v1/clips/*/audio/ api/v1/clips/*/review/",
    "train": "api/v1/runs/ api/v1/runs/*/ api/v1/runs/*/cancel/ api/v1/cross-validations/ api/v1/cross-validations/*/",
    "evaluate": """
        api/v1/evaluations/ api/v1/evaluations/*/ api/v1/evaluations/*/metrics/ api/v1/test-sets/ api/v1/test-sets/*/
    """,
    "metrics": "api/v1/models/ api/v1/models/*/metrics/",
    "releases": """
        api/v1/models/*/bundle/ api/v1/models/*/onnx/ api/v1/releases/ api/v1/releases/*/ api/v1/releases/*/download/
    """,
    "participants": "api/v1/participants/ api/v1/participants/*/",
    "monitor": "metrics",
    " ".join(Scope.values): "api/v1/campaigns/",
}
OWN_SPEAKER = "c/*/takes/*/ c/*/mine/takes/*.wav c/*/mine/clips/*.wav"
ANY_SPEAKER = "c/*/record/ c/*/mine/ c/*/mine/consent/ c/*/mine/download/ c/*/mine/withdraw/"
# Those with a secret in their path or their form have tests of their own.
OPEN = """
    / c/*/ c/*/try/ c/*/next-person/ c/*/dashboard/ s/*/ takes/ join/*/ login/ logout/ language/ healthz
    reset/ reset/*/*/ c/*/preview/ c/*/preview/*/
    c/*/references/*.wav c/*/references/*/keep/ pictures/*.webp
    s/ c/*/my-turn/ api/v1/ api/v1/schema/ api/v1/docs/
"""


def walk(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from walk(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


ROUTES = {re.sub("<.*?>", "*", route) or "/": route for route in walk(get_resolver().url_patterns)}


def addresses(listed, **samples):
    samples = {"uuid": uuid.uuid4(), "int": 999, "slug": "vowels", "str": "x"} | samples
    return ["/" + re.sub(r"<(\w+):\w+>", lambda kind: str(samples[kind[1]]), ROUTES[name]) for name in listed.split()]


@pytest.fixture
def cast(admin, reviewer, researcher, vowels):
    keys = {scope: Client(headers={"Authorization": f"Bearer {create_key(scope, [scope])}"}) for scope in Scope.values}
    people = {"admin": admin, "reviewer": reviewer, "researcher": researcher}
    return {**people, "speaker": Visitor(vowels).client, "outsider": Client(), **keys}


def test_no_route_is_unknown():
    assert sorted(ROUTES) == sorted(
        " ".join([*STAFF.values(), *KEYED.values(), OWN_SPEAKER, ANY_SPEAKER, OPEN]).split()
    )


@pytest.mark.parametrize("method", ["get", "post"])
def test_a_guarded_route_admits_those_listed_and_no_others(cast, method):
    for allowed, listed in (STAFF | KEYED).items():
        for address in addresses(listed):
            for name, client in cast.items():
                response = getattr(client, method)(address)
                refused = response.status_code in (401, 403) or response.get("Location", "").startswith("/login/")
                assert refused != (name in allowed.split()) and response.status_code < 500, (address, name)


def test_a_speakers_pages_are_theirs_alone(cast, vowels):
    take = (owner := Visitor(vowels)).record()
    for listed in (OWN_SPEAKER, ANY_SPEAKER):
        for address in addresses(listed, uuid=take.pk, int=take.clips.first().pk):
            admitted = {name for name, client in cast.items() if client.get(address).status_code == 200}
            assert admitted == ({"speaker"} if listed == ANY_SPEAKER else set()), address
            assert owner.client.get(address).status_code == 200


def test_an_open_route_asks_nobody_to_sign_in_and_carries_the_policy(cast):
    for address in addresses(OPEN):
        for client in cast.values():
            response = client.get(address)
            assert response.status_code in (200, 302, 404, 405) and "login" not in response.get("Location", ""), address
            assert "script-src 'self';" in response["Content-Security-Policy"] + ";"
            assert "unsafe" not in response["Content-Security-Policy"]
