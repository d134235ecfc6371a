import csv
import hashlib
import io
import json
import wave
import zipfile

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from arqam.corpus import speakers
from arqam.corpus.models import Campaign, Clip, Source, Speaker
from arqam.corpus.spreadsheets import inert, restored
from arqam.corpus.takes import copies
from arqam.privacy.withdrawal import withdraw
from arqam.releases import building
from arqam.releases.models import Release
from tests import sounds
from tests.cast import Visitor


@pytest.fixture
def export(tmp_path):
    def run(*options, campaign="vowels"):
        out = tmp_path / f"release-{Release.objects.count()}"
        call_command("export", out, "--campaign", campaign, "--json", *options, stdout=(printed := io.StringIO()))
        return out, json.loads(printed.getvalue())

    return run


def bring_in(folder, rows, *options):
    """`rows` are (label, speaker, dialect, voice)."""
    folder.mkdir()
    with (folder / "metadata.csv").open("w", newline="") as table:
        csv.writer(table).writerows(
            [["file", "label", "speaker", "dialect"], *([f"{n}.wav", *r[:3]] for n, r in enumerate(rows))]
        )
    for number, (label, _, _, voice) in enumerate(rows):
        tag = b"LIST\x16\0\0\0INFOIART\x0a\0\0\0Secretive\0"
        (folder / f"{number}.wav").write_bytes(sounds.wav(label.split(), voice) + tag)
    call_command("import_corpus", folder, "--campaign", "vowels", "--approve", *options, stdout=io.StringIO())


def rows_of(folder):
    tables = sorted(folder.glob("*/metadata.csv"))
    return [row | {"path": t.parent / row["file_name"]} for t in tables for row in csv.DictReader(t.open(newline=""))]


def samples(path):
    with wave.open(str(path)) as sound:
        return np.frombuffer(sound.readframes(-1), "<i2").astype(int)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_each_licensed_approved_clip_is_in_once_and_the_rest_are_counted(crowd, export, tmp_path):
    bring_in(tmp_path / "unlicensed", [("aa", "p", "", 1), ("ee", "p", "", 1)])
    Visitor(crowd[0].campaign).record()
    Speaker.objects.filter(pk=crowd[1].speaker.pk).update(blocked=True)
    folder, report = export()
    assert (report["clips"], report["left_out"]) == (6, {"pending": 3, "blocked": 3, "no_licence": 2})
    assert [(row["split"], row["label"]) for row in rows_of(folder)] == [
        (s, w) for s in ("test", "train") for w in sounds.WORDS
    ]

    first = crowd[0].speaker.takes.get().clips.first()
    whole = np.frombuffer(sounds.wav(voice=1000 * crowd[0].speaker.pk)[44:], "<i2")
    cut = whole[round(first.start * 16000) : round(first.end * 16000)] - whole.mean()
    assert np.abs(samples(rows_of(folder)[3]["path"]) - cut).max() <= 0.5

    Source.objects.update(licence="CC0")
    assert (export()[1]["clips"], Release.objects.first().version) == (8, 2)


@pytest.mark.parametrize("format", ["audiofolder", "kaldi", "lhotse"])
def test_the_same_corpus_gives_the_same_bytes_from_the_command_and_the_site(crowd, export, researcher, format):
    folder, report = export("--format", format, "--mfcc", "--denoised")
    for _ in range(2):
        researcher.post("/releases/?campaign=vowels", {"format": format, "mfcc": "", "denoised": ""})
        building.build(Release.objects.first().pk)
    again, stored = Release.objects.all()[:2]
    packed = b"".join(researcher.get(f"/releases/{stored.pk}/download/").streaming_content)
    archive, files = zipfile.ZipFile(io.BytesIO(packed)), contents(folder)

    assert {name: archive.read(name) for name in archive.namelist()} == files
    assert (
        hashlib.sha256(packed).hexdigest() == stored.sha256 == again.sha256 and stored.version == report["version"] == 1
    )
    sums = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}


def test_no_name_tag_or_link_leaves_and_text_stays_text(crowd, export, tmp_path):
    rows = [("aa", "Secretive Person", "=cmd|'a'\n<b>x", 1), ("aa ee oo", "Secretive Person", "", 2), ("oo", "", "", 3)]
    bring_in(tmp_path / "Secretive chat", rows, "--licence", "+CC0")
    Speaker.objects.filter(name__startswith="secretive").update(dialect="=cmd|'a'\n<b>x", split="train")
    Clip.objects.filter(take__source__isnull=False).update(status="approved", approver="import")
    folder, _ = export("--format", "kaldi")
    everything = b"".join(name.encode() + data for name, data in contents(folder).items()).lower()
    secrets = [b"secretive", crowd[0].client.cookies["speaker-vowels"].value.lower().encode()]
    secrets += [text.encode() for one in Speaker.objects.all() for text in (one.public_id.hex[:8], str(tmp_path))]
    assert [secret for secret in secrets if secret in everything] == []

    imported = [row for row in rows_of(folder) if row["licence"] == "'+CC0"]
    assert sorted(row["approved_by"] for row in imported) == ["import", "import", "machine", "machine", "machine"]
    assert {(row["dialect"], row["speaker"] == "unknown") for row in imported} == {
        ("'=cmd|'a'\n<b>x", False),
        ("unknown", True),
    }
    assert r"| =cmd\|'a' \<b\>x | 1 | 4 |" in (folder / "README.md").read_text()
    for name in ("wav.scp", "text", "utt2spk", "utt2dialect"):
        lines = (folder / "train" / name).read_text().splitlines()
        assert lines == sorted(lines) and [len(line.split()) for line in lines] == [2] * 8


