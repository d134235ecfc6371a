"""Adding a test set, sending predictions and asking for an evaluation, over HTTP."""

import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from arqam.accounts.credentials.keys import create_key
from arqam.privacy import inventory
from arqam.training import tasks
from arqam.training.models import Evaluation, TestSet
from recognizer.conditions import CONDITIONS
from tests import scored
from tests.pages import Page

TABLE = b"file_name,prediction\np0/aa.wav,aa\np0/ee.wav,oo\nnone.wav,aa"


@pytest.fixture
def packed(folder, tmp_path):
    (folder / "p3/oo.wav").write_bytes(b"Not a sound")
    content = (tmp_path / shutil.make_archive(tmp_path / "lab", "zip", folder)).read_bytes()
    return lambda: SimpleUploadedFile("lab.zip", content)


@pytest.fixture
def program(db):
    return Client(headers={"Authorization": f"Bearer {create_key('lab', ['evaluate'])}"})


def test_the_site_adds_a_set_scores_a_table_and_deletes_both(
    vowels, researcher, packed, django_capture_on_commit_callbacks
):
    def form(kind, address="/evaluations/?campaign=vowels"):
        return next(one for one in Page(researcher, address).forms if one.values.get("kind") == kind)

    assert "not a folder or a whole zip" in form("outside").send(researcher, name="x", file=table_file()).text
    adding = form("outside")
    first, _again = (adding.send(researcher, name="<Lab>", file=packed()) for _ in range(2))
    assert "“&lt;Lab&gt;” is ready. Its recordings: 11" in first.text and "row 13" in first.text
    test_set = TestSet.objects.get()

    upload = form("table")
    assert "no approved clip from a test speaker" in upload.send(researcher, name="mine", file=table_file()).text
    assert "names its own models" in upload.send(researcher, name="lstm-v1", file=table_file()).text
    page = upload.send(researcher, name="mine", file=table_file(), test_set=test_set.pk)
    assert (page.context["score"].right, page.context["score"].clips) == (1, 11)
    assert "4 (none.wav)" in page.text
    assert "cannot be known" in researcher.get(page.request["PATH_INFO"] + "report/").text

    researcher.post(f"/evaluations/{Evaluation.objects.get().pk}/delete/?campaign=vowels", {"cancel": ""})
    assert Evaluation.objects.exists()
    with django_capture_on_commit_callbacks(execute=True):
        for _ in range(2):
            assert researcher.post(f"/evaluations/test-sets/{test_set.pk}/delete/?campaign=vowels").status_code == 302
    assert (Evaluation.objects.count(), list(inventory.stored_keys())) == (0, [])
    assert "may have been deleted" in upload.send(researcher, name="b", file=table_file(), test_set=test_set.pk).text


def table_file():
    return SimpleUploadedFile("out.csv", TABLE)


def test_the_api_scores_a_table_as_a_file_or_as_json(vowels, program, packed):
    added = program.post("/api/v1/test-sets/", {"campaign": "vowels", "file": packed()}).json()
    assert (added["name"], added["outside"], len(added["problems"])) == ("lab.zip", True, 1)
    fields = {"campaign": "vowels", "name": "mine", "test_set": added["id"]}
    rows = [{"file_name": "p0/aa.wav", "prediction": "aa"}, {"file_name": "p0/ee.wav", "prediction": None}]

    as_file = program.post("/api/v1/evaluations/", {**fields, "table": table_file()}).json()
    as_json = program.post("/api/v1/evaluations/", {**fields, "predictions": rows}, "application/json").json()
    assert (as_file["accuracy"], as_file["missing_rows"], as_file["unknown"]) == (1 / 11, 9, ["4 (none.wav)"])
    assert (as_json["accuracy"], as_json["id"], as_json["training_known"]) == (1 / 11, as_file["id"], False)
    metrics = program.get(f"/api/v1/evaluations/{as_json['id']}/metrics/?dialect=east").json()
    assert (metrics["matrix"][0], metrics["calibration_error"]) == ([1, 0, 0, 2], None)

    for bad in ({}, {"predictions": [{"prediction": "aa"}]}, {"predictions": rows, "model": "dtw"}):
        assert program.post("/api/v1/evaluations/", {**fields, **bad}, "application/json").json()["code"] == "invalid"
    assert program.delete(f"/api/v1/test-sets/{added['id']}/").status_code == 204
    assert program.get(f"/api/v1/evaluations/{as_json['id']}/").json()["code"] == "unknown_evaluation"


def test_the_api_takes_the_commands_conditions(digits, program):
    scored.crowd(digits, {("arz", ""): 1}, takes=1)
    every = program.post("/api/v1/evaluations/", {"condition": "all"})
    assert (every.status_code, [one["condition"] for one in every.json()["results"]]) == (202, list(CONDITIONS))
    assert program.post("/api/v1/evaluations/", {"condition": "Clean"}).json() == every.json()["results"][0]
    for bad in ({"condition": "loud"}, {"condition": "all", "name": "mine", "predictions": []}):
        assert "condition" in program.post("/api/v1/evaluations/", bad, "application/json").json()["error"]


def test_the_api_scores_the_starter_once_and_then_gives_its_figures(digits, program):
    assert program.post("/api/v1/evaluations/").json()["code"] == "too_little_data"
    assert "snapshot: There is no such option." in program.post("/api/v1/evaluations/", {"snapshot": 1}).text
    [clip, *_] = scored.crowd(digits, {("arz", ""): 1}, takes=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("arqam.corpus.takes.files.original_audio", lambda _take: scored.sounds.note())
        first, second = (program.post("/api/v1/evaluations/") for _ in range(2))
        assert (first.status_code, first.json()["status"], first.json()) == (202, "queued", second.json())
        tasks.evaluate.run(str(first.json()["id"]))

    done = program.post("/api/v1/evaluations/", {"model": "lstm-starter"})
    assert (done.status_code, done.json()["id"], done.json()["clips"]) == (200, first.json()["id"], 10)
    reader = Client(headers={"Authorization": f"Bearer {create_key('reader', ['metrics'])}"})
    assert reader.get("/api/v1/models/lstm-starter/metrics/").json()["score"]["clips"] == 10
    by_clip = {"name": "mine", "predictions": [{"clip_id": clip.pk, "prediction": "صفر"}]}
    assert program.post("/api/v1/evaluations/", by_clip, "application/json").json()["right"] == 1
