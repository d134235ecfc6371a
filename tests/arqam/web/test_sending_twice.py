"""A form that is sent twice acts once. tests/browser sends both copies at the same moment."""

import io
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from arqam.accounts.credentials import keys
from arqam.accounts.models import ApiKey, Invitation, Receipt, User
from arqam.corpus.models import Campaign
from recognizer.models.bundle import load_starter
from tests.arqam.accounts.test_access import ACCOUNT
from tests.arqam.administration.test_campaigns import FORM
from tests.cast import Visitor, approve
from tests.pages import Page

AGAIN = "The form was sent again, and nothing more was done."


@pytest.mark.parametrize(
    ("page", "action", "typed", "rows"),
    [
        ("/experiments/", "/experiments/", {"preset": "noise", "model": "dtw"}, "experiments"),
        ("/models/leaderboard/", "/experiments/", {"preset": "leaderboard", "confirmed": ""}, "experiments"),
        ("/models/", "/models/train/", {"model": "dtw"}, "runs"),
        ("/models/vowels/1/", "/models/vowels/1/repeat/", {}, "runs"),
        ("/releases/", "/releases/", {}, "releases"),
    ],
)
def test_work_is_asked_for_once_even_if_it_has_finished_by_the_second_copy(vowels, admin, page, action, typed, rows):
    approve(admin, Visitor(vowels).record())
    call_command("train", "--campaign", "vowels", "--model", "dtw", stdout=io.StringIO())
    made = getattr(vowels, rows)
    before = made.count()
    form = Page(admin, f"{page}?campaign=vowels").form(action)
    first = form.send(admin, **typed)
    vowels.runs.update(status="done")
    vowels.releases.update(status="done")

    assert form.send(admin, **typed).redirect_chain == first.redirect_chain
    assert made.count() == before + 1
    Page(admin, f"{page}?campaign=vowels").form(action).send(admin, **typed)
    assert made.count() == before + 2


def test_a_model_is_loaded_once(digits, admin):
    form = Page(admin, "/models/").form("/models/load/")
    packed = load_starter().to_bytes()
    assert "damaged" in form.send(admin, bundle=SimpleUploadedFile("m", b"")).text
    first, second = (form.send(admin, bundle=SimpleUploadedFile("m", packed)).text for _ in range(2))
    assert "Loaded as lstm-v1" in first and AGAIN not in first
    assert "Loaded as lstm-v1" in second and AGAIN in second
    assert digits.versions.count() == 1


def test_a_new_campaign_is_said_to_be_saved_both_times(admin):
    form = Page(admin, "/admin/new-campaign/").form("/admin/new-campaign/")
    for _ in range(2):
        assert "Nothing was saved" in form.send(admin, **FORM | {"words": ""}).text
    for _ in range(2):
        assert "The campaign was saved." in form.send(admin, **FORM, languages_agree="on").text
    assert Campaign.objects.filter(slug="commands").count() == 1


def test_a_double_click_shows_the_one_key_and_a_late_reload_does_not(admin):
    form = Page(admin, "/admin/team/").form("/admin/team/", "key_name")
    first, second = (form.send(admin, key_name="kiosk").context["new_key"] for _ in range(2))
    assert first == second
    assert keys.find_key(first) == ApiKey.objects.get()
    assert first.removeprefix("arqam_") not in str(list(Receipt.objects.values()))

    assert "shows it again for one minute" in form.send(admin, key_name="kiosk").text

    ApiKey.objects.update(created_at=timezone.now() - timedelta(seconds=61))
    late = form.send(admin, key_name="kiosk").text
    assert first not in late
    assert "Nothing new was made" in late
    assert ApiKey.objects.count() == 1
    assert form.send(admin, key_name="another").context["new_key"] not in ("", first)


def test_an_invitation_is_made_once_and_used_once(admin):
    form = Page(admin, "/admin/team/").form("/admin/team/", "role")
    [link] = {form.send(admin).context["invitation"] for _ in range(2)}
    assert Invitation.objects.count() == 1

    joining = Page(Client(), link).form(link)
    for _ in range(2):
        # A double click loses the first answer, with its cookies.
        browser = Client()
        browser.cookies["django_language"] = "en"
        assert joining.send(browser, follow=False, **ACCOUNT).url == "/start/"
    assert User.objects.filter(username="first").count() == 1
    assert "Nothing new was made" in form.send(admin).text
    assert not Invitation.objects.exists()


def test_a_copy_of_a_form_whose_first_request_died_does_not_act(admin, monkeypatch):
    monkeypatch.setattr("arqam.accounts.receipts._LONGEST_WAIT_SECONDS", 0)
    form = Page(admin, "/admin/team/").form("/admin/team/", "role")
    form.send(admin)
    Receipt.objects.update(address="")
    assert form.send(admin).status_code == 409
    assert Invitation.objects.count() == 1
