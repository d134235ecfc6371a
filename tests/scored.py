"""Versions with chosen outcomes, so that a figure's right value is known without training."""

import uuid

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from arqam.corpus.models import Clip, Speaker, Take
from arqam.corpus.takes import files
from arqam.training.evaluation import after_training
from arqam.training.evaluation.scoring import Scored
from arqam.training.models import Outcome
from tests import sounds


def crowd(campaign, groups, *, split="test", takes=2):
    """`groups` is {(dialect, gender): speakers}. Each take has an approved clip of every word."""
    clips, audio = [], sounds.wav()
    for (dialect, gender), count in groups.items():
        for _ in range(count):
            speaker = Speaker.objects.create(campaign=campaign, dialect=dialect, gender=gender, split=split)
            for _ in range(takes):
                take = Take.objects.create(
                    campaign=campaign, speaker=speaker, prompt=campaign.vocabulary, seconds=3.75, status="done",
                    digest=uuid.uuid4().hex[:16],
                )  # fmt: skip
                default_storage.save(files.key(take.pk), ContentFile(audio))
                clips += [
                    Clip(take=take, campaign=campaign, label=word, start=0.5, end=1.2, status="approved")
                    for word in campaign.vocabulary
                ]
    return Clip.objects.bulk_create(clips)


def version(campaign, clips, heard, name="lstm"):
    """`heard` gives the model's answer for a clip."""
    series = campaign.snapshot_series.get_or_create(selection="all")[0]
    number = campaign.versions.count() + 1
    snapshot = campaign.snapshots.get_or_create(series=series, digest="0" * 64)[0]
    curves = [{"step": 1, "loss": 2.0, "accuracy": 0.25, "validation_loss": None, "validation_accuracy": None}]
    run = campaign.runs.create(model_name=name, snapshot=snapshot, status="done", curves=curves)
    key = f"none/{name}-v{number}.arqam"
    made = campaign.versions.create(run=run, name=name, number=number, bundle=key, verdict="unmeasured")
    by_split = {"validation": Scored(), "test": Scored()}
    for clip in clips:
        outcome = Outcome(clip=clip, label=clip.label, heard=heard(clip), confidence=0.8)
        by_split.setdefault(clip.take.speaker.split, Scored()).outcomes.append(outcome)
    by_split.pop("train", None)
    after_training.store(made, by_split)
    return made


def guesser(campaign, accuracy, seed=0):
    rng = np.random.default_rng(seed)
    return lambda clip: clip.label if rng.random() < accuracy else str(rng.choice([*campaign.vocabulary, ""]))