@given(st.text("'=+-@ \tab"))
def test_a_cell_is_never_a_formula_and_comes_back_unchanged(text):
    assert not inert(text).lstrip(" ").startswith(tuple("=+-@\t")) and restored(inert(text)) == text


def test_an_imported_release_is_the_same_corpus(crowd, export, vowels, tmp_path):
    bring_in(
        tmp_path / "more", [("aa", "p", "-odd", 1), ("aa ee", "p", "", 2), ("oo", "", "south", 3)], "--licence", "MIT"
    )
    Source.objects.update(credit="Some words, by somebody")
    Speaker.objects.filter(pk=crowd[0].speaker.pk).update(gender="female", age_band="60-plus")
    Clip.objects.filter(take__speaker=crowd[0].speaker).update(approver="machine")
    first, _ = export()
    copy = Campaign.objects.create(slug="copy", language="en", vocabulary=vowels.vocabulary)
    call_command("import_corpus", first, "--campaign", copy.slug, "--approve", stdout=io.StringIO())
    second, _ = export(campaign=copy.slug)

    def corpus(folder):
        kept, by_speaker = ("label", "split", "dialect", "gender", "age_band", "licence", "seconds"), {}
        for row in rows_of(folder):
            sound = np.diff(samples(row["path"])).tobytes()
            by_speaker.setdefault(row["speaker"], set()).add(
                (sound, row["approved_by"] == "machine", *map(row.get, kept))
            )
        return set(map(frozenset, by_speaker.values())), (folder / "credits.txt").read_text()

    assert corpus(first) == corpus(second) and len(corpus(first)[0]) == 5


def test_a_sound_in_two_splits_stays_only_in_training(crowd, export, tmp_path, monkeypatch):
    tested = next(row for row in rows_of(export()[0]) if row["split"] == "test")
    (tmp_path / "again").mkdir()
    (tmp_path / "again/aa_x.wav").write_bytes(tested["path"].read_bytes())
    # Such a clip is refused today, but a corpus in format 1 may hold one.
    monkeypatch.setattr(copies, "whole_copies", lambda *_: [])
    options = ["--pattern", "{label}_{}.wav", "--approve", "--licence", "CC0", "--campaign", "vowels"]
    call_command("import_corpus", tmp_path / "again", *options, stdout=io.StringIO())
    folder, report = export()
    assert (report["clips"], report["left_out"]) == (9, {"duplicate": 1})
    assert tested["id"] not in [row["id"] for row in rows_of(folder)]


def test_a_withdrawal_revokes_releases_even_after_a_merge(crowd, export, vowels, researcher):
    leaving = crowd[2].speaker
    ids = [row["id"] for row in rows_of(export()[0]) if row["speaker"] == leaving.pseudonym]
    building.build((held := building.request(vowels, "kaldi", denoised=False, mfcc=False)).pk)
    speakers.merge(kept := Visitor(vowels).speaker, leaving)
    Speaker.objects.filter(pk=kept.pk).update(blocked=True)
    building.build((without := building.request(vowels, "kaldi", denoised=False, mfcc=False)).pk)
    withdraw(kept)

    assert (default_storage.exists(held.key), default_storage.exists(without.key)) == (False, True)
    assert "was revoked" in researcher.get(f"/releases/{held.pk}/download/", follow=True).text
    assert researcher.get(f"/releases/{held.pk}/withdrawn/").text.split() == ids and len(ids) == 3
    call_command("releases", "--campaign", "vowels", "--json", stdout=(printed := io.StringIO()))
    assert [json.loads(line)["withdrawn_clips"] for line in printed.getvalue().splitlines()] == [[], ids, ids]


@pytest.mark.parametrize("leaving", [0, 2])
def test_a_withdrawal_during_an_export_leaves_nothing(crowd, vowels, tmp_path, leaving):
    def on_clip(done, total):
        if done == 5:
            withdraw(crowd[leaving].speaker)

    with pytest.raises(building.Refused, match="withdrew"):
        building.export(vowels, "kaldi", tmp_path / "out/it", denoised=False, mfcc=False, on_clip=on_clip)
    assert not list((tmp_path / "out").iterdir()) and not Release.objects.exists()


def test_nothing_is_overwritten_and_an_empty_release_says_why(vowels, tmp_path):
    Visitor(vowels).record()
    with pytest.raises(CommandError, match="never overwritten"):
        call_command("export", tmp_path, "--campaign", "vowels")
    with pytest.raises(CommandError, match=r"no approved clip with a licence to release\. Awaiting review: 3"):
        call_command("export", tmp_path / "out", "--campaign", "vowels")
