import csv
import io
import json
import zipfile
from html.parser import HTMLParser

import pytest
from django.core.management import call_command
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from arqam.corpus import campaigns, speakers
from arqam.corpus.consent import markup
from arqam.corpus.models import Agreement, Campaign, Consent, Speaker, Study
from arqam.privacy.withdrawal import withdraw
from arqam.releases.contents import gather
from tests.arqam.api.test_api_work import API, NEW_SPEAKER, program
from tests.cast import Visitor, approve
from tests.pages import Page

PAGE = "/admin/campaigns/vowels/consent/"
CLAUSES = {
    "clause0_en": "I have read the sheet.",
    "required0": "on",
    "clause1_en": "Ask me again.",
    "publication": "optional",
}


@pytest.fixture
def study(vowels, admin):
    Page(admin, PAGE).form(PAGE).send(admin, text_en="# Why\r\nSee [the sheet](https://example.org/a).", **CLAUSES)
    return vowels


def join(campaign, **fields):
    client = Client()
    client.cookies["django_language"] = "en"
    return client.post("/c/vowels/", {"consent": campaign.consent.pk, "dialect": "north", **fields})


def test_a_text_has_headings_points_and_links_and_nothing_else():
    text = "# Why <b>\n- See [it](https://a.org/x_(y)?a=1&b=2).\n[no](javascript:alert(1)) me@a.org\n#1 is no heading"
    opens = '<a target="_blank" rel="noopener noreferrer" href='
    assert markup.to_html(text) == (
        f'<h3>Why &lt;b&gt;</h3><ul class="terms"><li>See {opens}"https://a.org/x_(y)?a=1&amp;b=2">it</a>.</li>'
        f'<li>[no](javascript:alert(1)) {opens}"mailto:me@a.org">me@a.org</a></li><li>#1 is no heading</li></ul>'
    )


@given(st.lists(st.sampled_from(["[", "](", ")", "https://a.org/", '"', "<i>", " ", "onclick=", "\n", "# ", "x"])))
def test_no_text_adds_a_tag_or_an_attribute(pieces):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(markup.to_html("".join(pieces)))
    for tag, attributes in tags:
        assert tag in ("h3", "ul", "li", "a") and set(attributes) <= {"class", "target", "rel", "href"}
        assert attributes.get("href", "https://").startswith("https://")


def test_saving_the_page_unchanged_makes_no_version_and_a_stale_one_is_put_to_the_admin(study, admin):
    mine, theirs = (Page(admin, PAGE).form(PAGE) for _ in range(2))
    Page(admin, PAGE).form(PAGE).send(admin)
    assert study.consent.version == 2

    theirs.send(admin, clause0_en="", clause2_en="Another.")
    assert "Someone saved version 3" in mine.send(admin, licence="MIT").text
    assert [clause["key"] for clause in study.consent.clauses] == ["clause-2", "clause-3", "publish"]
    assert study.consent.licence == "CC0"


def test_a_required_clause_must_be_ticked_and_no_box_is_ticked_beforehand(study):
    assert "accepted" not in Page(Client(), "/c/vowels/").form("/c/vowels/", "consent").values
    assert "you must agree to this: I have read the sheet." in join(study, accepted=["publish"]).text
    assert not Speaker.objects.exists()


@pytest.mark.parametrize(
    ("terms", "answers", "admitted"),
    [
        ({}, {}, True),
        ({}, {"age_band": "under-18"}, False),
        ({}, {"age_band": "under-18", "guardian_agreed": True}, True),
        ({"minors": "never"}, {"age_band": "under-18", "guardian_agreed": True}, False),
        ({"minors": "freely"}, {"age_band": "under-18"}, True),
        ({"age_required": True}, {}, False),
        ({"age_required": True}, {"age_band": "18-29"}, True),
    ],
)
def test_the_age_check_is_the_same_on_the_page_and_in_the_api(vowels, terms, answers, admitted):
    campaigns.set_consent(vowels, **terms)
    join(vowels, **answers)
    program().post(API + "speakers/", NEW_SPEAKER | answers | {"consent_version": vowels.consent.version})
    assert Speaker.objects.count() == Agreement.objects.count() == 2 * admitted


def test_a_minor_needs_a_guardian_for_each_new_version(vowels):
    visitor = Visitor(vowels, age_band="under-18", guardian_agreed="on")
    campaigns.set_consent(vowels, licence="MIT")
    assert "only if your parent or guardian" in visitor.client.post(visitor.root, {"consent": vowels.consent.pk}).text
    visitor.client.post(visitor.root, {"consent": vowels.consent.pk, "guardian_agreed": "on"})
    assert list(visitor.speaker.agreements.values_list("consent__version", "guardian_agreed")) == [(1, True), (2, True)]


def test_a_release_leaves_out_whoever_declined_and_quotes_the_consent(study, admin, tmp_path):
    willing = Visitor(study, accepted=["clause-1", "publish"])
    unwilling = Visitor(study, accepted=["clause-1", "clause-2"])
    for visitor in (willing, unwilling):
        approve(admin, visitor.record())
    call_command("export", tmp_path / "out", "--campaign", "vowels", "--json", stdout=(printed := io.StringIO()))

    assert json.loads(printed.getvalue())["left_out"] == {"not_for_publication": 3}
    assert {clip.name.split("-")[0] for clip in tmp_path.glob("out/*/audio/*")} == {willing.speaker.pseudonym}
    datasheet = (tmp_path / "out/README.md").read_text()
    assert "### Version 2" in datasheet and "We record you." not in datasheet
    assert "> ☐ My recordings may be published in an open dataset. *(optional)*" in datasheet
    assert "- Words were shown one at a time, the whole list in the same order in each take." in datasheet

    speakers.merge(willing.speaker, unwilling.speaker)
    assert not gather(study).clips


