"""Real runs of the two quickest systems, on generated words."""

import io
import json

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from arqam.corpus import speakers
from arqam.corpus.live import live_model
from arqam.corpus.models import Speaker
from arqam.privacy.withdrawal import withdraw
from arqam.training.evaluation import results
from arqam.training.evaluation.summaries import summarise
from arqam.training.models import Outcome, TrainingRun
from arqam.training.runs import trainer
from arqam.training.runs.partitions import partition
from arqam.training.runs.research import experiments
from arqam.training.runs.research.presets import PRESETS
from arqam.training.versions import promotion
from recognizer.progress import Monitor
from tests.cast import Visitor, approve

QUICK = ("--model", "dhmm", "--set", "iterations=2")


@pytest.fixture(autouse=True)
def crowd(vowels, admin):
    visitors = [Visitor(vowels, dialect) for dialect in ["north"] * 4 + ["south"] * 4]
    for visitor in visitors:
        approve(admin, visitor.record())
    return visitors


def command(*arguments):
    call_command(*arguments, "--campaign", "vowels", "--json", stdout=(printed := io.StringIO()))
    return [json.loads(line) for line in printed.getvalue().splitlines()]


def test_a_system_goes_live_only_where_the_campaign_chose_it(vowels, crowd):
    [first] = command("train", "--model", "dtw", "--set", "centre=corpus")
    vowels.refresh_from_db()
    assert (first["reason"], first["test"]["accuracy"], live_model(vowels)) == ("not_chosen", 1, None)

    promotion.choose_model(vowels, "dtw")
    assert (
        command("train", "--set", "centre=corpus")[0]["promoted"]
        and not command("experiment", "noise", "--model", "dtw")[0]["promoted"]
    )
    vowels.refresh_from_db()
    assert (live_model(vowels).id, promotion.find_model(vowels, "dtw").id) == ("dtw-v2", "dtw-v2")
    assert [clip.label for clip in crowd[0].record().clips.all()] == vowels.vocabulary


def test_a_withdrawal_deletes_at_once_every_bundle_that_holds_the_voice_but_the_live_one(vowels, crowd):
    promotion.choose_model(vowels, "dtw")
    command("train"), command("train")
    withdraw(crowd[0].speaker)
    assert [default_storage.exists(version.bundle) for version in vowels.versions.all()] == [True, False]


def test_a_run_repeats_from_its_record_after_the_corpus_has_changed(crowd, admin):
    [first] = command("train", *QUICK, "--set", "Codebook = ٨", "--seed", "7")
    approve(admin, crowd[0].record())
    [again] = command("train", "--repeat", first["model"])
    [other] = command("train", *QUICK, "--set", "codebook=8", "--seed", "8")

    assert (first["settings"]["codebook"], again["seed"], again["snapshot"]) == (8, 7, first["snapshot"])
    assert again["code_version"] == first["code_version"] != "" and other["snapshot"] != first["snapshot"]
    bundles = [default_storage.open(run.version.bundle).read() for run in TrainingRun.objects.order_by("pk")]
    assert bundles[0] == bundles[1] != bundles[2]


def test_a_sweep_from_the_site_picks_on_validation_speakers(vowels, researcher):
    form = {"preset": "sweep", "model": "dhmm", "grid": "codebook = 4، 8\r\n\r\niterations: 2"}
    address = researcher.post("/experiments/?campaign=vowels", form).url
    first, second = TrainingRun.objects.order_by("pk")
    trainer.claim_and_train(first.pk, Monitor())
    assert "data-busy" in researcher.get(address).text
    Speaker.objects.filter(pk=Speaker.objects.filter(split="train").first().pk).update(blocked=True)
    trainer.claim_and_train(second.pk, Monitor())
    Outcome.objects.filter(evaluation__version__run=first, evaluation__test_set__split="validation").update(heard="")
    Outcome.objects.filter(evaluation__version__run=second, evaluation__test_set__split="test").update(heard="")
    vowels.evaluations.update(summary={})

    page = researcher.get(address)
    assert page.context["picked"].run.title == "dhmm codebook=8" and "data-busy" not in page.text
    assert vowels.snapshots.count() == 1 and not researcher.get("/models/?campaign=vowels").context["rows"]


@pytest.mark.parametrize(
    ("preset", "trained", "reported"),
    [
        ("training-folds", [3, 3, 3, 3], [1, 1, 1, 1]),
        ("leave-one-dialect-out", [2, 2], [4, 4]),
        ("learning-curve", [1, 2, 4], [2, 2, 2]),
        ("split-ratio", [3, 3], [1, 1]),
    ],
)
def test_no_run_is_scored_on_a_speaker_it_trained_on(vowels, researcher, preset, trained, reported):
    *lines, last = command("experiment", preset, "--model", "dtw")
    runs, held = list(TrainingRun.objects.order_by("pk")), []
    assert [run.notes["speakers"] for run in runs] == trained
    assert [line["test"]["speakers"] for line in lines] == reported
    for run in runs:
        taught = set(partition(run, run.snapshot).train.values_list("clip__take__speaker", "split"))
        held.append(set(results.load(run.version, "held_out").speaker))
        assert {split for _, split in taught} == {"train"}
        assert not run.version.evaluations.filter(outcomes__clip__take__speaker__in=[speaker for speaker, _ in taught])
    assert preset == "split-ratio" or len(set().union(*held)) == sum(map(len, held))
    assert researcher.get(f"/experiments/{last['experiment']}/").status_code == 200


def test_every_preset_plans_its_runs_and_can_be_cancelled(vowels, researcher):
    planned = {
        name: experiments.start(vowels, name, grid={}) for name in PRESETS if name not in ("sweep", "one-speaker")
    }
    sizes = {"leaderboard": 14, "learning-rate": 6, "batch-size": 3, "optimizer": 10, "hidden-units": 20, "codebook": 5}
    assert {name: planned[name].runs.count() for name in sizes} == sizes
    researcher.post(f"/experiments/{planned['codebook'].pk}/cancel/")
    assert TrainingRun.objects.filter(status="cancelled").count() == 5


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("units=5", "dhmm has no setting 'units'. Its settings are: features, centre, codebook"),
        ("codebook=8,1e9", "codebook takes a whole number in 2 … 1024, not '1e9'"),
        ("features=all", "delta-delta | delta"),
        ("codebook", "name = value"),
        ("codebook=" + "8," * 61, "at most 60 runs"),
    ],
)
def test_a_bad_sweep_is_refused_whole(setting, message):
    with pytest.raises(CommandError) as refusal:
        command("experiment", "sweep", "--model", "dhmm", "--set", setting)
    assert message in str(refusal.value) and not TrainingRun.objects.exists()


def test_a_held_out_speaker_merged_with_one_it_trained_on_stops_counting(vowels):
    command("experiment", "split-ratio", "--model", "dtw")
    version = vowels.versions.first()
    held = Speaker.objects.get(pk=results.load(version, "held_out").speaker[0])
    speakers.merge(held, vowels.speakers.filter(split="train").exclude(pk=held.pk).first())
    assert summarise(version).test.clips == 0
