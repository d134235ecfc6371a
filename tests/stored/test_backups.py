import io
import json
import shutil
import sqlite3
import zipfile
from pathlib import Path

import pytest

from tests import sounds
from tests.running import PASSWORD, Instance

STORED = Path(__file__).parent
FIRST = STORED / "format-1.backup"
WITHDRAW = "from arqam.privacy.withdrawal import *; withdraw(Speaker.objects.get(split='train'))"
OPEN_EVERYTHING = f"""
import json
from django.test import Client
from arqam.corpus.models import Clip
client = Client(SERVER_NAME="localhost")
client.login(username="admin", password="{PASSWORD}")
paths = ["/models/vowels/1/", "/models/vowels/1/bundle/", "/releases/1/download/", "/review/figures/?campaign=vowels"]
paths += [f"/review/clips/{{clip.pk}}.wav{{kind}}" for clip in Clip.objects.all() for kind in ("", "?denoised")]
print(json.dumps([client.get(path).status_code for path in paths]))
"""
FIGURES = """
import json
from arqam.training.commands import describe_run
from arqam.training.evaluation import lookup, test_sets
version = ModelVersion.objects.get()
is_todays_set = lookup.of_version(version).test_set == test_sets.current(version.campaign)
print(json.dumps(describe_run(version.run) | {"is_todays_set": is_todays_set}))
"""


def state(instance):
    files = {path.name: path.read_bytes() for path in (instance.folder / "data/files").rglob("*") if path.is_file()}
    return files, sorted(sqlite3.connect(instance.folder / "data/arqam.sqlite3").iterdump())


def rows(instance):
    passing = ("django_migrations", "sqlite_sequence", "jobs_process", "django_session")
    # The audit log's entries for making the copy and for restoring it.
    passing += ("'backed_up'", "'restored'")
    return [line for line in state(instance)[1] if line.startswith("INSERT") and not any(x in line for x in passing)]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    (instance := Instance(tmp_path_factory.mktemp("restored")).migrated()).output("restore", FIRST)
    return instance


@pytest.fixture
def restored(first, tmp_path):
    shutil.copytree(first.folder / "data", tmp_path / "data")
    return Instance(tmp_path)


def test_the_first_releases_campaigns_stay_open_with_their_texts_and_agreements(first):
    database = sqlite3.connect(first.folder / "data/arqam.sqlite3")
    name, *state = database.execute("SELECT name, stage, access FROM corpus_campaign WHERE slug = 'vowels'").fetchone()
    assert (json.loads(name), state) == ({"en": "vowels"}, ["open", "listed"])
    (text,) = database.execute("SELECT text FROM corpus_consent ORDER BY id DESC").fetchone()
    assert {code: words[:5] for code, words in json.loads(text).items()} == {"ar": "نسجّل", "en": "We re"}
    joined = database.execute("SELECT id, consent_id, created_at FROM corpus_speaker ORDER BY id").fetchall()
    agreed = database.execute("SELECT speaker_id, consent_id, agreed_at FROM corpus_agreement ORDER BY 1").fetchall()
    assert agreed == joined and len(joined) == 3


def test_the_first_releases_figures_become_evaluations_unchanged(restored, tmp_path):
    before = sqlite3.connect(zipfile.ZipFile(FIRST).extract("database.sqlite3", tmp_path))
    after = sqlite3.connect(restored.folder / "data/arqam.sqlite3")
    outcomes = "SELECT version_id, split, clip_id, snr_db, label, heard, confidence FROM training_outcome o"
    joined = "JOIN training_evaluation e ON e.id = evaluation_id JOIN training_testset t ON t.id = test_set_id"
    migrated = after.execute(f"{outcomes} {joined} ORDER BY o.id").fetchall()
    assert migrated == before.execute(f"{outcomes} ORDER BY id").fetchall() and len(migrated) == 21

    summary, latency_ms = before.execute("SELECT summary, latency_ms FROM training_modelversion").fetchone()
    shown = json.loads(restored.output("shell", "-v0", "-c", FIGURES))
    scores = {"validation": shown["validation"], "test": shown["test"], **shown["noise"]}
    assert {name: score | {"accuracy": 0} for name, score in scores.items()} == {
        name: score | {"accuracy": 0} for name, score in json.loads(summary)["scores"].items()
    }
    assert (shown["latency_ms"], shown["is_todays_set"]) == (latency_ms, True)


