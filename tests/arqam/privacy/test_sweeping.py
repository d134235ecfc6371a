import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from arqam.corpus.takes import files
from arqam.jobs import loose_files
from arqam.jobs.faults import Unavailable
from arqam.jobs.models import LooseFile
from arqam.privacy import inventory, sweeping
from arqam.privacy.models import Installation
from arqam.privacy.withdrawal import finish, withdraw
from arqam.storage import scratch
from tests.cast import Visitor

STRAYS = [
    f"takes/ab/{'ab' * 16}.original",
    "takes/notes.txt",
    "bundles/x/lstm-v1.arqam",
    "releases/9.zip",
    "imports/x.zip",
]


def leave(keys):
    for key in keys:
        default_storage.save(key, ContentFile(b"a voice"))


def test_the_sweep_removes_every_file_with_no_row_and_nothing_else(vowels):
    take = Visitor(vowels).record()
    leave([*STRAYS, "the operator's own.txt"])
    with loose_files.writing("imports/coming.zip", ContentFile(b"a voice")):
        sweeping.sweep_storage()
        assert set(inventory.stored_keys()) == {files.key(take.pk), "imports/coming.zip"}
    assert set(inventory.stored_keys()) == {files.key(take.pk)}
    assert default_storage.exists("the operator's own.txt")


def test_a_new_or_wrong_database_sweeps_nothing(vowels):
    leave(STRAYS)
    sweeping.sweep_storage()
    assert set(inventory.stored_keys()) == set(STRAYS)

    Visitor(vowels).record()
    sweeping.sweep_storage()
    assert not default_storage.exists(STRAYS[0])

    Installation.objects.all().delete()
    leave(STRAYS)
    sweeping.sweep_storage()
    assert all(map(default_storage.exists, STRAYS))


def test_a_file_that_was_swept_while_its_writer_stalled_gets_no_row(db):
    with loose_files.writing("imports/slow.zip", ContentFile(b"a voice")) as hold:
        LooseFile.objects.update(due_at="2020-01-01 00:00Z")
        sweeping.delete_loose_files()
        with pytest.raises(Unavailable):
            hold.keep()


def test_scratch_is_swept_but_for_work_in_progress(settings, tmp_path):
    settings.SCRATCH_DIR = tmp_path / "scratch"
    for left in (settings.SCRATCH_DIR / "tmp1234/train", settings.MEDIA_ROOT / ".partial-old"):
        left.mkdir(parents=True)
    (settings.SCRATCH_DIR / "tmp5678.upload.wav").touch()
    with scratch.folder() as in_use, scratch.folder_outside(tmp_path) as outside:
        sweeping.sweep_scratch()
        assert {path.name for path in settings.SCRATCH_DIR.iterdir()} == {in_use.name, outside.name}
        assert outside.exists()
    assert not list(tmp_path.rglob("*partial*"))


def test_a_withdrawal_hides_the_voice_while_storage_is_away_and_deletes_it_later(transactional_db, vowels, monkeypatch):
    take = Visitor(vowels).record()

    def away(_name):
        raise Unavailable

    with monkeypatch.context() as patch:
        patch.setattr(default_storage, "delete", away)
        job = withdraw(take.speaker)
    assert not job.files_deleted
    assert not vowels.takes.exists()

    finish(job.pk)
    job.refresh_from_db()
    assert job.status == "done"
    assert not list(inventory.stored_keys())
    assert withdraw(take.speaker) == job
