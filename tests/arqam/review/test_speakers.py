"""Correcting, merging and finding speakers."""

import io
import zipfile

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from arqam.corpus import speakers
from arqam.corpus.intake.tables import values
from arqam.corpus.models import Speaker
from arqam.corpus.studies import answers
from arqam.privacy import withdrawal
from tests import sounds
from tests.cast import Visitor
from tests.pages import Page

LIST = "/review/speakers/?campaign=vowels"
MERGE = "/review/speakers/merge/"


def found(admin, typed):
    page = admin.post("/review/speakers/find/?campaign=vowels", {"name": typed})
    return [speaker for speaker, _clue in page.context["found"]]


def test_a_dialect_is_corrected_and_the_split_stays(admin, vowels):
    speaker = [Visitor(vowels).record().speaker for _ in range(2)][-1]
    path = f"/review/speakers/{speaker.pk}/dialect/"
    first, stale = (Page(admin, path).form(path, "shown") for _ in range(2))
    for _ in range(2):
        assert "is now south" in first.send(admin, dialect="south").text
    assert "Someone has since changed" in stale.send(admin, dialect="other").text
    assert first.send(admin, dialect="not offered").context["form"].errors

    assert Speaker.objects.values_list("dialect", "split").get(pk=speaker.pk) == ("south", "validation")
    progress = admin.get("/admin/campaigns/vowels/").context["progress"]
    assert {row.dialect: row.speakers for row in progress} == {"north": 1, "south": 1}


def test_a_merge_reaches_across_pages_asks_first_and_keeps_what_was_chosen(admin, vowels):
    vowels.questions.create(key="town", text={"en": "Town"}, kind="text")
    old = Speaker.objects.create(campaign=vowels, name="old", dialect="north", gender="female", split="train")
    Speaker.objects.bulk_create(Speaker(campaign=vowels) for _ in range(50))
    new = Speaker.objects.create(campaign=vowels, name="new", dialect="south", age_band="18-29", split="test")
    answers.fill(old, {"town": "Fez"})
    answers.fill(new, {"town": "Sfax"})

    choosing = Page(admin, next(link for link in Page(admin, LIST).links if f"merge={new.pk}" in link))
    next_page = Page(admin, next(link for link in choosing.links if "page=2" in link))
    confirmation = Page(admin, next(link for link in next_page.links if MERGE in link and link.endswith(f"={old.pk}")))
    admin.post(MERGE, {"speaker": [old.pk, new.pk]})
    assert not Speaker.objects.exclude(merged_into=None).exists()
    assert list(confirmation.response.context["form"].fields) == ["kept", "dialect", "answer_town"]

    chosen = {"speaker": [old.pk, new.pk], "kept": new.pk, "dialect": "north", "answer_town": "Fez"}
    form = confirmation.form(MERGE, "kept")
    assert "Nothing was merged" in form.send(admin, **chosen, split="test").text
    assert "are now one: new" in form.send(admin, **chosen).text
    new.refresh_from_db()
    assert (new.dialect, new.gender, new.age_band, new.split) == ("north", "female", "18-29", "train")
    assert (answers.of_speaker(new), list(new.aliases.all())) == ({"town": "Fez"}, [old])


@pytest.mark.parametrize(
    ("in_table", "typed"), [("Speaker_07", "Speaker_07"), ("ÉLÈVE ٣", "élève 3"), ("أُسَامَة", "اسامه"), ("12.0", "١٢")]
)
def test_a_name_is_found_as_it_is_typed(admin, reviewer, vowels, in_table, typed):
    speaker = Speaker.objects.create(campaign=vowels, name=values.speaker(in_table))
    assert found(admin, typed) == [speaker]
    assert [row[0] for row in reviewer.get(LIST, {"campaign": "vowels", "q": typed}).context["rows"]] == [speaker]


def test_a_pseudonym_leads_through_a_merge_and_then_says_that_they_have_withdrawn(admin, vowels, digits):
    kept, merged, _other = (Speaker.objects.create(campaign=digits) for _ in range(3))
    speakers.merge(kept, merged)
    clip = f"test/{merged.pseudonym.upper()}-000000012.wav"
    assert found(admin, clip) == found(admin, kept.pseudonym) == [kept]
    admin.user.limit_to([vowels.pk])
    assert found(admin, clip) == []
    admin.user.limit_to(None)
    withdrawal.withdraw(kept)
    assert "already withdrawn" in admin.post("/review/speakers/find/?campaign=vowels", {"name": clip}).text


def test_a_chat_name_is_found_and_nothing_is_stored(admin, vowels, tmp_path):
    senders = {"Sender One": "sender  one", "~ أميرة": "اميره", "+1 (555) 010-0199": "٠٠١٥٥٥٠١٠٠١٩٩"}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        lines = []
        for number, sender in enumerate(senders):
            archive.writestr(f"PTT-20260301-WA000{number}.wav", sounds.wav(voice=number))
            lines.append(f"01/03/2026, 10:0{number} - {sender}: PTT-20260301-WA000{number}.wav (file attached)")
        archive.writestr("_chat.txt", "\n".join(lines))
    chat = tmp_path / "chat.zip"
    chat.write_bytes(packed.getvalue())
    call_command("import_corpus", chat, campaign="vowels", stdout=io.StringIO())

    with CaptureQueriesContext(connection) as queries:
        each = [found(admin, typed) for typed in senders.values()]
    assert [speaker for [speaker] in each] == list(vowels.speakers.filter(merged_into=None).order_by("pk"))
    assert all(query["sql"].startswith("SELECT") for query in queries)
    assert found(admin, "Sender Two") == []
