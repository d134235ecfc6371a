"""A paid study on phones, from its draft to its payment table and release. SCREENSHOTS=folder keeps pictures of it."""

import csv
import io
import os
import re
import zipfile

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from recognizer.training.starters.corpora import read
from tests.browser.conftest import PHONE, calm_note
from tests.running import approve_everything

pytestmark = pytest.mark.full

ADMIN = "/admin/campaigns/etude/"
CODE = "C1A2B3XY"
COMPLETION_URL = f"https://recruiter.example/complete?cc={CODE}"
AMINA, KARIM, LATE = (f"5f3a9c0b7d2e4f6a8b1c0d{number:02}" for number in range(3))


def inspect(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/study-{name}.png", full_page=True, caret="initial")
    violations = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    assert [one["id"] for one in violations if one["impact"] in ("serious", "critical")] == [], name
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], name


def save(admin, path, ticks=(), choices=None, **fields):
    admin.goto(path)
    for name, value in (choices or {}).items():
        admin.select_option(f"[name={name}]", value)
    for name, value in fields.items():
        admin.fill(f"[name={name}]", value)
    for name in ticks:
        admin.check(f"[name={name}]")
    admin.click("#save")
    expect(admin.locator(".notice.success")).to_be_visible()


def draft_the_study(admin):
    """Returns the link to give to Prolific."""
    name = {"name_en": "Digits study", "name-added-language": "fr", "name-added-text": "Les chiffres en darija"}
    settings = {"slug": "etude", "default_language": "fr", "words": "\n".join("0123456789")}
    save(admin, "/admin/new-campaign/", **name, **settings, target_list="Moroccan = 1\nAlgerian = 5")
    text = "# Pourquoi cette étude\nNous enregistrons votre voix pour la recherche.\nVous pouvez vous retirer."
    save(admin, f"{ADMIN}consent/", choices={"publication": "optional"}, text_fr=text, text_ar="", text_en="")
    home = {
        "text_fr": "Où avez-vous grandi ?",
        "choice_list": "city\nvillage",
        "choice_texts_fr": "En ville\nAu village",
    }
    save(admin, f"{ADMIN}questions/new/", ticks=("required", "released"), key="home", **home)
    save(admin, f"{ADMIN}questions/new/", choices={"kind": "text"}, key="health", text_fr="Un trouble de la parole ?")
    inspect(admin, "questions")
    completion = {"completion_code": CODE, "completion_url": COMPLETION_URL}
    save(admin, f"{ADMIN}recruiting/", ticks=["quotas"], id_parameter="PROLIFIC_PID", **completion)
    inspect(admin, "recruiting")
    return admin.input_value("#study-link")


def agree(phone, dialect, *, publish):
    phone.check(f"[name=dialect][value={dialect}]")
    phone.set_checked("[name=accepted][value=publish]", publish)
    phone.select_option("[name=answer_home]", label="Au village")
    phone.fill("[name=answer_health]", "bégaiement")
    phone.click("#agree")
    expect(phone.locator("#open")).to_be_visible()


def downloaded(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return download.value.path().read_bytes()


def test_a_paid_study_in_french_from_draft_to_payment_and_release(site, browse, corpora):
    admin = browse("/admin/", language="en", user="admin")
    link = draft_the_study(admin)

    def link_of(participant):
        return link.replace("{{%PROLIFIC_PID%}}", participant) + "&STUDY_ID=1&SESSION_ID=2"

    def another_phone(participant):
        page = admin.context.browser.new_page(viewport=PHONE)
        page.goto(link_of(participant))
        return page

    amina = browse(link_of(AMINA), speech=read(calm_note(corpora, "s21")[0]))
    expect(amina.locator("#agree")).to_have_count(0)
    admin.goto(ADMIN)
    admin.click("[name=stage][value=open]")
    expect(admin.locator("#pause")).to_be_visible()

    amina.reload()
    expect(amina.locator("html")).to_have_attribute("lang", "fr")
    agree(amina, "ary", publish=True)
    assert CODE not in amina.content()
    amina.click("#open")
    amina.click("#start")
    expect(amina.locator("#completion")).to_contain_text("Vous avez terminé l’étude")
    expect(amina.locator("#completion-code")).to_have_text(CODE)
    expect(amina.locator("#complete")).to_have_attribute("href", COMPLETION_URL)
    inspect(amina, "finished")

    late = another_phone(LATE)
    expect(late.locator("[name=dialect][value=ary]")).to_be_disabled()
    expect(late.locator("#full")).to_contain_text("Merci de votre visite")
    assert not re.search("[ء-ي]", late.inner_text("main"))
    inspect(late, "full")
    late.goto(link_of(AMINA))
    expect(late.locator("main")).to_contain_text("Cet identifiant a déjà servi")
    inspect(late, "used")

    karim = another_phone(KARIM)
    agree(karim, "arq", publish=False)
    karim.set_input_files("#file", calm_note(corpora, "s25")[0])
    expect(karim.locator("#completion-code")).to_have_text(CODE)

    approve_everything(site.admin, "etude")
    admin.goto(f"{ADMIN}participants/")
    expect(admin.locator("#due")).to_have_value(f"{AMINA},{KARIM}")
    inspect(admin, "participants")
    admin.click("#all-paid")
    expect(admin.locator("#count-paid")).to_have_text("2")
    paid = list(csv.DictReader(downloaded(admin, "#csv").decode("utf-8-sig").splitlines()))
    assert [(row["participant"], row["payment"], row["approved"]) for row in paid] == [
        (AMINA, "paid", "10"),
        (KARIM, "paid", "10"),
    ]

    admin.goto("/releases/?campaign=etude")
    admin.click("#release")
    expect(admin.locator("#refreshed")).to_contain_text("10 · Their speaker did not agree to publication")
    release = zipfile.ZipFile(io.BytesIO(downloaded(admin, "#refreshed a")))
    rows = list(csv.DictReader(release.read("train/metadata.csv").decode().splitlines()))
    assert sorted(row["label"] for row in rows) == list("0123456789")
    assert {(row["speaker"], row["dialect"], row["home"]) for row in rows} == {(paid[0]["speaker"], "ary", "village")}
    assert sum(name.endswith(".wav") for name in release.namelist()) == 10
    assert "Nous enregistrons votre voix" in release.read("README.md").decode()
    everything = b"".join(map(release.read, release.namelist())) + site.log.encode()
    for private in (AMINA, KARIM, CODE, "bégaiement"):
        assert private.encode() not in everything
