"""A corrected table that gives a stored take to someone who has withdrawn."""

import shutil

import pytest
from django.core.files.storage import default_storage
from django.utils.html import strip_tags

from arqam.corpus.models import Clip, Import, Source, Speaker, Take, Tombstone
from arqam.privacy import inventory, ledger, scrubbing, withdrawal
from tests.arqam.corpus.intake.conftest import TABLE, stored
from tests.arqam.corpus.intake.test_undoing import confirm, export, freeze, rewrite, upload

LINE = "Speaker s1: Their take of “ee” is listed under someone who has withdrawn."


@pytest.fixture(autouse=True)
def _imported(monkeypatch, run, folder):
    # SQLite cannot empty its log inside a test's transaction.
    monkeypatch.setattr(scrubbing, "scrub", lambda: None)
    run(folder, "--approve", "--licence", "CC0")
    rewrite(folder, "b.wav,ee,s1", "b.wav,ee,s2")


def withdraw_s2():
    withdrawal.withdraw(Speaker.objects.get(name="s2"))


def test_an_update_deletes_it_as_the_withdrawal_would_have(run, vowels, folder, tmp_path):
    withdraw_s2()
    release = export(vowels, tmp_path / "release")
    snapshot = freeze(vowels)
    clip = Clip.objects.get(label="ee")

    previewed = run(folder, "--update", "--preview")
    assert [line[: len(LINE)] for line in previewed["differences"]] == [LINE]
    assert run(folder)["differences"] == previewed["differences"]
    assert len(stored()) == 2
    assert run(folder, "--update")["corrected"] == previewed["differences"]
    withdrawal.finish_interrupted()

    release.refresh_from_db()
    snapshot.refresh_from_db()
    assert stored() == [("aa", "s1", "train")]
    assert (release.revoked, snapshot.tainted) == (True, True)
    assert [int(name[-9:]) for name in release.withdrawn_clips] == [clip.pk]
    assert not [key for key in inventory.stored_keys() if str(clip.take_id) in key and default_storage.exists(key)]
    assert str(clip.take_id) in [entry["speaker"] for entry in ledger.on_file()]
    rewrite(folder, "", "")
    again = run(folder, "--update")
    assert (again["imported"], again["corrected"], len(stored())) == (0, [], 1)


@pytest.mark.parametrize("withdraws_first", [True, False], ids=["before the upload", "after the preview"])
def test_the_site_shows_it_and_keeps_neither_their_name_nor_their_voice(admin, folder, withdraws_first):
    if withdraws_first:
        withdraw_s2()
    preview = upload(admin, folder, f"&corrects={Source.objects.get().pk}")
    if not withdraws_first:
        withdraw_s2()
    job = Import.objects.get(pk=preview.context["job"].pk)

    assert LINE in strip_tags(admin.get(f"/admin/imports/{job.pk}/").text)
    assert (job.total, "s2" in str([job.plan, job.report]), len(stored())) == (1, False, 2)
    assert LINE in strip_tags(confirm(admin, preview, "update").text)
    assert stored() == [("aa", "s1", "train")]


def test_a_take_that_another_row_still_lists_or_that_is_listed_under_nobody_stays(run, folder):
    withdraw_s2()
    shutil.copy(folder / "a.wav", folder / "forwarded.wav")
    (folder / "metadata.csv").write_text(TABLE.replace("b.wav,ee,s1", "b.wav,ee,") + "forwarded.wav,aa,s2,\n")
    assert (run(folder, "--update")["corrected"], len(stored())) == ([], 2)


def test_the_ledger_deletes_it_from_an_older_database(vowels):
    take = Take.objects.get(prompt=["ee"])
    ledger.add([ledger.entry("since-renamed", take.pk, [])])
    withdrawal.apply_ledger()
    assert [row[0] for row in stored()] == ["aa", "oo"]
    assert Tombstone.objects.get().keyed_digests
