"""Previewing an import, correcting it, and deleting it."""

import io
import json
import shutil

import pytest
from django.core.management import CommandError, call_command

from arqam.accounts.models import AuditEntry
from arqam.corpus import bidi
from arqam.corpus.intake import uploads
from arqam.corpus.models import Clip, Import, Source, Speaker, Take
from arqam.privacy import finding, import_deletion, inventory, scrubbing
from arqam.privacy.models import ImportDeletion
from arqam.privacy.withdrawal import withdraw
from arqam.releases import building
from arqam.training.models import Verdict
from arqam.training.runs import freezing, snapshots
from tests import cast, sounds
from tests.arqam.corpus.intake.conftest import IMPORTED, TABLE, form_in, stored, zipped


@pytest.fixture(autouse=True)
def _no_scrubbing(monkeypatch):
    """SQLite cannot empty its log inside a test's transaction."""
    monkeypatch.setattr(scrubbing, "scrub", lambda: None)


def rewrite(folder, old, new):
    (folder / "metadata.csv").write_text(TABLE.replace(old, new))


def upload(admin, folder, query="", **fields):
    path = zipped(folder.with_name("upload.zip"), {file.name: file.read_bytes() for file in folder.iterdir()})
    with path.open("rb") as file:
        form = {"file": file, "source": "field", **fields}
        return admin.post(f"/admin/imports/?campaign=vowels{query}", form, follow=True)


def confirm(admin, preview, button="confirm"):
    job = preview.context["job"]
    admin.post(f"/admin/imports/{job.pk}/", {button: ""})
    uploads.run(job.pk)
    return admin.get(f"/admin/imports/{job.pk}/")


def export(campaign, out):
    return building.export(campaign, "audiofolder", out, denoised=False, mfcc=False, on_clip=lambda *_: None)


def freeze(campaign):
    return freezing.freeze(campaign.pk, "all", snapshots.usable_clips)


def delete(*arguments):
    output = io.StringIO()
    call_command("delete_import", *arguments, "--json", campaign="vowels", stdout=output)
    return list(map(json.loads, output.getvalue().splitlines()))


def test_a_preview_says_what_the_import_then_does(run, folder):
    run(folder, "--source", "field")
    for name, content in {"new.wav": sounds.wav(["aa"], voice=5), "bad.wav": b"words" * 99}.items():
        (folder / name).write_bytes(content)
    shutil.copy(folder / "new.wav", folder / "copy.wav")
    more = "new.wav,aa,s3,test\nbad.wav,aa,s3,\ncopy.wav,aa,s4,\n"
    (folder / "metadata.csv").write_text(TABLE.replace("s1,train", "s1,test") + more)

    previewed = run(folder, "--source", "field", "--preview", "--licence", "CC0")
    assert (stored(), Source.objects.get().licence) == (IMPORTED, "")
    done = run(folder, "--source", "field", "--licence", "CC0")

    assert previewed["notices"] == ["Speaker s1 stays in the split they already have: Training."]
    assert (previewed["imported"], previewed["already_there"], len(previewed["problems"])) == (1, 3, 2)
    assert done | previewed == done


def test_a_worker_makes_a_large_preview_and_the_result_leads_to_the_desk(admin, vowels, folder, monkeypatch):
    monkeypatch.setattr(uploads, "_QUICK_FILES", 1)
    (folder / "b.wav").write_bytes(b"")
    job = upload(admin, folder, licence="CC0").context["job"]
    admin.post(f"/admin/imports/{job.pk}/", {"confirm": ""})
    uploads.run(job.pk)
    preview = admin.get(f"/admin/imports/{job.pk}/")

    assert not Take.objects.exists()
    for text in ("Recordings: 2 · Speakers: 2", "Vowels", "CC0", "row 3: The file is empty."):
        assert text in preview.text
    assert 'href="/review/?campaign=vowels">Review at the desk. Takes waiting: 2' in confirm(admin, preview).text
    Speaker.objects.update(blocked=True)
    assert "Takes waiting" not in admin.get(preview.request["PATH_INFO"]).text


