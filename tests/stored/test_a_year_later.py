"""An instance that the first release made: upgraded, corrected, moved and exported, with nothing lost."""

import csv
import hashlib
import io
import json
import shutil
import sqlite3
import zipfile
from pathlib import Path

import pytest

from tests import sounds
from tests.arqam.moving.conftest import write_corpus
from tests.running import PASSWORD, Instance

pytestmark = pytest.mark.full

FIRST = Path(__file__).with_name("format-1.backup")
VOWELS = ("--campaign", "vowels")
# What the first release stored, in terms that no migration or new id changes.
FACTS = (
    "SELECT public_id, link_digest, split, s.created_at, version, licence FROM corpus_speaker s"
    " JOIN corpus_consent c ON c.id = consent_id",
    "SELECT t.id, public_id, fingerprint, prompt, t.created_at FROM corpus_take t"
    " JOIN corpus_speaker s ON s.id = speaker_id",
    "SELECT take_id, label, start, end, status, approver, mfcc FROM corpus_clip"
    " JOIN corpus_clipfeatures ON clip_id = id",
    "SELECT r.take_id, r.created_at, substr(username, 1, 5), v.label, start FROM corpus_vote v"
    " JOIN corpus_review r ON r.id = review_id JOIN accounts_user u ON u.id = reviewer_id"
    " JOIN corpus_clip c ON c.id = clip_id",
    "SELECT speaker_id, marks, withdrawn_on FROM corpus_tombstone",
    "SELECT name, number, bundle, digest FROM training_modelversion",
    "SELECT take_id, start, snr_db, o.heard, o.confidence FROM training_outcome o JOIN corpus_clip c ON c.id = clip_id",
    "SELECT version, sha256, clip_ids FROM releases_release r JOIN releases_share ON release_id = r.id",
)
CORRECT_A_DIALECT = f"""
from django.test import Client
client = Client(SERVER_NAME="localhost")
client.login(username="admin", password="{PASSWORD}")
Campaign.objects.filter(slug="vowels").update(own_dialects=["north"])
client.post(f"/review/speakers/{{Speaker.objects.get(split='test').pk}}/dialect/", {{"dialect": "north"}})
"""


def commands(instance, *lines):
    """Run them in one process, since starting one takes longer than most of them do."""
    calls = [f"call_command(*{list(map(str, line))})" for line in lines]
    return instance.output("shell", "-c", "\n".join(["from django.core.management import call_command", *calls]))


def facts(database):
    return [set(sqlite3.connect(database).execute(query)) for query in FACTS]


def digests_of_files(folder):
    kept = (path for pattern in ("*.original", "*.arqam", "*.zip") for path in folder.rglob(pattern))
    return {hashlib.sha256(path.read_bytes()).hexdigest() for path in kept}


def released(read):
    tables = (read(f"{split}/metadata.csv").decode() for split in ("train", "validation", "test"))
    rows = [row for table in tables for row in csv.DictReader(io.StringIO(table))]
    return {row["id"]: row | {"sound": read(f"{row['split']}/{row['file_name']}")} for row in rows}


def test_upgraded_corrected_moved_and_exported_with_nothing_lost(tmp_path):
    zipfile.ZipFile(FIRST).extractall(first := tmp_path / "as released")
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
    old, new = Instance(tmp_path / "old").migrated(), Instance(tmp_path / "new").migrated()
    old.output("restore", FIRST)

    options = ("--approve", "--licence", "CC0", *VOWELS)
    lab = ("--source", "lab", *options)
    mislabelled = write_corpus(tmp_path / "mislabelled", [("aa", "huda", 71), ("ee", "huda", 72)])
    corrected_table = shutil.copytree(mislabelled, tmp_path / "corrected")
    (mislabelled / "metadata.csv").write_text((corrected_table / "metadata.csv").read_text().replace(",ee,", ",oo,"))
    commands(
        old,
        ("shell", "-c", CORRECT_A_DIALECT),
        ("import_corpus", mislabelled, *lab),
        ("import_corpus", corrected_table, "--update", "--yes", *lab),
        ("import_corpus", write_corpus(tmp_path / "mistake", [("oo", "omar", 73)]), *options),
        ("delete_import", "mistake", "--yes", *VOWELS),
        ("pack_campaign", tmp_path / "vowels.campaign", *VOWELS),
    )
    (tmp_path / "word.wav").write_bytes(sounds.wav(["ee"]))
    printed = commands(
        new,
        ("create_campaign", "own", "--language", "en", "--words", "aa,ee,oo"),
        ("import_corpus", write_corpus(tmp_path / "own", [("aa", "zaid", 74)]), "--campaign", "own"),
        ("unpack_campaign", tmp_path / "vowels.campaign"),
        ("export", tmp_path / "release", *VOWELS),
        ("predict", tmp_path / "word.wav", *VOWELS, "--json"),
    )

    for before, after in zip(facts(first / "database.sqlite3"), facts(new.folder / "data/arqam.sqlite3"), strict=True):
        assert before and before <= after
    assert len(digests_of_files(first)) == 5 and digests_of_files(first) < digests_of_files(new.folder)
    answer = json.loads(printed.splitlines()[-1])
    assert (answer["label"], answer["model"]) == ("ee", "dtw-v1")

    then = released(zipfile.ZipFile(first / "files/releases/1.zip").read)
    now = released(lambda name: (tmp_path / "release" / name).read_bytes())
    corrected = {name: row | ({"dialect": "north"} if row["split"] == "test" else {}) for name, row in then.items()}
    assert len(then) == 9 and {name: now.pop(name) for name in then} == corrected != then
    assert sorted(row["label"] for row in now.values()) == ["aa", "ee"]