def test_the_datasheet_and_the_speakers_copy_quote_the_clauses_that_were_shown(vowels, admin, tmp_path):
    Campaign.objects.filter(pk=vowels.pk).update(default_language="fr")
    text = {"ar": "# لماذا\n- See [a_b](https://example.org/a_(b)?<i>) <b>"}
    clause = {"key": "clause-1", "required": True, "text": {"en": "I read it", "fr": "Je connais la notice"}}
    campaigns.set_consent(vowels, text=text, clauses=[clause])
    assert "Je connais la notice" in Client().get("/c/vowels/?lang=ar").text
    visitor = Visitor(vowels, accepted=["clause-1"], consent_language="ar")
    approve(admin, visitor.record())
    call_command("export", tmp_path / "out", "--campaign", "vowels", stdout=io.StringIO())

    quoted = (tmp_path / "out/README.md").read_text().split("In `ar`:")[1].split("## Counts")[0]
    assert [line for line in quoted.splitlines() if len(line) > 1] == [
        "> **لماذا**",
        r"> See [a\_b](https://example.org/a_(b)?%3Ci%3E) \<b\>",
        "> ☐ Je connais la notice *(required)*",
    ]
    visitor.client.cookies["django_language"] = "en"
    assert "Je connais la notice" in visitor.get("mine/consent/").text


def test_a_later_version_publishes_only_what_is_recorded_under_it(study, admin):
    visitor = Visitor(study, accepted=["clause-1"])
    approve(admin, visitor.record())
    campaigns.set_consent(study, clauses=[])
    page = visitor.client.post(visitor.root, {"consent": study.consent.pk}, follow=True)
    visitor.ticket = page.context["visit"]["ticket"]
    approve(admin, later := visitor.record())
    assert {clip.take_id for clip in gather(study).clips} == {later.pk}


def test_the_api_takes_clauses_and_never_changes_a_choice(study):
    client = program()
    listed = client.get(API + "campaigns/?campaign=vowels").json()["results"][0]["consent"]
    assert list(listed["text"]) == ["en"]
    new = NEW_SPEAKER | {"consent_version": 2, "accepted": [listed["clauses"][0]["key"]]}
    assert "no clause “x”" in client.post(API + "speakers/", new | {"accepted": ["x"]}).json()["error"]

    speaker = client.post(API + "speakers/", new).json()["id"]
    changed = {"consent_version": 2, "accepted": ["clause-1", "publish"]}
    assert client.put(f"{API}speakers/{speaker}/", changed, content_type="application/json").status_code == 409
    assert Agreement.objects.get().declined == ["clause-2", "publish"]


def test_the_speaker_has_a_copy_and_the_admin_a_table_until_they_withdraw(study, admin):
    Study.objects.create(campaign=study, id_parameter="PID")
    visitor = Visitor(study, accepted=["clause-1", "clause-2"], participant="p1")
    copy = visitor.get("mine/consent/").text
    assert "<h3>Why</h3>" in copy and "☐ Declined</b> · <bdi>My recordings may be published" in copy
    assert zipfile.ZipFile(io.BytesIO(visitor.get("mine/download/").getvalue())).read("consent.html").decode() == copy

    def table():
        return list(csv.DictReader(io.StringIO(admin.get(PAGE + "agreements.csv").content.decode("utf-8-sig"))))

    (row,) = table()
    assert (row["speaker"], row["version"], row["language"]) == (visitor.speaker.pseudonym, "2", "en")
    assert row["participant_id"] == "p1"
    assert (row["clause-1"], row["clause-2"], row["publish"]) == ("yes", "yes", "no")
    assert row["agreed_at"] == Agreement.objects.get().agreed_at.isoformat(timespec="seconds")
    withdraw(visitor.speaker)
    assert table() == []


@pytest.mark.parametrize("address", ["/admin/campaigns/arabic-digits/consent/", "/admin/new-campaign/"])
def test_a_text_rewritten_in_one_language_is_saved_only_once_the_others_are_settled(digits, admin, address):
    fields = {"text_en": "As the board approved it.", "name_en": "New", "slug": "new", "words": "a b", "language": "en"}
    approved = Consent.objects.filter(text__en=fields["text_en"])
    page = Page(admin, address)
    assert "languages_agree" not in page.response.text

    refused = page.form(address).send(admin, **fields).text
    assert "earlier wording in: العربيّة · français" in refused and "languages_agree" in refused
    assert not approved.exists()

    Page(admin, address).form(address).send(admin, languages_agree="on", **fields)
    assert sorted(approved.get().text) == ["ar", "en", "fr"]


def test_the_shipped_text_promises_publication_only_as_the_clause_allows(digits, admin):
    address = f"/admin/campaigns/{digits.slug}/consent/"
    shipped = digits.consent.text

    Page(admin, address).form(address).send(admin, publication="optional")
    assert all(digits.consent.text[language] != shipped[language] for language in ("ar", "en", "fr"))
    assert "If you agree to it below, they may be published" in digits.consent.text["en"]
    assert admin.get("/admin/new-campaign/").context["form"].initial["text"] == shipped

    Page(admin, address).form(address).send(admin, publication="")
    assert digits.consent.text == shipped
