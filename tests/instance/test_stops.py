"""Work in several steps is stopped at random points.

After a restart, files and rows agree and no withdrawn voice is left. STOP_ROUNDS sets the number of stops.
"""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests import sounds
from tests.running import Instance

pytestmark = pytest.mark.full

ROUNDS = int(os.environ.get("STOP_ROUNDS", "12"))
SPEAKERS = {"zubaida": "train", "train-2": "train", "validation-1": "validation", "test-1": "test"}
CAMPAIGN = ("--campaign", "vowels")
WITHDRAW = ("shell", "-c", "from arqam.privacy.withdrawal import *; withdraw(Speaker.objects.get(name='zubaida'))")
BUILD = (
    "shell",
    "-c",
    "from arqam.releases.building import *; "
    "build(request(Campaign.objects.get(slug='vowels'), 'kaldi', denoised=False, mfcc=False).pk)",
)
STAGE = (
    "shell",
    "-c",
    "from arqam.corpus.intake.uploads import *; "
    "job = stage(Campaign.objects.get(slug='vowels'), open('more.zip', 'rb'), source='more', pattern='', "
    "licence='CC0', approve=True); confirm(job); run(job.pk)",
)


def write_corpus(folder, speakers, first_voice):
    folder.mkdir()
    rows = ["file_name,label,speaker,split"]
    for voice, (speaker, split) in enumerate(speakers.items(), start=first_voice):
        for word in sounds.WORDS:
            (folder / f"{speaker}-{word}.wav").write_bytes(sounds.wav([word], voice=voice))
            rows.append(f"{speaker}-{word}.wav,{word},{speaker},{split}")
    (folder / "metadata.csv").write_text("\n".join(rows))


class Stoppable:
    """An instance with four speakers, a live model that holds their voices, a stored release and a backup."""

    def __init__(self, root):
        self.root = root
        self.work = root / "work"
        self.data = self.work / "data"
        self.work.mkdir()
        environment = Instance(self.work, ARQAM_LEASE_SECONDS="1").migrated().environment
        self.server = subprocess.Popen(
            [sys.executable, Path(__file__).with_name("stopping.py")],
            env=environment | {"PYTHONSAFEPATH": "1", "OPENBLAS_NUM_THREADS": "1"},
            cwd=self.work,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=(root / "log").open("a"),
            text=True,
        )

    def fill(self):
        write_corpus(self.work / "corpus", SPEAKERS, first_voice=0)
        write_corpus(self.work / "more", {"train-3": "train"}, first_voice=10)
        shutil.make_archive(self.work / "more", "zip", self.work / "more")
        self.do("create_campaign", "vowels", "--language", "en", "--words", ",".join(sounds.WORDS))
        self.do("import_corpus", "corpus", "--approve", "--licence", "CC0", *CAMPAIGN)
        self.do("train", "--model", "dtw", *CAMPAIGN)
        self.do(*BUILD)
        self.do("backup", "backup")
        self.voice = {path.read_bytes() for path in (self.work / "corpus").glob("zubaida-*")}
        shutil.copytree(self.work, self.root / "clean")

    def reset(self):
        for path in self.work.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(self.root / "clean", self.work, dirs_exist_ok=True)

    def attempt(self, arguments, stop_at=0, how="SIGKILL"):
        """Returns the exit code, and the number of steps taken."""
        (self.root / "log").write_text("")
        print(json.dumps([arguments, stop_at, how]), file=self.server.stdin, flush=True)
        return json.loads(self.server.stdout.readline())

    def do(self, *arguments):
        assert self.attempt(arguments)[0] == 0, self.log

    @property
    def log(self):
        return (self.root / "log").read_text()

    def column(self, query):
        with closing(sqlite3.connect(self.data / "arqam.sqlite3")) as database:
            return [row[0] for row in database.execute(query)]

    def wait_for_leases(self):
        """Until those that a stopped process held have ended."""
        tables = self.column("SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE c.name = 'due_at'")
        ends = " UNION ALL ".join(f"SELECT due_at FROM {table}" for table in tables)
        (seconds,) = self.column(f"SELECT (julianday(max(due_at)) - julianday('now')) * 86400 FROM ({ends})")
        time.sleep(max(0, min(seconds or 0, 1) + 0.1))

    def check_files_against_rows(self):
        stored = {str(path.relative_to(self.data / "files")) for path in files_in(self.data / "files")}
        takes = [f"takes/{take[:2]}/{take}" for take in self.column("SELECT id FROM corpus_take")]
        needed = {
            "marks.key",
            *(f"{take}.original" for take in takes),
            *self.column("SELECT bundle FROM training_modelversion WHERE NOT retired"),
            *self.column(
                "SELECT 'releases/' || id || '.zip' FROM releases_release WHERE sha256 != '' AND revoked_at IS NULL"
            ),
            *self.column("SELECT staged_file FROM corpus_import WHERE staged_file != ''"),
        }
        assert stored == needed
        assert not list((self.data / "scratch").iterdir())
        assert not list(self.work.rglob(".partial-*"))

    def check_voice(self, *, withdrawn):
        copies = [path for path in files_in(self.data) if any(take in path.read_bytes() for take in self.voice)]
        named = [path for path in files_in(self.data) if b"zubaida" in path.read_bytes()]
        # Three originals, and the release.
        assert (len(copies), bool(named)) == ((0, False) if withdrawn else (4, True))
        assert self.column("SELECT retired FROM training_modelversion") == [withdrawn]
        assert self.column("SELECT revoked_at IS NOT NULL FROM releases_release WHERE id = 1") == [withdrawn]
        self.do("export", "checked", *CAMPAIGN)
        others = self.column("SELECT count(*) FROM corpus_clip WHERE status = 'approved'")[0]
        assert len(list((self.work / "checked").rglob("*.wav"))) == others

    def on_ledger(self):
        ledger = self.data / "withdrawals.jsonl"
        return ledger.exists() and bool(ledger.read_text())


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.fixture(scope="module")
def instance(tmp_path_factory):
    made = Stoppable(tmp_path_factory.mktemp("stops"))
    with made.server:
        made.fill()
        yield made


