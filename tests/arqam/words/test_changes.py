"""Adding, retiring and respelling words, and what becomes of their clips, models and releases."""

import csv
import io
from contextlib import suppress
from urllib.parse import quote

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.utils import timezone
from PIL import Image

from arqam.corpus.live import live_model
from arqam.corpus.models import Campaign, Speaker, Take
from arqam.corpus.takes import cuts, processing
from arqam.corpus.vocabulary import Vocabulary
from arqam.corpus.words.respellings import Respeller
from arqam.prediction import answers
from arqam.training.evaluation.summaries import summarise
from arqam.training.runs import examples, snapshots
from arqam.training.tasks import learn_automatically
from tests import scored, sounds
from tests.cast import Visitor, approve
from tests.pages import Page

WORDS = "/admin/campaigns/vowels/words/"


def edit(admin, word, action="save", **fields):
    page = Page(admin, f"{WORDS}word/?word={quote(word)}")
    return page.form(f"{WORDS}word/").send(admin, action=action, **fields)


def add(admin, text, **fields):
    digest = admin.post(f"{WORDS}add/", {"words": text, **fields}).context["digest"]
    return admin.post(f"{WORDS}add/", {"words": text, "confirmed": digest, **fields}, follow=True)


def stored():
    return Campaign.objects.get(slug="vowels")


def labels(take):
    return [clip.label for clip in take.clips.all()]


def export(folder, *options):
    call_command("export", folder, "--campaign", "vowels", *options, stdout=io.StringIO())
    return list(csv.DictReader((folder / "train/metadata.csv").open()))


def picture(name, size=(1200, 900)):
    Image.new("RGBA", size, (0, 0, 0, 0)).save(packed := io.BytesIO(), "PNG")
    return SimpleUploadedFile(name, packed.getvalue())


def test_a_list_changes_only_what_its_preview_showed(admin, vowels):
    text = "word\tgloss\nEE\tkey\nYes, please\t"
    preview = admin.post(f"{WORDS}add/", {"words": text, "replace": "on"}).context
    assert (preview["change"].added, preview["change"].retired) == (["Yes, please"], ["aa", "oo"])
    add(admin, "ii")
    late = admin.post(f"{WORDS}add/", {"words": text, "replace": "on", "confirmed": preview["digest"]})
    assert late.context["is_overtaken"] and stored().vocabulary == ["aa", "ee", "oo", "ii"]

    add(admin, text, replace="on")
    assert (stored().vocabulary, stored().retired_words) == (["ee", "Yes, please"], [])
    assert admin.get(f"{WORDS}download/").text == '\ufeffword,gloss en\nee,key\n"Yes, please",\n'
    assert "from 2 to 2,000" in edit(admin, "ee", "retire").text


def test_a_respelled_word_is_the_same_word_to_its_clips_models_and_snapshots(admin, vowels, tmp_path):
    visitor = Visitor(vowels)
    first = visitor.record()
    undo = approve(admin, first).json()["undoUrl"]
    learn_automatically()
    version = vowels.versions.get()
    bundle = default_storage.open(version.bundle).read()
    queued = visitor.send(sounds.wav(voice=7)).json()["id"]

    assert "already one of" in edit(admin, "ee", spelling="OO").text
    edit(admin, "ee", spelling="ií")
    assert (stored().vocabulary, labels(first)) == (["aa", "ií", "oo"],) * 2
    assert answers.predict(sounds.wav(["ee"], voice=8), live_model(stored()))["label"] == "ií"
    processing.process_take(queued)
    from_an_open_page = visitor.record(prompt=sounds.WORDS)
    for take in (Take.objects.get(pk=queued), from_an_open_page):
        assert (take.prompt, labels(take), take.model) == (["aa", "ií", "oo"], ["aa", "ií", "oo"], "instant-v1")
    frozen = version.run.snapshot.clips.order_by("clip_id")
    assert [clip.label for clip in frozen] == sounds.WORDS and default_storage.open(version.bundle).read() == bundle
    assert [example.label for example in examples.from_clips(frozen, seed=0)] == ["aa", "ií", "oo"]
    assert [row["label"] for row in export(tmp_path / "out")] == ["aa", "ií", "oo"]
    assert Vocabulary.of(stored()).word("EE") == "ií"

    add(admin, "ee")
    assert answers.predict(sounds.wav(["ee"], voice=8), live_model(stored()))["label"] == "ií"
    assert Vocabulary.of(stored()).word("EE") == "ee"
    assert admin.post(undo).status_code == 200 and labels(first) == ["aa", "ií", "oo"]


