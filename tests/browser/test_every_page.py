"""Each page, at both widths, in both languages and both themes. SCREENSHOTS=folder keeps a picture of each."""

import io
import os
import re
import zipfile

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests import sounds
from tests.browser.conftest import DESKTOP, PHONE, calm_note, consent
from tests.running import approve_everything, eventually

pytestmark = pytest.mark.full

# Names of products and formats, which Arabic text keeps in Latin letters.
KEPT = {"English", "Chrome", "Safari", "JavaScript", "API", "QR", "CSV", "zip", "ar", "en", "fr", "wav", "LaTeX"}
KEPT |= {"PNG", "SVG"}
# A paper's author.
KEPT |= {"Al", "Sharo"}
# An example of a link.
KEPT |= {"words", "https"}
LATIN_TEXT = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [document.title];
  while (walker.nextNode()) {
    const exempt = "script, noscript, #id_fallback, textarea, code, kbd, #id_model, [translate=no], [lang=en]";
    if (!walker.currentNode.parentElement.closest(exempt)) found.push(walker.currentNode.data);
  }
  for (const labelled of document.querySelectorAll("[aria-label]:not([name=speaker])")) found.push(labelled.ariaLabel);
  return found.join(" ").replace(/\\S*(lstm|mlp)\\S*/g, "").match(/[A-Za-z]{2,}/g) ?? [];
}"""
DRAWN = "document.fonts.ready.then(() => new Promise(requestAnimationFrame))"


def serious_violations(page):
    # To preload, axe copies the waveform's style sheet, which the content security policy refuses.
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    return [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]


@pytest.fixture(scope="module")
def filled(site, corpora):
    """The default campaign with a version, takes to review and an import to preview. Returns that import's path."""
    dialects = {"s02": "arz", "s07": "arz", "s08": "arz", "s12": "apc-SY", "s21": "apc-SY", "s25": "apc-SY"}
    for speaker, dialect in dialects.items():
        eventually(site.send_take("arabic-digits", calm_note(corpora, speaker)[0].read_bytes(), dialect))
    approve_everything(site.admin, "arabic-digits")
    site.output("train")
    site.output("evaluate", "--model", "lstm-starter", "--condition", "clean", "--condition", "telephone")
    site.admin.post("/admin/languages/", {"code": "kab", "name": "ⵜⴰⵇⴱⴰⵢⵍⵉⵜ", "fallback": "fr"})
    site.output("experiment", "sweep", "--model", "mlp-mfcc", "--set", "units=8,16", "--set", "iterations=40")
    site.output("create_api_key", "1", "--scope", "all", "--per-minute", "60")
    site.admin.post("/models/publish/?campaign=arabic-digits", {"public": ""})
    site.admin.post("/releases/?campaign=arabic-digits", {"format": "kaldi"})
    eventually(lambda: "SHA-256" in site.admin.get("/releases/").text)
    for path in sorted((corpora.root / "voice-notes").glob("messy-*"))[:3]:
        eventually(site.send_take("arabic-digits", path.read_bytes(), "ary"))
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("1.wav", sounds.wav())
        archive.writestr("metadata.csv", "file,label,speaker\n1.wav,3,s1\n2.wav,4,s1")
    outside = {"kind": "outside", "name": "2025"}
    site.admin.post("/evaluations/?campaign=arabic-digits", outside, files={"file": packed.getvalue()})
    upload = site.admin.post(
        "/admin/imports/?campaign=arabic-digits", {"source": "2026"}, files={"file": packed.getvalue()}
    )
    return upload.url.removeprefix(site.address)