@pytest.mark.parametrize(
    ("line", "right_to_left", "isolated"),
    [
        ("my list.csv، الصف 3: لا يوجد ملف «2.wav».", True, ["my list.csv", "2.wav"]),
        ("قائمة الرحلة.csv, row 3: Speaker أبو علي: “٣ a”.", False, ["قائمة الرحلة.csv", "أبو علي", "٣ a"]),
    ],
)
def test_each_part_in_the_other_script_is_isolated(line, right_to_left, isolated):
    pieces = bidi.pieces(line, right_to_left=right_to_left)
    assert "".join(text for text, _isolated in pieces) == line
    assert [text for text, is_isolated in pieces if is_isolated] == isolated


def test_differences_are_reported_and_applied_only_on_request(run, folder):
    run(folder, "--approve")
    clip_ids = list(Clip.objects.values_list("pk", flat=True))
    table = "file,label,speaker,split,dialect\na.wav,oo,s1,test,north\nb.wav,ee,s1,test,\nج.wav,oo,Layla,,\n"
    (folder / "metadata.csv").write_text(table)
    differences = [
        "metadata.csv, row 2: Label: from “aa” to “oo”.",
        "metadata.csv, row 4: Speaker: from “s2” to “layla”.",
        "Speaker s1: Dialect: from “–” to “north”.",
    ]

    assert run(folder)["differences"] == run(folder, "--update", "--preview")["differences"] == differences
    assert (stored(), Take.objects.count(), Import.objects.count()) == (IMPORTED, 3, 1)
    assert run(folder, "--update")["corrected"] == differences
    assert stored() == [("oo", "s1", "train"), ("ee", "s1", "train"), ("oo", "layla", "test")]
    assert list(Clip.objects.filter(status="approved").values_list("pk", flat=True)) == clip_ids
    assert list(Speaker.objects.order_by("pk").values_list("name", "dialect")) == [("s1", "north"), ("layla", "")]
    again = run(folder, "--update")
    assert (again["corrected"], again["differences"], again["already_there"]) == ([], [], 3)
    assert AuditEntry.objects.filter(action="import_corrected").count() == 1


def test_an_update_needs_its_source(run, folder):
    run(folder)
    moved = shutil.copytree(folder, folder.with_name("moved"))
    rewrite(moved, "a.wav,aa", "a.wav,oo")
    with pytest.raises(CommandError, match="The sources are: corpus"):
        run(moved, "--update")
    assert len(run(moved, "--update", "--source", "corpus")["corrected"]) == 1


def test_a_review_outlasts_a_correction(run, folder, reviewer):
    run(folder)
    cast.approve(reviewer, Take.objects.get(prompt=["aa"]))
    rewrite(folder, "a.wav,aa", "a.wav,oo")
    report = run(folder, "--update", "--approve")
    assert "row 2: It is now listed as “oo”, but it has been reviewed" in report["notices"][0]
    assert (report["corrected"], stored()) == ([], IMPORTED)


def test_rows_that_disagree_about_one_recording_correct_nothing(run, folder):
    run(folder)
    (folder / "metadata.csv").write_text(TABLE + "a.wav,ee,s1,\nb.wav,ee,s2,\n")
    report = run(folder, "--update")
    assert (len(report["problems"]), report["corrected"], stored()) == (2, [], IMPORTED)


def test_a_voice_that_was_trained_on_never_moves_to_a_test_speaker(run, vowels, folder):
    run(folder, "--approve")
    freeze(vowels)
    (folder / "new.wav").write_bytes(sounds.wav(["aa"], voice=5))
    (folder / "metadata.csv").write_text("file,label,speaker,split\nnew.wav,aa,s3,test\na.wav,aa,s2,\nb.wav,ee,s3,test")
    notices = run(folder, "--update")["notices"]

    assert stored() == [("aa", "s1", "train"), ("ee", "s3", "train"), ("oo", "s2", "test"), ("aa", "s3", "train")]
    assert any("used in another split" in notice for notice in notices)


def test_a_moved_take_goes_with_its_new_speakers_withdrawal_and_stays_out(run, vowels, folder, tmp_path):
    run(folder, "--approve", "--licence", "CC0")
    release = export(vowels, tmp_path / "release")
    rewrite(folder, "b.wav,ee,s1", "b.wav,ee,Layla")
    run(folder, "--update")
    clip = Clip.objects.get(label="ee")
    found = finding.by_pseudonym(Speaker.objects.all(), Speaker.objects.get(name="s1").pseudonym)
    assert clip.take.speaker_id in found
    withdraw(Speaker.objects.get(name="layla"))

    release.refresh_from_db()
    assert [int(name[-9:]) for name in release.withdrawn_clips] == [clip.pk]
    assert "layla" not in str(list(Import.objects.values()))
    rewrite(folder, "", "")
    assert "have withdrawn: 1" in run(folder, "--update")["notices"][0]
    assert [row[0] for row in stored()] == ["aa", "oo"]


