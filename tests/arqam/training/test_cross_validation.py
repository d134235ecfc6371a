"""Real runs of `instant` and `dtw` on generated words."""

import re
from collections import Counter

import pytest
from django.core.management import CommandError
from django.test import Client

from arqam.accounts.credentials.keys import create_key
from arqam.corpus import speakers
from arqam.corpus.models import Speaker
from arqam.corpus.takes import exposure
from arqam.privacy.withdrawal import withdraw
from arqam.training.evaluation import pooling
from arqam.training.models import Outcome, TrainingRun
from arqam.training.runs import trainer
from arqam.training.runs.partitions import partition
from arqam.training.runs.research import experiments
from recognizer.progress import Monitor
from tests.arqam.training.test_experiments import command
from tests.cast import Visitor, approve

ADDRESS = "/api/v1/cross-validations/"


@pytest.fixture
def crowd(vowels, admin):
    visitors = [Visitor(vowels, dialect) for dialect in ["north"] * 4 + ["south"] * 4]
    for visitor in visitors:
        approve(admin, visitor.record())
    return visitors


def train(runs):
    for run in runs:
        trainer.claim_and_train(run.pk, Monitor())


def test_every_speaker_counts_once_in_the_api_and_on_the_page(vowels, crowd, researcher):
    api = Client(headers={"Authorization": f"Bearer {create_key('train', ['train'])}"})
    started, again = (api.post(ADDRESS, {"campaign": "vowels"}, "application/json").json() for _ in range(2))
    assert (started["id"], started["finished"], started["pooled"]) == (again["id"], False, [])
    runs = TrainingRun.objects.order_by("pk")
    train(runs)

    held_out = Outcome.objects.filter(evaluation__test_set__split="held_out")
    scored = Counter(held_out.values_list("clip__take__speaker", flat=True))
    assert scored == {visitor.speaker.pk: 3 for visitor in crowd}
    for run in runs.all():
        taught = Speaker.objects.filter(pk__in=partition(run, run.snapshot).train.values("clip__take__speaker"))
        assert {speaker.split for speaker in taught} == {"train"}
        of_run = Outcome.objects.filter(evaluation__version__run=run)
        assert not of_run.filter(clip__take__speaker__in=taught)
        assert of_run.count() == of_run.values("clip").distinct().count()

    held_out.filter(clip__take__speaker__dialect="south", label="aa").update(heard="")
    finished = api.get(f"{ADDRESS}{started['id']}/").json()
    [pooled] = finished["pooled"]
    assert finished["finished"]
    assert (pooled["model"], pooled["speakers"], pooled["right"], pooled["clips"]) == ("instant", 8, 20, 24)
    gap = pooled["gap"]
    assert (gap["best"], gap["worst"], gap["size"]) == ("north", "south", pytest.approx(1 / 3))
    assert gap["low"] == 0 < gap["more_speakers"]
    page = researcher.get(f"/experiments/{started['id']}/").text
    assert "33.3" in page
    assert "Chance alone could explain this gap." in page
    assert " fold=1<" in page
    assert api.get(f"{ADDRESS}{10**30}/").status_code == 404
    bad = api.post(ADDRESS, {"campaign": "vowels", "settings": {"ridge": [1, 2]}}, "application/json")
    assert bad.status_code < 500
    assert bad.json()["code"] == "bad_setting"


@pytest.mark.full
def test_a_voice_that_the_encoder_heard_is_left_out_and_counted(crowd, monkeypatch):
    heard = frozenset(crowd[0].speaker.takes.values_list("digest", flat=True))
    monkeypatch.setattr(exposure, "_starters_digests", lambda: heard)
    for model, counted, left_out in (("instant", 7, 1), ("dtw", 8, 0)):
        [pooled] = command("experiment", "cross-validation", "--model", model)[-1]["pooled"]
        assert (pooled["speakers"], pooled["heard_speakers"]) == (counted, left_out)


@pytest.mark.full
def test_a_dashboard_with_too_few_test_speakers_offers_it(vowels, crowd, researcher):
    command("train", "--model", "dtw")
    page = researcher.get(f"/models/vowels/{vowels.versions.first().number}/").text
    [(name, value)] = re.findall(r'id="cross-validate" name="(.*?)" value="(.*?)"', page)
    assert researcher.post("/experiments/?campaign=vowels", {name: value}).url.startswith("/experiments/")
    assert vowels.experiments.get().runs.filter(model_name="instant").count() == 4


@pytest.mark.full
def test_changes_between_folds_count_no_clip_twice(vowels, crowd):
    experiment = experiments.start(vowels, "cross-validation", model="dtw", grid={})
    first, *others = experiment.runs.order_by("pk")
    train([first])
    unheard = vowels.speakers.exclude(split="train")
    scored = unheard.get(pk__in=first.partition["speaker_ids"])
    twin = unheard.filter(split=scored.split).exclude(pk=scored.pk).get()
    speakers.merge(twin, scored)
    withdraw(unheard.exclude(split=scored.split).first())
    train(others)
    [pooled] = pooling.pool(experiment)
    assert sorted(pooled.words.clip) == sorted(vowels.clips.values_list("pk", flat=True))


def test_the_papers_protocol_counts_its_training_clips_and_makes_no_figure_of_them(vowels, admin, researcher):
    keen = Visitor(vowels)
    approve(admin, keen.record())
    with pytest.raises(CommandError, match="three approved clips of each"):
        command("experiment", "one-speaker")
    for _ in range(2):
        approve(admin, keen.record())
    run, last = command("experiment", "one-speaker", "--model", "dtw", "--set", "centre=corpus")
    tally = {"trained_right": 6, "trained": 6, "kept_out_right": 3, "kept_out": 3}
    assert run["one_speaker"] == {**tally, "total_accuracy": 1, "reported": None}
    assert not Outcome.objects.exists()
    assert "One speaker, whom the model trained on." in researcher.get(f"/experiments/{last['experiment']}/").text
    assert researcher.get(f"/models/vowels/{vowels.versions.first().number}/", follow=True).status_code == 200
