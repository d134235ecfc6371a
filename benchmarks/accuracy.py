"""Single words. A rejected digit counts as wrong."""

import numpy as np

from benchmarks.subjects import BEFORE_WILD, in_noise, loaded, print_table, share_right, taggers
from recognizer.classifier import Classifier
from recognizer.evaluation.metrics import calibration_error
from recognizer.progress import Monitor
from recognizer.systems.lstm_2018 import Lstm2018
from recognizer.training.starters.corpora import UNHEARD_NOISES
from recognizer.training.system_fitting import fit_system

WILD = "`arabic-digits-wild`"


def run(corpora):
    clean, noises = loaded(corpora.digits("test")), [corpora.noise(name) for name in UNHEARD_NOISES]
    sets = {
        "Clean": clean,
        "White noise, 20 dB": in_noise(clean, [None], 20),
        "Unheard noise, 10 dB": in_noise(clean, noises, 10),
        "Unheard noise, 0 dB": in_noise(clean, noises, 0),
        "The same, with the ratio taken over the word alone": in_noise(clean, noises, 0, over_word=True),
        WILD: loaded(corpora.wild(calibration=False)),
    }
    others, columns = loaded(corpora.other_words("test", unheard=True)), {}
    for name, tagger in taggers().items():
        cells, errors = {}, {}
        for title, clips in sets.items():
            if title == WILD and not name.endswith(BEFORE_WILD):
                continue
            heard = [(label, tagger.predict(audio)) for label, audio in clips]
            right = [found.label == label for label, found in heard]
            cells[title] = f"{np.mean(right):.1%}"
            errors[title] = calibration_error([found.confidence for _, found in heard], right)
            if title == WILD:
                best = [max(found.probabilities, key=found.probabilities.get) == label for label, found in heard]
                cells["The same, taking the best digit"] = f"{np.mean(best):.1%}"
        cells["Unheard other words rejected"] = f"{np.mean([tagger.predict(a).label is None for _, a in others]):.1%}"
        for title in ("Clean", "Unheard noise, 10 dB", "Unheard noise, 0 dB", WILD):
            cells[f"Calibration error: {title}"] = f"{errors[title]:.3f}" if title in errors else ""
        columns[name] = cells
    bundle = fit_system(Lstm2018(), tuple("0123456789"), corpora.digits("train"), (), seed=0, monitor=Monitor())
    peer = Classifier(bundle, Lstm2018())

    def best_digit(audio):
        return bundle.labels[peer.chances(audio).argmax()]

    columns["`lstm-2018`"] = {title: f"{share_right(best_digit, clips):.1%}" for title, clips in sets.items()}
    print_table(columns)
    print(f"Clips: {len(clean)} test, {len(sets[WILD])} wild, {len(others)} other words.")