def test_the_site_corrects_only_what_its_preview_showed(run, admin, folder):
    run(folder)
    rewrite(folder, "aa,s1,train\nb.wav,ee", "oo,s1,train\nb.wav,oo")
    preview = upload(admin, folder, f"&corrects={Source.objects.get().pk}")
    assert len(preview.context["report"].differences) == 2
    rewrite(folder, "b.wav,ee", "b.wav,aa")
    run(folder, "--update")

    report = confirm(admin, preview, "update").context["report"]
    assert [row[0] for row in stored()] == ["oo", "aa", "oo"]
    assert (len(report.corrected), len(report.differences), Source.objects.count()) == (1, 1, 1)


def test_deleting_takes_models_and_releases_with_it_and_the_files_can_come_again(
    run, vowels, folder, tmp_path, monkeypatch
):
    other = zipped(tmp_path / "other.zip", {"aa_s9.wav": sounds.wav(["aa"], voice=9)})
    run(other, "--pattern", "{label}_{speaker}.wav", "--approve", "--licence", "CC0")
    earlier_release = export(vowels, tmp_path / "earlier")
    earlier_snapshot = freeze(vowels)
    which = run(folder, "--approve", "--licence", "CC0")["import"]
    release = export(vowels, tmp_path / "release")
    training = vowels.runs.create(model_name="lstm", snapshot=freeze(vowels), status="done")
    version = vowels.versions.create(run=training, name="lstm", number=1, bundle="bundles/1", verdict=Verdict.FIRST)
    vowels.live_bundle = version.bundle
    vowels.save()

    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    with pytest.raises(CommandError, match="Nothing was deleted"):
        delete(which)
    (answer,) = delete(which, "--yes")

    assert (answer["takes"], answer["speakers"], answer["live_models"]) == (3, 2, ["lstm-v1"])
    assert answer["releases"] == [str(release)]
    for row in (vowels, version, release, earlier_release, earlier_snapshot):
        row.refresh_from_db()
    assert (version.retired, vowels.live_bundle, earlier_snapshot.tainted) == (True, "", False)
    assert (len(release.withdrawn_clips), earlier_release.revoked) == (3, False)
    assert [Speaker.objects.get().name, Source.objects.get().name] == ["s9", "other.zip"]
    assert set(inventory.stored_keys()) <= set(inventory.named_keys())
    assert [line["source"] for line in delete()] == ["other.zip"]
    assert run(folder, "--licence", "MIT")["imported"] == 3


def test_deleting_leaves_the_sources_other_imports_and_its_withdrawals(run, folder):
    first = run(folder)["import"]
    withdraw(Speaker.objects.get(name="s2"))
    (folder / "new.wav").write_bytes(sounds.wav(["oo"], voice=5))
    (folder / "metadata.csv").write_text(TABLE + "new.wav,oo,s1,train")
    run(folder)

    delete(first, "--yes")
    assert stored() == [("oo", "s1", "train")]
    report = run(folder)
    assert (report["imported"], report["already_there"]) == (2, 1)
    assert not Speaker.objects.filter(name="s2").exists()


def test_deleting_names_the_imports_that_keep_the_source(run, admin, folder, capsys):
    run(folder)
    first = Import.objects.get()
    rewrite(folder, "a.wav,aa", "a.wav,oo")
    run(folder, "--update")
    address = f"/admin/imports/{first.pk}/?delete"
    assert 'id="others"' not in admin.get(address).text

    (folder / "new.wav").write_bytes(sounds.wav(["oo"], voice=5))
    (folder / "metadata.csv").write_text(TABLE + "new.wav,oo,s1,train")
    later = run(folder, "--update")["import"]
    assert f"which leaves the corrections: arqam delete_import {later}" in capsys.readouterr().err
    assert f'href="/admin/imports/{later}' in admin.get(address).text
    delete(first.short_id, "--yes")
    assert f"their speakers' splits: {later}." in capsys.readouterr().err


