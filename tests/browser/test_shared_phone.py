"""Two people with one phone, in two tabs."""

import sqlite3

import pytest
from playwright.sync_api import expect

from tests import needs, sounds
from tests.browser.conftest import consent
from tests.browser.test_visit import WAITING, problem, upload
from tests.running import eventually

pytestmark = pytest.mark.full


def code(page):
    return page.locator("#whose .code").inner_text()


def second_tab(page, path):
    tab = page.context.new_page()
    tab.goto(path)
    return tab


def hand_over(page):
    page.click("#next-person")
    link = page.input_value(".share input")
    page.click("#hand-over")
    expect(page.locator("[name=dialect]").first).to_be_attached()
    return link


def takes_by_speaker(site, slug):
    with sqlite3.connect(site.folder / "data/arqam.sqlite3") as database:
        query = (
            "SELECT substr(public_id, 1, 8), (SELECT count(*) FROM corpus_take WHERE speaker_id = corpus_speaker.id) "
            "FROM corpus_speaker JOIN corpus_campaign ON campaign_id = corpus_campaign.id WHERE slug = ?"
        )
        return dict(database.execute(query, [slug]))


def test_withdraw_deletes_its_own_speaker_after_another_opened_their_link(site, slug, browse):
    page = browse(f"/c/{slug}/")
    consent(page)
    first = code(page)
    link = hand_over(page)
    consent(page, "ary")
    second = code(page)
    page.goto(f"/c/{slug}/mine/")
    expect(second_tab(page, link).locator("#whose")).to_contain_text(first)

    page.reload()
    page.click("#withdraw")
    expect(page.locator("#deleted")).to_contain_text(second)
    page.dblclick("#confirm")
    expect(page.locator("#withdrawn")).to_be_visible()
    page.reload()
    expect(page.locator("#withdrawn")).to_be_visible()
    assert takes_by_speaker(site, slug) == {first: 0}


def test_an_old_tab_does_not_record_and_its_waiting_take_goes_to_its_own_speaker(site, slug, browse):
    old = browse(f"/c/{slug}/")
    consent(old)
    first = code(old)
    ready = second_tab(old, f"/c/{slug}/")
    ready.click("#open")
    expect(ready.locator("#start")).to_be_visible()
    old.route("**/takes/", lambda route: route.abort())
    upload(old, sounds.wav())
    expect(problem(old, "offline")).to_be_visible()

    new = second_tab(old, f"/c/{slug}/mine/")
    # That page sends the waiting take, and then reloads.
    expect(new.locator("#takes time")).to_be_visible()
    hand_over(new)
    consent(new, "ary")
    eventually(lambda: new.evaluate(WAITING) == 0)
    assert takes_by_speaker(site, slug) == {first: 1, code(new): 0}

    old.context.set_offline(True)
    ready.dispatch_event("#start", "click")
    expect(ready.locator("#turn-over")).to_contain_text(first)
    expect(ready.locator("#turn-over")).to_be_visible()
    expect(ready.locator("#take-turn")).to_be_hidden()
    assert ready.get_attribute("[data-stage=recording]", "hidden") is not None


def test_back_shows_nothing_of_someone_who_handed_over(slug, browse):
    page = browse(f"/c/{slug}/")
    consent(page)
    page.click(".links a")
    left_open = second_tab(page, page.url)
    secret = hand_over(page).split("/")[-2]

    expect(left_open.locator("#turn-over")).to_be_visible()
    assert secret not in left_open.content()
    for _ in range(3):
        page.go_back()
        assert secret not in page.content()
    expect(page.locator("#turn-over")).to_be_visible()


def test_a_second_tap_on_agree_makes_no_second_speaker(site, slug, browse):
    page = browse(f"/c/{slug}/")
    page.check("[name=dialect][value=arz]")
    # The first tap reaches the server, and its answer is dropped, as a browser drops it for the second.
    page.evaluate(
        "(form) => fetch(form.action, {method: 'POST', body: new FormData(form)})",
        page.locator("#screen > form").element_handle(),
    )
    page.context.clear_cookies(name=f"speaker-{slug}")
    page.click("#agree")
    assert takes_by_speaker(site, slug) == {code(page): 0}


@pytest.mark.parametrize("pasted", [False, True])
def test_the_browser_lists_no_private_link_in_its_history(site, slug, playwright, tmp_path, pasted):
    program = needs.program("chromium", "chromium-browser", "google-chrome")
    context = playwright.chromium.launch_persistent_context(tmp_path / "profile", executable_path=program)
    page = context.new_page()
    page.goto(f"{site.address}/c/{slug}/")
    consent(page)
    own = code(page)
    link = hand_over(page)
    if pasted:
        page.click("#come-back summary")
        page.fill("#pasted", link)
        page.press("#pasted", "Enter")
    else:
        page.goto(link)
    expect(page.locator("#whose")).to_contain_text(own)
    entries = context.new_cdp_session(page).send("Page.getNavigationHistory")["entries"]
    assert link not in [entry["url"] for entry in entries]
    context.close()

    with sqlite3.connect(tmp_path / "profile/Default/History") as history:
        hidden = dict(history.execute("SELECT url, hidden FROM urls"))
    assert hidden[f"{site.address}/c/{slug}/"] == 0
    assert link not in hidden if pasted else hidden.get(link, 1)
