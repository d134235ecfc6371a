"""Versions, starters and loaded bundles, on today's speakers, earlier ones and outside sets."""

import io
import json
from dataclasses import replace

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command

from arqam.corpus.live import load_bundle, load_model
from arqam.corpus.models import Clip, Speaker, Take
from arqam.corpus.takes import files
from arqam.privacy import deletion, inventory, sweeping, withdrawal
from arqam.privacy.models import Deletion
from arqam.training import tasks
from arqam.training.evaluation import bundles, lookup, schedule
from arqam.training.models import Evaluation, OutsideRecording, OutsideSpeaker
from arqam.training.versions import sharing
from tests import sounds
from tests.cast import Visitor, approve


@pytest.fixture
def unscrubbed(monkeypatch):
    """The database's log cannot be emptied inside a test's transaction."""
    monkeypatch.setattr("arqam.privacy.scrubbing.scrub", lambda: None)


def train():
    call_command("train", "--campaign", "vowels", "--model", "dtw", "--json", stdout=(printed := io.StringIO()))
    return json.loads(printed.getvalue())


def work():
    for evaluation in Evaluation.objects.filter(status="queued"):
        tasks.evaluate.run(str(evaluation.pk))


def add_copy(folder, visitor, speaker):
    """One word of a speaker's take, re-encoded, in place of an outside speaker's own."""
    clip = visitor.speaker.takes.get().clips.get(label="aa")
    (folder / speaker / "aa.wav").write_bytes(sounds.reencoded(files.original_audio(clip.take_id).cut(clip.span)))


def stored_recordings():
    return [key for key in inventory.stored_keys() if key.startswith("test-sets/")]


def test_a_model_is_scored_on_what_it_would_get_from_the_original(crowd, vowels):
    take = crowd[2].speaker.takes.get()
    train()
    version = vowels.versions.get()
    model = load_model(version.ref)
    for outcome in lookup.of_version(version).outcomes.filter(snr_db=None):
        prediction = model.predict(files.original_audio(take.pk).cut(outcome.clip.span))
        assert (outcome.heard, outcome.confidence) == (prediction.label, prediction.confidence)


def test_a_version_is_scored_again_on_todays_speakers_and_keeps_its_own_figures(
    crowd, vowels, admin, evaluate, researcher
):
    vowels.model_name = "dtw"
    vowels.save()
    trained = train()
    same = evaluate("--model", "dtw")
    assert {name: same[name] for name in trained["test"]} == trained["test"]
    assert Evaluation.objects.count() == 2

    newcomer = Visitor(vowels)
    approve(admin, newcomer.record())
    Speaker.objects.filter(pk=newcomer.speaker.pk).update(split="test")
    researcher.post("/models/score-again/?campaign=vowels")
    work()
    [row] = researcher.get("/models/?campaign=vowels").context["panels"][0].rows
    assert [score.clips for score in row[3:]] == [3, 6]
    assert (evaluate()["clips"], evaluate("--snapshot", "dtw-v1")["clips"]) == (6, 3)
    assert researcher.get("/models/vowels/1/").context["score"].clips == 3
    assert Evaluation.objects.count() == 3


def test_an_outside_voice_that_the_model_trained_on_is_left_out_and_counted(crowd, evaluate, folder, researcher):
    train()
    add_copy(folder, crowd[0], "p0")
    answer = evaluate("--model", "dtw", "--on", folder)
    assert (answer["clips"], answer["speakers"], answer["heard_clips"], answer["heard_speakers"]) == (9, 3, 3, 1)
    assert "have heard their voices: 3" in researcher.get(f"/evaluations/{answer['id']}/").text
    assert Take.objects.count() == 3

    [outcome, *_] = researcher.get(f"/evaluations/{answer['id']}/clips/?said=1").context["page"]
    assert researcher.get(f"/evaluations/recordings/{outcome.recording_id}.wav").content.startswith(b"RIFF")


def test_a_loaded_bundle_is_scored_without_being_asked_and_its_past_is_unknown(crowd, vowels, researcher):
    train()
    foreign = replace(load_bundle(vowels.versions.get().ref), heard=frozenset(["0" * 16]))
    sharing.adopt(vowels, foreign.to_bytes())
    schedule.evaluate_if_due(vowels)
    work()
    page = researcher.get("/models/vowels/2/")
    assert page.context["score"].clips == 3
    assert "cannot be known" in page.text


def test_a_string_is_heard_whole(crowd, evaluate):
    Take.objects.update(is_string=True)
    train()
    answer = evaluate("--model", "dtw", "--condition", "telephone")
    assert (answer["clips"], answer["strings"]["words"], answer["strings"]["whole"]["clips"]) == (3, 3, 1)
    Clip.objects.filter(label="ee", take__speaker__split="test").update(status="pending")
    assert evaluate("--model", "dtw")["strings"] is None


