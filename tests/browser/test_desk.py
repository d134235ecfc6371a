import re

import pytest
from playwright.sync_api import expect

from tests import sounds
from tests.browser.conftest import DESKTOP
from tests.running import PASSWORD, Browserless, eventually

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def colleague(site):
    link = re.search(r"/join/[\w-]+/", site.admin.post("/admin/team/", {"role": "reviewer"}).text)[0]
    Browserless(site.address).submit(link, {"username": "colleague", "password1": PASSWORD, "password2": PASSWORD})
    return "colleague"


@pytest.fixture
def vowels(site, request):
    name = re.sub(r"[^a-z]+", "-", request.node.name)[:40].strip("-")
    site.output("create_campaign", name, "--language", "en", "--words", "aa,ee,oo")
    for voice in range(2):
        eventually(site.send_take(name, sounds.wav(voice=voice)))
    return name


def press(page, *keys):
    """As an Arabic layout sends them: the same physical keys, but other letters."""
    for key in keys:
        expect(page.locator("#desk")).to_have_attribute("aria-busy", "false")
        code, shift = key.removeprefix("Shift+"), key.startswith("Shift+")
        page.dispatch_event("body", "keydown", {"code": code, "key": "ش", "shiftKey": shift})
    expect(page.locator("#desk")).to_have_attribute("aria-busy", "false")


def stored(site, take):
    clips = site.admin.get(f"/review/takes/{take}/").json()["take"]["clips"]
    return [(clip["word"], clip["reason"]) for clip in clips], clips


def test_a_review_by_keyboard_alone(site, vowels, browse):
    page = browse(f"/review/?campaign={vowels}", size=DESKTOP, user="admin")
    press(page)
    take = page.get_attribute("#desk", "data-take")
    _, before = stored(site, take)
    labels = page.locator("#clips b")

    press(page, "KeyM")
    expect(labels).to_have_text(["aa", "oo"])
    press(page, "KeyS")
    expect(labels).to_have_text(["aa", "ee", "oo"])
    press(page, "KeyZ", "KeyZ", "KeyD")
    expect(page.locator("[data-do=denoised]")).to_have_attribute("aria-pressed", "true")
    press(
        page, "KeyQ", "KeyQ", "ArrowRight", "Digit3", "ArrowRight", "KeyX", "KeyX", "Space", "KeyA", "Digit2", "Enter"
    )

    decided, after = stored(site, take)
    assert sorted(decided) == [("aa", ""), ("ee", ""), ("oo", ""), ("oo", "noise")]
    assert next(c for c in after if c["id"] == before[0]["id"])["start"] == pytest.approx(
        before[0]["start"] - 0.08, abs=0.003
    )
    assert page.get_attribute("#desk", "data-take") != take
    press(page, "KeyZ")
    assert stored(site, take)[0] == [("aa", ""), ("ee", ""), ("oo", "")]
    press(page, "Enter", "Shift+KeyX", "Enter")
    expect(page.locator("#finished")).to_be_visible()
    assert site.json("status", "--campaign", vowels)["clips"] == {
        "pending": 0,
        "approved": 3,
        "rejected": 3,
        "replaced": 1,
    }


def test_dragging_a_boundary(site, vowels, browse):
    page = browse(f"/review/?campaign={vowels}", size=DESKTOP, user="admin")
    press(page)
    take = page.get_attribute("#desk", "data-take")
    before = stored(site, take)[1][0]["end"]
    handle = page.locator("[part~=clip-0] [part~=region-handle-right]").bounding_box()
    page.mouse.move(handle["x"] + 3, handle["y"] + 80)
    page.mouse.down()
    page.mouse.move(handle["x"] - 30, handle["y"] + 80, steps=6)
    page.mouse.up()
    press(page, "Enter")
    assert before - 0.2 < stored(site, take)[1][0]["end"] < before - 0.05


def test_two_reviewers_on_one_take(site, vowels, browse, colleague):
    first = browse(f"/review/?campaign={vowels}", size=DESKTOP, user="admin")
    press(first)
    take = first.get_attribute("#desk", "data-take")
    second = browse(f"/review/?take={take}", size=DESKTOP, language="en", user=colleague)
    press(second, "KeyX")
    press(first, "Digit2", "Enter")
    press(second, "Enter")

    expect(second.locator("#problem")).to_contain_text("Someone else changed this take")
    expect(second.locator("#clips b")).to_have_text(["ee", "ee", "oo"])
    assert stored(site, take)[0] == [("ee", ""), ("ee", ""), ("oo", "")]


