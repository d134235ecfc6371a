"""Accuracy and calibration on single words. A rejected digit counts as wrong."""

import numpy as np

from benchmarks.support.common import BEFORE_WILD, in_noise, loaded, print_table, share_right, taggers
from recognizer.classifier import Classifier
from recognizer.evaluation.metrics import calibration_error
from recognizer.models.bundle import DIGITS
from recognizer.progress import Monitor
from recognizer.systems.lstm_2018 import Lstm2018
from recognizer.training.starters.corpora import UNHEARD_NOISES
from recognizer.training.system_fitting import fit_system

WILD = "`arabic-digits-wild`"
CALIBRATED_SETS = ("Clean", "Unheard noise, 10 dB", "Unheard noise, 0 dB", WILD)


def tagger_column(tagger, sets, others):
    """Accuracy on each set, the share of `others` rejected, and calibration errors."""
    cells = {}
    errors = {}
    for title, clips in sets.items():
        labels = np.array([label for label, _ in clips])
        predictions = [tagger.predict(audio) for _, audio in clips]
        right = labels == [prediction.label for prediction in predictions]
        cells[title] = f"{right.mean():.1%}"
        errors[title] = calibration_error([prediction.confidence for prediction in predictions], right)
        if title == WILD:
            best = [max(prediction.probabilities, key=prediction.probabilities.get) for prediction in predictions]
            cells["The same, taking the best digit"] = f"{np.mean(labels == best):.1%}"
    rejected = [tagger.predict(audio).label is None for _, audio in others]
    cells["Unheard other words rejected"] = f"{np.mean(rejected):.1%}"
    for title in CALIBRATED_SETS:
        cells[f"Calibration error: {title}"] = f"{errors[title]:.3f}" if title in errors else ""
    return cells


def lstm_2018_column(corpora, sets):
    bundle = fit_system(Lstm2018(), DIGITS, corpora.digits("train"), (), seed=0, monitor=Monitor())
    model = Classifier(bundle, Lstm2018())

    def best_digit(audio):
        return bundle.labels[model.probabilities(audio).argmax()]

    return {title: f"{share_right(best_digit, clips):.1%}" for title, clips in sets.items()}


def run(corpora):
    clean = loaded(corpora.digits("test"))
    noises = [corpora.noise(name) for name in UNHEARD_NOISES]
    sets = {
        "Clean": clean,
        "White noise, 20 dB": in_noise(clean, [None], 20),
        "Unheard noise, 10 dB": in_noise(clean, noises, 10),
        "Unheard noise, 0 dB": in_noise(clean, noises, 0),
        "The same, with the ratio taken over the word alone": in_noise(clean, noises, 0, over_word=True),
        WILD: loaded(corpora.wild(calibration=False)),
    }
    # The shipped starters trained on the wild corpus.
    without_wild = {title: clips for title, clips in sets.items() if title != WILD}
    others = loaded(corpora.other_words("test", unheard=True))
    columns = {}
    for name, tagger in taggers().items():
        columns[name] = tagger_column(tagger, sets if name.endswith(BEFORE_WILD) else without_wild, others)
    columns["`lstm-2018`"] = lstm_2018_column(corpora, sets)
    print_table(columns)
    print(f"Clips: {len(clean)} test, {len(sets[WILD])} wild, {len(others)} other words.")