def test_a_new_install_gets_the_starters_dashboard_once_a_test_clip_is_approved(digits, admin, corpora, monkeypatch):
    monkeypatch.setattr(schedule, "_REST_PER_EVALUATION", 0)
    take = Visitor(digits, "arz").record((corpora.root / "voice-notes/calm-s02-01.opus").read_bytes())
    Speaker.objects.update(split="test")
    tasks.evaluate_when_due.run()
    assert not Evaluation.objects.exists()

    approve(admin, take)
    for _ in range(2):
        tasks.evaluate_when_due.run()
        work()
    link = f"/evaluations/{Evaluation.objects.get().pk}/"
    assert link in admin.get("/models/").text
    score = admin.get(link).context["score"]
    assert score.clips == 10 and score.right >= 9

    for label in "0123":
        Clip.objects.filter(label=label).update(status="pending")
        tasks.evaluate_when_due.run()
        work()
    assert [one.outcomes.count() for one in Evaluation.objects.order_by("pk")] == [8, 7, 6]
    assert digits.snapshots.count() == 3

    Evaluation.objects.update(code_version="an earlier starter's", corpus_state="")
    tasks.evaluate_when_due.run()
    work()
    assert Evaluation.objects.exclude(code_version="an earlier starter's").get().outcomes.count() == 6


@pytest.mark.usefixtures("unscrubbed")
def test_a_withdrawal_reaches_outside_sets_and_stays_out(crowd, evaluate, folder, table, researcher):
    add_copy(folder, crowd[2], "p1")
    arguments = (
        "--predictions",
        table("file,prediction\np1/aa.wav,aa\np0/aa.wav,aa"),
        "--name",
        "mine",
        "--on",
        folder,
    )
    answer = evaluate(*arguments)
    copy = OutsideRecording.objects.get(file_name="p1/aa.wav")
    job = withdrawal.withdraw(crowd[2].speaker)
    assert not job.files_deleted
    assert researcher.get(f"/evaluations/recordings/{copy.pk}.wav").status_code == 404

    withdrawal.finish(job.pk)
    assert not default_storage.exists(copy.key)
    assert len(stored_recordings()) == OutsideRecording.objects.count() == 9
    [board] = researcher.get("/models/leaderboard/?campaign=vowels").context["panels"]
    assert (answer["right"], board.rows[0][1].right, board.rows[0][1].clips) == (2, 1, 9)

    (folder / "p0/oo.wav").write_bytes(b"Not a sound")
    again = evaluate(*arguments)
    assert again["clips"] == 8
    assert "have withdrawn: 3" in again["notes"] and "row 4" in again["notes"]
    assert not OutsideSpeaker.objects.filter(name="p1").exists()


@pytest.mark.usefixtures("unscrubbed")
def test_the_sweep_spares_an_outside_set_and_deleting_its_campaign_does_not(evaluate, vowels, folder, table):
    evaluate("--predictions", table("file,prediction\np0/aa.wav,aa"), "--name", "mine", "--on", folder)
    default_storage.save(f"test-sets/00/{'0' * 32}.recording", io.BytesIO(b"left by a stop"))
    sweeping.sweep_storage()
    assert len(stored_recordings()) == 12
    assert set(stored_recordings()) <= set(inventory.named_keys())

    deletion.request(vowels)
    deletion.finish(Deletion.objects.get().pk)
    assert (stored_recordings(), OutsideRecording.objects.count(), Evaluation.objects.count()) == ([], 0, 0)


def test_a_cancelled_or_failed_evaluation_stores_nothing_and_can_be_asked_for_again(crowd, vowels, researcher):
    train()
    form = {"kind": "model", "model": "dtw-v1", "test_set": "", "condition": "codec"}
    researcher.post("/evaluations/?campaign=vowels", form)
    evaluation = Evaluation.objects.get(status="queued")
    cancel = f"/evaluations/{evaluation.pk}/delete/?campaign=vowels"
    bundles.claim_and_score(evaluation.pk, lambda *_: researcher.post(cancel, {"cancel": ""}))
    assert not Evaluation.objects.filter(condition="codec").exists()

    default_storage.delete(files.key(crowd[2].speaker.takes.get().pk))
    for _ in range(2):
        address = researcher.post("/evaluations/?campaign=vowels", form).url
        work()
    assert "Storage has lost" in researcher.get(address).text
    assert Evaluation.objects.filter(condition="codec").count() == 1