def test_a_word_respelled_while_a_note_is_cut_is_stored_as_it_is_now(admin, vowels, monkeypatch):
    cut = cuts.process_note

    def cut_slowly(*args, **options):
        edit(admin, "aa", spelling="ah")
        return cut(*args, **options)

    monkeypatch.setattr(cuts, "process_note", cut_slowly)
    assert labels(Visitor(vowels).record()) == ["ah", "ee", "oo"]


def test_two_words_may_trade_spellings(admin, vowels):
    before = timezone.now()
    for old, new in (("aa", "t"), ("ee", "aa"), ("t", "ee")):
        edit(admin, old, spelling=new)
    assert list(map(Respeller(vowels, before), sounds.WORDS)) == ["ee", "aa", "oo"] == stored().vocabulary
    assert list(map(Respeller(vowels, timezone.now()), sounds.WORDS)) == sounds.WORDS


def test_a_retired_word_keeps_its_clips_and_counts_nowhere_until_it_is_back(admin, vowels, tmp_path):
    visitor = Visitor(vowels)
    clips = scored.crowd(vowels, {("north", ""): 1}, takes=1)
    version = scored.version(vowels, clips, lambda clip: "aa")
    assert summarise(version).test.clips == 3

    edit(admin, "oo", "retire")
    assert visitor.get("record/").context["visit"]["order"] == ["aa", "ee"]
    in_flight = visitor.record(prompt=sounds.WORDS)
    approve(admin, in_flight)
    assert summarise(stored().versions.get()).test.accuracy == 0.5
    assert set(snapshots.usable_clips(stored()).values_list("label", flat=True)) == {"aa", "ee"}
    Speaker.objects.filter(split="test").delete()
    assert [row["label"] for row in export(tmp_path / "without")] == ["aa", "ee"]
    assert stored().releases.get().left_out == {"retired_word": 1}

    edit(admin, "oo", "restore")
    assert [row["label"] for row in export(tmp_path / "with")] == sounds.WORDS


def test_a_model_that_learned_a_retired_word_no_longer_names_it(admin, vowels):
    approve(admin, Visitor(vowels).record())
    learn_automatically()
    model = live_model(stored())
    note = sounds.wav(voice=8)
    surest = answers.predict(note, model)["label"]
    others = [word for word in sounds.WORDS if word != surest]

    edit(admin, surest, "retire")
    alone, among = answers.predict(sounds.wav([surest], voice=8), model), answers.predict(note, model)
    assert (alone["label"], alone["words"], list(alone["probabilities"])) == (None, [], others)
    assert alone["confidence"] == pytest.approx(1 - sum(alone["probabilities"].values()))
    assert [word["label"] for word in among["words"]] == others == list(among["probabilities"])
    assert among["confidence"] == among["probabilities"][among["label"]] == max(w["confidence"] for w in among["words"])
    assert answers.predict(sounds.wav(others[:1], voice=8), model)["label"] == others[0]

    edit(admin, surest, "restore")
    assert answers.predict(note, model)["label"] == surest


def test_the_try_page_offers_only_the_words_that_the_model_has_learned(client, admin, vowels):
    approve(admin, Visitor(vowels).record())
    learn_automatically()
    add(admin, "uu")
    edit(admin, "ee", spelling="ii")
    page = client.get("/c/vowels/try/").text
    assert [f">{word}</b>" in page for word in ("aa", "ii", "oo", "uu")] == [True, True, True, False]


def test_a_list_from_before_a_respelling_warns_that_it_would_add_the_word_again(admin, vowels):
    edit(admin, "ee", spelling="ii")
    (notice,) = admin.post(f"{WORDS}add/", {"words": "aa\nEE\nuu"}).context["notices"]
    assert "“EE” was respelled as “ii”" in notice


def test_pictures_find_their_words_and_may_stand_in_for_the_spelling(admin, vowels):
    add(admin, "word,picture\naa,photos/First.JPG")
    sent = [picture("first.png"), picture("FIRST.jpg"), picture("EE.png", (20, 40)), SimpleUploadedFile("oo.png", b"x")]
    replies = [admin.post(f"{WORDS}pictures/", {"file": file}).json() for file in sent]
    assert [reply.get("words") for reply in replies] == [None, ["aa"], ["ee"], None]
    assert "No word has this name" in replies[0]["error"] and "damaged" in replies[3]["error"]

    Campaign.objects.update(hide_spelling=True)
    edit(admin, "aa", spelling="ah")
    visitor = Visitor(vowels)
    page = visitor.get("record/")
    assert ">oo</b>" in page.text and ">ah<" not in page.text and ">ee<" not in page.text
    shown = Image.open(io.BytesIO(visitor.client.get(page.context["cues"]["ah"].picture).content))
    assert (shown.format, shown.size, shown.getpixel((0, 0))) == ("WEBP", (480, 360), (255, 255, 255))
    assert admin.get(WORDS).context["written_anyway"] == 1