def desk_of(browse, slug):
    page = browse(f"/review/?campaign={slug}", size=DESKTOP, language="en", user="admin")
    press(page)
    return page


def counts(site, slug):
    return site.json("status", "--campaign", slug)["clips"]


def lose_answer(route):
    route.fetch()
    route.abort()


@pytest.mark.parametrize(
    ("address", "fault"),
    [("**/undo/*/", lambda route: route.abort()), ("**/undo/*/", lose_answer), ("**/*.wav", lose_answer)],
    ids=["request", "answer", "audio"],
)
def test_undo_tried_again(site, vowels, browse, address, fault):
    page = desk_of(browse, vowels)
    press(page, "Enter")
    last = page.get_attribute("#desk", "data-take")
    press(page, "Enter")
    page.route(address, fault, times=1)
    press(page, "KeyZ")
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    press(page, "KeyZ")

    assert page.get_attribute("#desk", "data-take") == last
    expect(page.locator("#waiting")).to_have_text("1")
    assert counts(site, vowels)["approved"] == 3


def test_arrows_leave_the_lists_alone(site, vowels, browse):
    page = desk_of(browse, vowels)
    take = page.get_attribute("#desk", "data-take")
    for key in ("l", "ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
        press(page)
    page.focus("#reason")
    for key in ("ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
        press(page)
    expect(page.locator("#clips button").nth(2)).to_have_attribute("aria-pressed", "true")

    page.dispatch_event("#word", "pointerdown")
    page.focus("#word")
    page.select_option("#word", "aa")
    expect(page.locator("#desk")).to_be_focused()
    press(page, "Enter")
    assert stored(site, take)[0] == [("ee", ""), ("ee", "wrong_word"), ("aa", "")]


def test_an_empty_desk_says_why_takes_still_wait(site, vowels, browse):
    page = desk_of(browse, vowels)
    press(page, "KeyN", "KeyN")
    expect(page.locator("#set-aside")).to_be_visible()
    page.click("#set-aside a")
    expect(page.locator("#desk")).to_be_visible()
    press(page, "Enter", "Enter")
    expect(page.locator("#finished")).to_be_visible()
    expect(page.locator("#set-aside")).to_be_hidden()


def test_a_save_stands_when_the_next_take_fails(site, vowels, browse):
    page = desk_of(browse, vowels)
    press(page, "Enter")
    page.route("**/next/*", lambda route: route.abort())
    press(page, "Enter")
    expect(page.locator("#stalled")).to_contain_text("Your review was saved", use_inner_text=True)
    expect(page.locator("#desk")).to_be_hidden()
    page.unroute("**/next/*")
    press(page, "Enter")

    expect(page.locator("#finished")).to_be_visible()
    expect(page.locator("#problem")).to_be_hidden()
    assert counts(site, vowels)["approved"] == 6


def test_a_save_whose_answer_was_lost(site, vowels, browse):
    page = desk_of(browse, vowels)
    take = page.get_attribute("#desk", "data-take")
    page.route(f"**/takes/{take}/", lose_answer, times=1)
    press(page, "KeyS", "Enter", "Enter")

    expect(page.locator("#problem")).to_be_hidden()
    assert page.get_attribute("#desk", "data-take") != take
    assert len(stored(site, take)[0]) == 4


def test_a_double_click_approves_one_take(site, vowels, browse):
    page = desk_of(browse, vowels)
    page.locator("[data-do=approve]").hover()
    for clicks in (1, 2):
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        press(page)
    assert counts(site, vowels)["approved"] == 3


def test_a_take_with_no_audio_is_not_approved(site, vowels, browse):
    page = desk_of(browse, vowels)
    page.route("**/*.wav", lambda route: route.fulfill(status=404))
    page.reload()
    press(page, "Enter")
    expect(page.locator("#problem")).to_contain_text("missing from storage")
    press(page, "Shift+KeyX", "Enter")
    assert counts(site, vowels) == {"pending": 3, "approved": 0, "rejected": 3, "replaced": 0}


def test_the_grid_used_carelessly(site, vowels, browse):
    page = browse(f"/review/grid/?campaign={vowels}", size=DESKTOP, language="en", user="admin")
    page.select_option("#id_label", "aa")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("[name=clip]")).to_have_count(2)
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request))
    page.click("#select-all")
    page.locator("[name=clip]").first.press("Enter")
    assert counts(site, vowels)["approved"] == 0

    page.get_by_role("button", name="Approve selected").dblclick()
    expect(page.locator(".notice:visible")).to_have_text(["Clips saved: 2."])
    assert (len(sent), counts(site, vowels)["approved"]) == (1, 2)