@pytest.mark.parametrize("backup", sorted(STORED.glob("*.backup")), ids=lambda path: path.name)
@pytest.mark.parametrize("as_folder", [False, True])
def test_a_stored_instance_opens_whole(tmp_path, backup, as_folder):
    instance = Instance(tmp_path)
    if as_folder:
        zipfile.ZipFile(backup).extractall(tmp_path / "data")
        (tmp_path / "data/database.sqlite3").rename(tmp_path / "data/arqam.sqlite3")
    else:
        instance.output("restore", backup)
    (tmp_path / "word.wav").write_bytes(sounds.wav(["ee"]))
    answer = instance.json("predict", "word.wav", "--campaign", "vowels")
    assert (answer["label"], answer["model"]) == ("ee", "dtw-v1")
    assert json.loads(instance.output("shell", "-v0", "-c", OPEN_EVERYTHING)) == [200] * 22


def test_a_backup_brings_back_every_row_and_file(restored, tmp_path):
    with zipfile.ZipFile(tmp_path / "lab.zip", "w") as lab:
        lab.writestr("ee.wav", sounds.wav(["ee"], voice=77))
    assert (
        restored.json("evaluate", "--campaign", "vowels", "--on", "lab.zip", "--pattern", "{label}.wav")["clips"] == 1
    )
    restored.output("backup", "again")
    (tmp_path / "other").mkdir()
    (other := Instance(tmp_path / "other").migrated()).output("restore", tmp_path / "again")
    assert (state(other)[0], rows(other)) == (state(restored)[0], rows(restored)) and len(rows(other)) > 100
    assert (tmp_path / "again").stat().st_mode & 0o077 == 0
    assert "is not a backup" in restored.run("backup", "data/arqam.sqlite3").stderr


DEMOTE = """
User.objects.create_user("deputy", role="admin")
admin = User.objects.get(username="admin")
assert admin.is_full_admin and admin.campaign_ids() is None
from arqam.accounts import members
members.set_role(admin, "reviewer", frozenset([Campaign.objects.get(slug="vowels").pk]))
"""


@pytest.mark.full
def test_a_restore_gives_nobody_back_a_role_that_they_have_lost(restored):
    restored.output("shell", "-v0", "-c", DEMOTE)
    restored.output("restore", FIRST, "--overwrite")
    describe = "user = User.objects.get(username='admin'); print(user.describe(user.role))"
    assert restored.output("shell", "-v0", "-c", describe) == "reviewer (vowels)\n"


ACT_AFTER_A_BACKUP = """
from django.core.management import call_command
from arqam.accounts import audit
from arqam.accounts.credentials import keys
vowels, speaker = Campaign.objects.get(slug="vowels"), Speaker.objects.get(split="test")
admin = User.objects.get(username="admin")
audit.record("paused", vowels, user=admin)
call_command("backup", "earlier")
audit.record("blocked", vowels, speaker=speaker, user=admin)
newcomer = User.objects.create_user("newcomer", role="admin")
audit.record("merged", vowels, speaker=speaker, other_speaker=Speaker.objects.create(campaign=vowels), user=newcomer)
keys.create_key("script")
AuditEntry.objects.create(origin="api", key=ApiKey.objects.get(name="script"), action="downloaded")
"""
READ_THE_LOG = """
import json
columns = ("created_at", "action", "user__username", "key__name", "campaign__slug", "speaker__public_id")
print(json.dumps({
    "log": list(AuditEntry.objects.exclude(action="restored").values_list(*columns)),
    "with_access": [*User.objects.filter(username="newcomer", is_active=True),
                    *ApiKey.objects.filter(name="script", revoked_at=None)],
}, default=str))
"""


@pytest.mark.full
def test_a_restore_keeps_the_later_audit_entries_once_and_lets_in_nobody_whom_they_name(restored):
    restored.output("shell", "-v0", "-c", ACT_AFTER_A_BACKUP)
    before = json.loads(restored.output("shell", "-v0", "-c", READ_THE_LOG))
    assert {"paused", "blocked", "merged", "downloaded"} <= {entry[1] for entry in before["log"]}
    assert before["with_access"] == ["newcomer", "script"]
    for _ in range(2):
        restored.output("restore", "earlier", "--overwrite")
    assert json.loads(restored.output("shell", "-v0", "-c", READ_THE_LOG)) == {"log": before["log"], "with_access": []}