def test_an_import_of_nothing_offers_no_undoing(run, folder, capsys):
    run(folder)
    assert "To undo it" in capsys.readouterr().err
    rewrite(folder, ",s1,train\nb.wav,ee,s1,train\nج.wav,oo,s2", ",s3,train\nb.wav,ee,s3,train\nج.wav,oo,s4")
    with pytest.raises(CommandError, match="Nothing could be imported"):
        run(folder, "--source", "other")
    assert "To undo it" not in capsys.readouterr().err


@pytest.mark.parametrize(("name", "advice"), [("metadata.csv", "A table cannot"), ("a.wav", "A recording cannot")])
def test_a_file_that_comes_alone_is_told_what_it_lacks(run, admin, folder, name, advice):
    with pytest.raises(CommandError, match=advice):
        run(folder / name)
    with (folder / name).open("rb") as file:
        assert advice in admin.post("/admin/imports/?campaign=vowels", {"file": file, "source": "field"}).text


def test_a_card_claims_consent_and_prompting_only_for_what_the_site_recorded(run, vowels, admin, folder, tmp_path):
    def claims(out):
        export(vowels, tmp_path / out)
        card = (tmp_path / out / "README.md").read_text()
        return [text in card for text in ("agreed to a consent text", "Words were shown", "recordings were imported")]

    run(folder, "--approve", "--licence", "CC0")
    assert claims("imported") == [False, False, True]
    cast.approve(admin, cast.Visitor(vowels).record())
    assert claims("both") == [True, True, True]
    delete(Import.objects.get().short_id, "--yes")
    assert claims("recorded") == [True, True, False]


def test_a_copy_that_was_refused_comes_in_once_its_original_is_deleted(run, folder):
    first = run(folder)["import"]
    rewrite(folder, "a.wav,aa,s1", "a.wav,aa,s3")
    assert len(run(folder, "--source", "other")["problems"]) == 1
    delete(first, "--yes")
    assert run(folder, "--source", "other")["imported"] == 3


def test_a_release_of_a_moved_campaign_is_revoked_too(run, vowels, folder, tmp_path):
    which = run(folder, "--approve", "--licence", "CC0")["import"]
    vowels.clip_shift = Clip.objects.earliest("pk").pk
    vowels.save()
    release = export(vowels, tmp_path / "release")
    assert delete(which, "--yes")[0]["releases"] == [str(release)]
    release.refresh_from_db()
    assert len(release.withdrawn_clips) == 3


def test_no_release_is_finished_with_a_take_that_was_deleted_meanwhile(run, vowels, folder, tmp_path, monkeypatch):
    run(folder, "--approve", "--licence", "CC0")
    monkeypatch.setattr(building.notes, "write_notes", lambda *_: Take.objects.filter(prompt=["aa"]).delete())
    with pytest.raises(building.Refused, match="an import changed"):
        export(vowels, tmp_path / "release")


def test_an_interrupted_command_and_its_rerun_are_one_import(run, run_halfway, folder):
    run_halfway(folder)
    run(folder)
    assert [line["takes"] for line in delete()] == [3]


def test_the_site_deletes_what_it_showed_once_and_not_beside_a_running_import(run, admin, reviewer, folder):
    run(folder)
    address = f"/admin/imports/{Import.objects.get().pk}/?campaign=vowels&delete"
    _action, stale = form_in(admin.get(address), 'name="shown"')
    cast.approve(reviewer, Take.objects.first())
    changed = admin.post(address, stale)
    assert "nothing was deleted" in changed.text
    _action, fields = form_in(changed, 'name="shown"')

    queued = upload(admin, folder).context["job"]
    uploads.confirm(queued)
    assert "An import is running" in admin.post(address, fields).text
    uploads.run(queued.pk)
    for _ in range(2):
        assert "is being deleted" in admin.post(address, fields, follow=True).text
    with pytest.raises(CommandError, match="still being deleted"):
        run(folder)
    import_deletion.finish(ImportDeletion.objects.get().pk)

    assert "has been deleted" in admin.post(address, fields, follow=True).text
    assert not Take.objects.exists()
    assert list(AuditEntry.objects.filter(user=admin.user).order_by("pk").values_list("action", flat=True)) == [
        "import_uploaded",
        "import_deleted",
    ]
