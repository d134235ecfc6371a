from datetime import timedelta

import pytest
from django.utils import timezone

from arqam.corpus.models import Participant, Speaker, Study
from arqam.corpus.studies import quotas
from arqam.privacy.withdrawal import withdraw
from tests import scored, sounds
from tests.arqam.studies.conftest import browser, join
from tests.cast import Visitor

FULL = "all the speakers that we need of this dialect"


@pytest.fixture(autouse=True)
def _one_from_the_north(vowels):
    vowels.targets = {"north": 1}
    vowels.save()
    Study.objects.create(campaign=vowels, quotas=True)


def let_the_holds_lapse(days_ago=0):
    Participant.objects.update(held_until=timezone.now() - timedelta(days=days_ago))


def test_of_two_who_saw_the_last_place_one_gets_it(vowels, program):
    Visitor(vowels)
    assert FULL in join(vowels).text
    assert 'value="north" required disabled' in browser().get("/c/vowels/").text
    assert program.get("/api/v1/campaigns/?campaign=vowels").json()["results"][0]["full_dialects"] == ["north"]
    refused = program.post("/api/v1/speakers/", {"campaign": "vowels", "consent_version": 1, "dialect": "north"})
    assert (refused.status_code, refused.json()["code"]) == (409, "quota_full")
    assert Speaker.objects.count() == 1
    Visitor(vowels, "south")


def test_an_abandoned_visit_gives_up_its_place_and_a_finished_one_keeps_it(vowels):
    abandoned = Visitor(vowels)
    let_the_holds_lapse()
    second = Visitor(vowels)
    assert FULL in abandoned.get("record/").text
    second.record()
    let_the_holds_lapse()
    assert quotas.full_dialects(vowels) == {"north"}
    withdraw(second.speaker)
    assert abandoned.get("record/").status_code == 200
    assert quotas.full_dialects(vowels) == {"north"}


def test_someone_who_has_begun_keeps_their_place_for_a_day(vowels):
    halfway = Visitor(vowels)
    halfway.record(sounds.wav(["aa"]), shown_at="[0.2]")
    let_the_holds_lapse()
    assert FULL in join(vowels).text
    assert halfway.get("record/").status_code == 200
    let_the_holds_lapse(days_ago=1)
    Visitor(vowels)
    assert FULL in halfway.get("record/").text


@pytest.mark.parametrize("has_begun", [True, False])
def test_a_page_that_was_left_open_cannot_put_a_dialect_over_its_target(vowels, has_begun):
    late = Visitor(vowels)
    if has_begun:
        late.record(sounds.wav(["aa"]), shown_at="[0.2]")
    let_the_holds_lapse(days_ago=1)
    second = Visitor(vowels)
    assert late.send(sounds.wav(voice=1)).json()["code"] == "quota_full"
    let_the_holds_lapse()
    late.record()
    assert second.send(sounds.wav(voice=2)).json()["code"] == "quota_full"
    assert quotas.places_taken(vowels) == {"north": 1}


def test_starting_again_under_one_id_needs_no_second_place(vowels):
    Study.objects.update(id_parameter="pid")
    Visitor(vowels, participant="p1")
    assert "disabled" not in browser().get("/c/vowels/?pid=p1").text
    Visitor(vowels, participant="p1")
    assert quotas.places_taken(vowels) == {"north": 1}


def test_imported_speakers_count_and_blocked_ones_do_not(vowels):
    scored.crowd(vowels, {("north", ""): 1}, takes=1)
    assert quotas.full_dialects(vowels) == {"north"}
    Speaker.objects.update(blocked=True)
    Visitor(vowels)
    Speaker.objects.update(blocked=True)
    assert quotas.full_dialects(vowels) == set()