@pytest.fixture
def stops(request, instance):
    """Yields after each stop of a command, which runs on a fresh copy of the instance once `first` has."""
    draw = random.Random(request.node.name)

    def stop(*arguments, first=()):
        def begin():
            instance.reset()
            if first:
                instance.do(*first)

        for round_number, how in zip(range(ROUNDS), ["SIGKILL", "error", "SIGKILL", "SIGTERM"] * 999, strict=False):
            if round_number < 2:
                begin()
                code, steps[how == "error"] = instance.attempt(arguments, how=how)
                assert code == 0, instance.log
            begin()
            stop_at = draw.randint(1, steps[how == "error"])
            print(how, "at step", stop_at, instance.attempt(arguments, stop_at, how))
            yield

    # By whether only the database's steps are counted.
    steps = {}
    return stop


def restart(instance):
    instance.wait_for_leases()
    instance.do("status")
    instance.check_files_against_rows()


def test_a_stopped_withdrawal_is_finished_once_it_is_on_the_ledger(instance, stops):
    for _ in stops(*WITHDRAW):
        withdrawn = instance.on_ledger()
        restart(instance)
        instance.check_voice(withdrawn=withdrawn)
        instance.do("backup", "backup")


def test_a_stopped_import_leaves_no_loose_file_and_can_be_finished(instance, stops):
    command = ("import_corpus", "more", "--approve", "--licence", "CC0", *CAMPAIGN)
    for _ in stops(*command):
        restart(instance)
        instance.do(*command)
        assert instance.column("SELECT count(*) FROM corpus_clip WHERE status = 'approved'") == [15]
        instance.check_files_against_rows()


@pytest.mark.parametrize("command", [STAGE, BUILD, ("export", "out", *CAMPAIGN)], ids=["upload", "release", "export"])
def test_other_stopped_work_keeps_no_voice_from_a_withdrawal(instance, stops, command):
    for _ in stops(*command):
        restart(instance)
        assert len(list((instance.work / "out").rglob("*.wav"))) in (0, 12)
        instance.do(*WITHDRAW)
        instance.check_files_against_rows()
        instance.check_voice(withdrawn=True)


def test_a_stopped_backup_leaves_a_whole_one(instance, stops):
    for _ in stops("backup", "backup"):
        restart(instance)
        with zipfile.ZipFile(instance.work / "backup") as archive:
            assert archive.testzip() is None
            assert sum(name.endswith(".original") for name in archive.namelist()) == 12


def test_a_stopped_restore_brings_no_voice_back(instance, stops):
    for _ in stops("restore", "backup", "--overwrite", first=WITHDRAW):
        if instance.attempt(["export", "early", *CAMPAIGN])[0]:
            assert "was stopped halfway" in instance.log
            instance.do("restore", "backup", "--overwrite")
        else:
            assert len(list((instance.work / "early").rglob("*.wav"))) == 9
        restart(instance)
        instance.check_voice(withdrawn=True)


def test_a_data_folder_put_back_from_a_copy_is_brought_up_to_date_first(instance):
    instance.reset()
    instance.do(*WITHDRAW)
    shutil.rmtree(instance.data)
    shutil.copytree(instance.root / "clean/data", instance.data)
    instance.do("export", "out", *CAMPAIGN)
    assert len(list((instance.work / "out").rglob("*.wav"))) == 9
    instance.check_files_against_rows()
    instance.check_voice(withdrawn=True)


@pytest.mark.parametrize(
    ("lost", "cause"),
    [
        ("*", "another instance's backup"),
        ("files", "another instance's backup"),
        ("files/takes", "holds 12 files that storage has lost"),
        ("files/bundles", "holds 1 files that storage has lost"),
        ("arqam.sqlite3*", "holds 4 speakers who are not in this database"),
    ],
)
def test_a_good_backup_is_never_replaced_by_a_poorer_one(instance, lost, cause):
    instance.reset()
    good = (instance.work / "backup").read_bytes()
    for path in list(instance.data.glob(lost)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    (instance.data / "scratch").mkdir(exist_ok=True)
    assert instance.attempt(["backup", "backup"])[0] == 1
    assert cause in instance.log
    assert (instance.work / "backup").read_bytes() == good
