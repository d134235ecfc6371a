import io
import sqlite3
import zipfile
from contextlib import closing

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import connections
from django.db.migrations.executor import MigrationExecutor

from arqam.accounts.models import Role, User
from arqam.administration.moving import archive, packing, unpacking
from arqam.corpus.models import Campaign, Take
from arqam.corpus.takes import files
from arqam.errors import Refused
from arqam.jobs.models import LooseFile
from arqam.privacy import inventory, sweeping
from arqam.privacy.withdrawal import withdraw
from arqam.storage.databases import SIDE, side_database
from tests import scored, sounds
from tests.arqam.moving.conftest import new_campaign, run
from tests.cast import Visitor, approve
from tests.conftest import signed_in


@pytest.fixture
def packed(elsewhere, tmp_path):
    with elsewhere():
        campaign = new_campaign("vowels")
        approve(signed_in("admin", Role.ADMIN), Visitor(campaign).record())
        withdraw(Visitor(campaign).record().speaker)
        scored.version(campaign, [], None)
        campaign.versions.update(bundle=f"bundles/{'0' * 32}/lstm-v1.arqam", retired=True)
        run("pack_campaign", tmp_path / "packed", "--campaign", "vowels")
    return tmp_path / "packed"


def rewritten(packed, change, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(packed) as source, zipfile.ZipFile(file := io.BytesIO(), "w", compression) as target:
        for name in source.namelist():
            if (content := change(name, source.read(name))) is not None:
                target.writestr(name, content)
    return file.getvalue()


def with_sql(packed, statement):
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(zipfile.ZipFile(packed).read(archive.DATABASE))
        database.executescript(statement)
        changed = database.serialize()
    return rewritten(packed, lambda name, content: changed if name == archive.DATABASE else content)


def state():
    stored = {key: default_storage.open(key).read() for key in inventory.stored_keys()}
    return stored, list(Campaign.with_deleted.values()), list(Take.objects.values()), User.objects.count()


def test_a_damaged_or_forged_file_changes_nothing(packed, tmp_path):
    own = Visitor(new_campaign("own")).record(sounds.wav(voice=5))
    before, whole = state(), packed.read_bytes()
    in_the_recording = whole.index(b"WAVEfmt") + 5000
    takes_own_id = ";".join(
        f"UPDATE corpus_{table} SET {column} = '{own.pk.hex}'"
        for table, column in (("take", "id"), ("clip", "take_id"), ("review", "take_id"))
    )
    forgeries = {
        "CREATE TRIGGER loop AFTER INSERT ON corpus_take BEGIN SELECT 1; END": "loop",
        "INSERT INTO django_migrations (app, name, applied) VALUES ('corpus', '9999_x', '2030-01-01')": "newer Arqam",
        f"UPDATE corpus_clip SET take_id = '{own.pk.hex}'": "corpus.Clip.take",
        takes_own_id: "here already, as “own”",
        f"UPDATE corpus_speaker SET link_digest = '{own.speaker.link_digest}'": "here already, as “own”",
        f"UPDATE corpus_tombstone SET speaker_id = '{own.speaker.public_id.hex}'": "here already, as “own”",
        "UPDATE training_modelversion SET bundle = '../../secret_key'": "secret_key",
        "UPDATE corpus_campaign SET live_bundle = 'marks.key'": "marks.key",
        "UPDATE corpus_campaign SET slug = '../x'": "damaged",
        "UPDATE corpus_campaign SET vocabulary = '[{}]'": "vocabulary",
        "UPDATE corpus_clip SET start = 'soon'": "corpus.Clip.start",
        "UPDATE corpus_vote SET id = id + 9000000000000000000": "corpus.Vote.id",
        f"UPDATE corpus_tombstone SET marks = '[\"{'!' * 60}\"]'": "corpus.Tombstone",
        "UPDATE corpus_review SET after = '{\"x\": 1}'": "damaged",
        "DROP TABLE corpus_vote": "corpus_vote",
    }
    for content, cause in (
        (b"", "not a packed campaign"),
        (whole[:-200], "not a packed campaign"),
        (whole[:in_the_recording] + b"rot!" + whole[in_the_recording + 4 :], "Bad CRC-32"),
        (rewritten(packed, lambda name, data: None if name.endswith("original") else data), "original"),
        (rewritten(packed, lambda name, data: data.replace(b'"format": 1', b'"format": 9')), "newer Arqam"),
        (rewritten(packed, lambda name, data: data, zipfile.ZIP_DEFLATED), "zipped again"),
        *((with_sql(packed, statement), cause) for statement, cause in forgeries.items()),
    ):
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(CommandError, match=cause):
            run("unpack_campaign", tmp_path / "bad")
        assert state() == before, cause

    with zipfile.ZipFile(packed, "a") as extra:
        extra.writestr(archive.FILES + files.key(own.pk), "not named by any packed row")
    run("unpack_campaign", packed)
    assert before[0].items() < state()[0].items()


def test_a_stop_at_any_step_leaves_nothing_and_a_sweep_meanwhile_takes_nothing(packed):
    def stop(*_):
        raise KeyboardInterrupt

    def sweep(*_):
        sweeping.sweep_storage()

    before = state()
    for hooks in ({"on_file": stop, "on_stored": sweep}, {"on_file": sweep, "on_stored": stop}):
        with packed.open("rb") as file, pytest.raises(KeyboardInterrupt):
            unpacking.unpack(file, "", **hooks)
        assert list(inventory.stored_keys())
        sweeping.delete_loose_files()
        assert state() == before
    with packed.open("rb") as file:
        unpacking.unpack(file, "", on_file=sweep, on_stored=lambda _: None)
    assert len(list(inventory.stored_keys())) == 2 and not LooseFile.objects.exists()


def test_a_withdrawal_spoils_a_packing_and_a_lost_file_is_reported(elsewhere, tmp_path):
    with elsewhere():
        campaign = new_campaign("vowels")
        leaving, lost = (Visitor(campaign).record() for _ in range(2))
        with pytest.raises(Refused, match="A speaker withdrew"):
            packing.pack_to_path(campaign, tmp_path / "packed", lambda *_: withdraw(leaving.speaker))
        assert not (tmp_path / "packed").exists()
        default_storage.delete(files.key(lost.pk))
        for refusal in ("lacks 1 files", "never overwritten"):
            with pytest.raises(CommandError, match=refusal):
                run("pack_campaign", tmp_path / "packed", "--campaign", "vowels")
    assert run("unpack_campaign", tmp_path / "packed")["takes"] == 1


def test_an_earlier_versions_file_is_migrated(packed, tmp_path):
    database = zipfile.ZipFile(packed).extract(archive.DATABASE, tmp_path)
    with side_database(database):
        MigrationExecutor(connections[SIDE]).migrate([("corpus", "0025_confirmed_labels")])
    older = (tmp_path / archive.DATABASE).read_bytes()
    packed.write_bytes(rewritten(packed, lambda name, content: older if name == archive.DATABASE else content))
    assert run("unpack_campaign", packed)["takes"] == 1