def altered(change):
    with zipfile.ZipFile(FIRST) as source, zipfile.ZipFile(packed := io.BytesIO(), "w") as target:
        for name in source.namelist():
            if (content := change(name, source.read(name))) is not None:
                target.writestr(name, content)
    return packed.getvalue()


def test_a_bad_backup_or_no_permission_changes_nothing(restored, tmp_path):
    before = state(restored)
    assert "add --overwrite" in restored.run("restore", FIRST).stderr
    for content, cause in (
        (FIRST.read_bytes()[:-5000], "damaged, or is not a backup"),
        (altered(lambda name, data: data[:-1] if name.endswith("original") else data), "does not match its checksum"),
        (altered(lambda name, data: None if name.endswith("arqam") else data), "dtw-v1.arqam"),
        (
            altered(lambda name, data: data.replace(b'"format": 1', b'"format": 9') if "json" in name else data),
            "format 9",
        ),
    ):
        (tmp_path / "bad").write_bytes(content)
        assert cause in restored.run("restore", "bad", "--overwrite").stderr
    assert state(restored) == before


@pytest.mark.full
def test_restoring_brings_no_withdrawn_voice_back(restored, tmp_path):
    restored.output("shell", "-c", WITHDRAW)
    files = state(restored)[0]
    assert sorted(name.rpartition(".")[2] for name in files) == ["key", *["original"] * 2]
    (tmp_path / "data/arqam.sqlite3").unlink()
    (tmp_path / "data/files/takes/sent-after-the-backup.original").touch()
    assert "add --overwrite" in restored.run("restore", FIRST).stderr
    assert restored.json("restore", FIRST, "--overwrite")["withdrawn"] == 1 and state(restored)[0] == files

    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "list").write_text(restored.output("withdrawals"))
    (other := Instance(tmp_path / "elsewhere").migrated()).output("restore", FIRST, "--withdrawals", tmp_path / "list")
    assert state(other)[0] == files and other.json("releases", "--campaign", "vowels")["revoked"]


@pytest.mark.full
def test_restoring_gives_no_access_back(restored):
    restored.output(
        "shell", "-c", "User.objects.update(is_active=False); ApiKey.objects.update(revoked_at='2020-01-01 00:00Z')"
    )
    restored.output("restore", FIRST, "--overwrite")
    database = sqlite3.connect(restored.folder / "data/arqam.sqlite3")
    access = "SELECT is_active, revoked_at IS NULL FROM accounts_user, accounts_apikey"
    assert database.execute(access).fetchall() == [(0, 0)]


JOIN_A_STUDY = """
from django.utils import timezone
from arqam.corpus.studies.participants import digest_of
campaign = Campaign.objects.get(slug="vowels")
Study.objects.create(campaign=campaign, id_parameter="PID")
for speaker, name in zip(campaign.speakers.all(), ("left", "stayed", "unpaid")):
    fields = {"external_id": name, "id_digest": digest_of(campaign, name), "finished_at": timezone.now()}
    campaign.participants.create(speaker=speaker, started=True, **fields)
"""
WITHDRAW_AND_PAY = """
from arqam.privacy import paying, withdrawal
left, stayed, _ = Participant.objects.order_by("pk")
withdrawal.withdraw(left.speaker)
paying.set_paid(left.campaign, [left.pk, stayed.pk], paid=True)
"""


@pytest.mark.full
def test_restoring_pays_nobody_twice_and_brings_no_erased_id_back(restored, tmp_path):
    def participants():
        query = "SELECT external_id, paid_at IS NOT NULL FROM corpus_participant ORDER BY id"
        return sqlite3.connect(tmp_path / "data/arqam.sqlite3").execute(query).fetchall()

    restored.output("shell", "-c", JOIN_A_STUDY)
    restored.output("backup", "before")
    restored.output("shell", "-c", WITHDRAW_AND_PAY)
    assert '"erased_id"' in (tmp_path / "data/withdrawals.jsonl").read_text()
    restored.output("restore", "before", "--overwrite")
    assert participants() == [("", True), ("stayed", True), ("unpaid", False)]