def test_the_try_page_does_not_give_hidden_spellings_away(client, admin, digits):
    Campaign.objects.update(hide_spelling=True)
    assert [one.get("/c/arabic-digits/try/").status_code for one in (client, admin)] == [404, 200]
    assert "/try/" not in client.get("/").text


def test_an_import_reports_an_unlabelled_note_that_cannot_hold_the_list(admin, vowels, tmp_path):
    add(admin, "\n".join(f"w{number}" for number in range(500)))
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/s1.wav").write_bytes(sounds.wav())
    printed = io.StringIO()
    options = ["--campaign", "vowels", "--pattern", "{speaker}.wav"]
    with suppress(CommandError, SystemExit):
        call_command("import_corpus", tmp_path / "notes", *options, stdout=printed, stderr=printed)
    assert "too long for one note" in printed.getvalue() and not Take.objects.exists()


@pytest.mark.parametrize("is_released", [False, True])
def test_references_teach_the_model_and_are_released_only_on_request(admin, vowels, tmp_path, is_released):
    Campaign.objects.update(release_references=is_released)
    reader, speaker = Visitor(vowels), Visitor(vowels)
    Speaker.objects.filter(pk=reader.speaker.pk).update(is_reference=True, known=False)
    approve(admin, reader.record())
    learn_automatically()
    approve(admin, take := speaker.record())
    assert (take.model, speaker.speaker.split) == ("instant-v1", "train")
    assert len(export(tmp_path / "out")) == (6 if is_released else 3)


def test_a_release_holds_each_whole_string_beside_its_clips(admin, vowels, tmp_path):
    Campaign.objects.update(string_length=3)
    visitor = Visitor(vowels)
    whole, spoiled = visitor.record(prompt=["oo", "aa", "oo"]), visitor.record(prompt=["ee", "oo", "aa"])
    for take in (whole, spoiled):
        approve(admin, take)
    spoiled.clips.filter(label="oo").update(status="rejected")
    out = tmp_path / "out"
    clips = export(out, "--format", "kaldi")

    (string,) = csv.DictReader((out / "utterances/train/metadata.csv").open())
    assert (len(clips), string["label"], string["id"]) == (5, "oo aa oo", clips[0]["id"])
    assert float(string["seconds"]) == pytest.approx(whole.clips.last().end - whole.clips.first().start, abs=0.001)
    assert (out / "utterances/train/text").read_text() == f"{string['id']} oo aa oo\n"
    assert f"utterances/train/{string['file_name']}" in (out / "SHA256SUMS").read_text()
    call_command("create_campaign", "again", "--words", "aa,ee,oo", "--language", "en", stdout=io.StringIO())
    call_command("import_corpus", out, "--campaign", "again", stdout=io.StringIO())
    assert {len(take.prompt) for take in Take.objects.filter(campaign__slug="again")} == {1}


def test_the_dashboards_show_the_worst_of_500_words_and_download_them_all(admin, vowels):
    words = [f"w{number:03d}" for number in range(500)]
    add(admin, "\n".join(words), replace="on")
    clips = scored.crowd(stored(), {("north", ""): 2}, takes=1)
    mistakes = {"w400": "w007", "w300": ""}
    scored.version(stored(), clips, lambda clip: mistakes.get(clip.label, clip.label))
    clips[3].delete()

    page = admin.get("/models/vowels/1/")
    panels = {panel.name: panel for panel in page.context["panels"]}
    said, *row = panels["matrix"].rows[0]
    assert (said, [cell.value for cell in row[:3]], panels["matrix"].columns[2].title) == ("w400", [0, 2, 0], "w007")
    assert [row[:2] for row in panels["confusions"].rows] == [["w300", "No word"], ["w400", "w007"]]
    assert len(admin.get(row[1].link).context["page"]) == 2 and len(page.content) < 150_000
    assert admin.get("/models/vowels/1/?download=words.csv").text.count("\n") == 501
    coverage = admin.get("/models/coverage/?campaign=vowels")
    assert coverage.context["panels"][1].rows[0][:2] == ["w003", 1] and "w499" not in coverage.text
