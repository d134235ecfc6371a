"""Staff pages used carelessly, against a real server."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP

pytestmark = pytest.mark.full


def test_copies_of_a_form_sent_at_one_moment_show_one_key(site):
    form = {"once": "a-token", "key_name": "at one moment", "scopes": "predict"}
    with ThreadPoolExecutor(4) as pool:
        pages = list(pool.map(lambda _copy: site.admin.post("/admin/team/", form).text, range(4)))
    assert len({re.search(r'id="new-key">(.+?)<', page)[1] for page in pages}) == 1
    assert site.admin.get("/admin/team/").text.count("at one moment") == 1


def test_a_reload_shows_the_same_key(browse):
    page = browse("/admin/team/", size=DESKTOP, language="en", user="admin")
    page.fill("[name=key_name]", "reloaded")
    page.dblclick("#create-key")
    key = page.inner_text("#new-key")
    page.reload()
    expect(page.locator("#new-key")).to_have_text(key)
    expect(page.get_by_text("reloaded")).to_have_count(1)


def test_the_refresh_leaves_the_chosen_model_alone(browse):
    page = browse("/models/", size=DESKTOP, language="en", user="admin")
    rounds = []

    def as_if_training(route):
        rounds.append(len(rounds))
        busy = f'<div id="refreshed" data-busy><p id="round">{len(rounds)}</p>'
        route.fulfill(body=re.sub('<div id="refreshed" *>', busy, route.fetch().text()), content_type="text/html")

    page.route("**/models/", as_if_training)
    page.reload()
    page.select_option("select[name=model]", "dtw")
    page.focus("select[name=model]")
    later = len(rounds) + 2
    page.wait_for_function("later => Number(document.getElementById('round').textContent) >= later", arg=later)
    expect(page.locator("select[name=model]")).to_have_value("dtw")
    expect(page.locator("select[name=model]")).to_be_focused()
    expect(page.locator("#train")).to_have_count(1)
