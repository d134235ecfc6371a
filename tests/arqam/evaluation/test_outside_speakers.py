"""Finding and withdrawing someone who is only in outside test sets."""

import pytest
from django.core.files.storage import default_storage

from arqam.corpus.intake.inputs.input_files import open_path
from arqam.privacy import ledger, scrubbing, withdrawal
from arqam.training.evaluation import outside_sets
from arqam.training.models import OutsideRecording, OutsideSpeaker
from tests.pages import Page


@pytest.fixture
def lab(vowels, folder, monkeypatch):
    # SQLite cannot empty its log inside a test's transaction.
    monkeypatch.setattr(scrubbing, "scrub", lambda: None)
    return outside_sets.add(vowels, open_path(folder), name="lab").test_set


def search(admin, typed, campaign="vowels"):
    return admin.post(f"/review/speakers/find/?campaign={campaign}", {"name": typed})


def test_they_are_found_withdrawn_from_every_set_and_stay_out(admin, vowels, digits, folder, lab):
    table = folder / "metadata.csv"
    table.write_text(table.read_text().replace(",p1,", ",renamed,"))
    outside_sets.add(vowels, open_path(folder), name="again")
    speaker = OutsideSpeaker.objects.get(name="p1")
    keys = [recording.key for recording in OutsideRecording.objects.filter(file_name__startswith="p1/")]
    path = f"/admin/outside-speakers/{speaker.pk}/withdraw/"

    admin.user.limit_to([digits.pk])
    assert (search(admin, "P1", digits.slug).context["outside"], admin.post(path).status_code) == ([], 403)
    admin.user.limit_to(None)
    assert path in search(admin, "P1").text
    first, second_tab = (Page(admin, path).form(path) for _ in range(2))
    assert "has been withdrawn" in first.send(admin).text
    assert "already been withdrawn" in second_tab.send(admin).text
    withdrawal.finish_interrupted()

    assert (len(keys), list(filter(default_storage.exists, keys))) == (6, [])
    assert list(vowels.test_sets.values_list("left_out", flat=True)) == [3, 3]
    table.write_text(table.read_text().replace(",renamed,", ",once more,"))
    assert "have withdrawn: 3" in outside_sets.add(vowels, open_path(folder), name="third").problems[0]


def test_the_ledger_withdraws_them_from_an_older_database(lab):
    recording = OutsideRecording.objects.get(file_name="p1/aa.wav")
    ledger.add([ledger.entry("vowels", recording.file_id, [])])
    withdrawal.apply_ledger()
    assert sorted(lab.speakers.values_list("name", flat=True)) == ["p0", "p2", "p3"]