@pytest.mark.parametrize(
    ("language", "size", "theme"),
    [("ar", PHONE, "light"), ("ar", DESKTOP, "dark"), ("en", PHONE, "dark"), ("en", DESKTOP, "light")],
)
def test_pages_are_accessible_translated_and_fit(filled, browse, corpora, language, size, theme):
    faults = []

    def inspect(page, name):
        page.wait_for_load_state()
        # The desk alone fetches its content once it has loaded.
        expect(page.locator("#desk:not([aria-busy=false])")).to_have_count(0)
        page.evaluate(DRAWN)
        if folder := os.environ.get("SCREENSHOTS"):
            page.wait_for_load_state("networkidle")
            page.screenshot(path=f"{folder}/{name}-{language}-{size['width']}.png", full_page=True, caret="initial")
        # Arabic is seen at both widths and in both themes, and the scan is most of this test's time.
        if language == "ar":
            faults.extend((name, *violation) for violation in serious_violations(page))
            if latin := set(page.evaluate(LATIN_TEXT)) - KEPT:
                faults.append((name, "untranslated", latin))
        if page.evaluate("document.documentElement.scrollWidth") > size["width"]:
            faults.append((name, "wider than the screen"))

    def visit(page, **paths):
        for name, path in paths.items():
            page.goto(path)
            inspect(page, name)

    root = "/c/arabic-digits/"
    page = browse("/", size=size, language=language, color_scheme=theme)
    visit(page, home="/", lost="/nowhere/", login="/login/", trial=root + "try/", welcome=root)
    consent(page)
    inspect(page, "ready")
    page.click("#open")
    expect(page.locator("#start")).to_be_visible()
    inspect(page, "check")
    page.click("#start")
    expect(page.locator("#prompt")).not_to_be_empty()
    inspect(page, "recording")
    page.reload()
    page.set_input_files(
        "#file", sorted((corpora.root / "voice-notes").glob("noisy-*"))[len(theme) + ord(language[0]) % 7]
    )
    expect(page.locator("#result .tile")).to_have_count(10)
    inspect(page, "result")
    visit(page, mine=root + "mine/", withdraw=root + "mine/withdraw/")

    page = browse("/admin/", size=size, language=language, color_scheme=theme, user="admin")
    visit(
        page,
        campaigns="/admin/",
        from_instance="/admin/new-campaign/from-instance/",
        campaign="/admin/campaigns/arabic-digits/",
        edit="/admin/campaigns/arabic-digits/edit/",
        words="/admin/campaigns/arabic-digits/words/",
        add_words="/admin/campaigns/arabic-digits/words/add/",
        **{tab: f"/admin/campaigns/arabic-digits/{tab}/" for tab in ("consent", "access", "manage")},
    )
    visit(
        page, desk="/review/", grid="/review/grid/", suspects="/review/grid/?show=suspect", decisions="/review/figures/"
    )
    visit(page, models="/models/", version="/models/arabic-digits/1/", imports="/admin/imports/", preview=filled)
    visit(page, delete_import=f"{filled}&delete")
    visit(page, **{name: f"/models/{name}/" for name in ("compare", "leaderboard", "coverage")})
    visit(page, cell="/models/arabic-digits/1/clips/?said=3", public=root + "dashboard/", experiments="/experiments/")
    visit(page, experiment=page.locator("table a").first.get_attribute("href"))
    page.goto("/models/leaderboard/")
    with page.expect_navigation():
        page.click("[value=leaderboard]")
    inspect(page, "every_model")
    visit(page, evaluations="/evaluations/")
    visit(page, evaluation=page.locator("#evaluations a").first.get_attribute("href"))
    visit(page, languages="/admin/languages/", language="/admin/languages/kab/")
    visit(page, releases="/releases/", status="/admin/status/", speakers="/review/speakers/")
    links = {"removal": "a.danger", "dialect": "a.dialect", "merging": "a.merge"}
    visit(page, **{name: page.locator(link).first.evaluate("link => link.href") for name, link in links.items()})
    visit(page, merge=page.locator("tbody a.primary").first.get_attribute("href"), find="/review/speakers/find/")
    page.fill("#id_name", "s1")
    with page.expect_navigation():
        page.click("#find")
    inspect(page, "found")
    visit(page, outside_removal=page.locator("[href*=outside-speakers]").get_attribute("href"))
    visit(page, account="/account/", password="/account/password/", forgotten="/reset/")
    visit(page, audit="/admin/audit/", notices="/admin/notices/", person="/admin/team/1/", team="/admin/team/")
    page.click("#invite")
    inspect(page, "invited")
    visit(page, join=re.sub(r"^https?://[^/]+", "", page.input_value(".share input")))
    assert faults == []


def test_the_api_browser_works_under_the_content_security_policy(browse):
    page = browse("/api/v1/docs/", size=DESKTOP)
    page.get_by_text("/api/v1/predict/batch/").click()
    expect(page.get_by_text("Try it out")).to_be_visible()
    sent = """() => {
        const body = new FormData();
        for (const name of ["allowed", "prefix"]) body.set(name, "");
        return [...ui.getConfigs().requestInterceptor({ body }).body.keys()];
    }"""
    assert page.evaluate(sent) == ["prefix"]
