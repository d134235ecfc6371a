"""Every model on `arabic-digits`, through `arqam experiment leaderboard`, and why the waveform perceptrons fail."""

import json

import numpy as np

from benchmarks.support.scratch import scratch_instance
from recognizer.catalogue import settings_class
from recognizer.classifier import Classifier
from recognizer.models.bundle import DIGITS
from recognizer.progress import Monitor
from recognizer.systems.mlp_dwt import MlpDwt
from recognizer.training.system_fitting import fit_system


class WithoutPhase(MlpDwt):
    """Not the paper's recipe: the same network, on the size of each coefficient."""

    def describe(self, audio):
        return np.abs(super().describe(audio))


def print_ranking(runs):
    print("| Model | Clean | Interval | 30 dB | 25 dB | 20 dB | 10 dB | 0 dB | MB | Training | A clip | Reported |")
    print("|---" * 12 + "|")
    for run in sorted(runs, key=lambda run: -run["test"]["accuracy"]):
        name = run["model"].rpartition("-v")[0]
        test = run["test"]
        cells = [f"`{name}`", f"{test['accuracy']:.1%}", f"{100 * test['low']:.1f}–{100 * test['high']:.1f}"]
        cells += [f"{run['noise'][level]['accuracy']:.1%}" for level in ("30", "25", "20", "10", "0")]
        cells += [f"{run['size_bytes'] / 1e6:.2f}", f"{run['seconds']:.0f} s", f"{run['latency_ms']:.1f} ms"]
        print("| " + " | ".join([*cells, getattr(settings_class(name), "reported", "")]) + " |")
    print(f"\n{test['speakers']} test speakers, {test['clips']} clips.", flush=True)


def accuracy(model, examples):
    return np.mean([model.predict(example.load()).label == example.label for example in examples])


def compare_without_phase(corpora):
    train = corpora.digits("train")
    validation = corpora.digits("validation")
    for system in (MlpDwt(), WithoutPhase()):
        bundle = fit_system(system, DIGITS, train, validation, seed=0, monitor=Monitor())
        model = Classifier(bundle, system)
        shares = f"{accuracy(model, train):.1%} on training speakers, {accuracy(model, validation):.1%} on validation"
        print(f"{type(system).__name__}: {shares}")


def run(corpora):
    with scratch_instance() as instance:
        instance.output("import_corpus", corpora.root / "arabic-digits", "--approve")
        lines = instance.output("experiment", "leaderboard", "--json").splitlines()
    print_ranking([json.loads(line) for line in lines[:-1]])
    compare_without_phase(corpora)
