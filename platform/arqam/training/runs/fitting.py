"""From a run's clips and settings to a bundle."""

import os
from dataclasses import asdict, replace

from django.conf import settings
from django.utils.translation import gettext as _

from arqam.corpus.models import Split
from arqam.training.models import TrainingRun
from arqam.training.runs import examples
from arqam.training.runs.partitions import Partition
from recognizer.catalogue import Lstm, settings_class
from recognizer.errors import TooLittleData
from recognizer.models.bundle import Bundle, load_starter
from recognizer.models.tagger import Tagger
from recognizer.progress import Monitor
from recognizer.system import System
from recognizer.training.system_fitting import fit_system


def fit(run: TrainingRun, clips: Partition, monitor: Monitor) -> Bundle:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    labels, chosen = tuple(run.campaign.vocabulary), settings_class(run.model_name).parse(run.settings)
    train = examples.examples(clips.train, seed=run.seed)
    validation = examples.examples(clips.scored[Split.VALIDATION], seed=run.seed)
    if missing := set(labels) - {example.label for example in train}:
        message = _("This run's training speakers have no clip of: %(words)s.")
        raise TooLittleData(message % {"words": ", ".join(sorted(missing))})
    monitor.note(
        device="CPU", clips=sum(bool(one.label) for one in train), speakers=len({example.speaker for example in train})
    )
    if isinstance(chosen, System):
        return fit_system(chosen, labels, train, validation, seed=run.seed, monitor=monitor)

    assert isinstance(chosen, Lstm)
    starter, known_words = load_starter(run.model_name), run.campaign.has_starter
    # Before Keras loads, so that an unreachable hub is reported at once.
    Tagger(starter)
    from recognizer.training import network, retraining
    from recognizer.training.fitting import Material

    recipe = retraining.recipe_for(run.model_name, known_words=known_words, clips=len(train))
    steps, rate = chosen.steps or settings.TRAINING_STEPS or recipe.steps, chosen.learning_rate or recipe.learning_rate
    recipe = replace(recipe, steps=steps, learning_rate=rate, seed=run.seed)
    monitor.note(device=network.device())
    lessons = Material(starter.labels if known_words else labels, train, validation, examples.pauses(clips.train))
    bundle = retraining.retrain(starter, lessons, recipe, known_words=known_words, monitor=monitor)
    return replace(bundle, settings=asdict(replace(chosen, steps=steps, learning_rate=rate)))
