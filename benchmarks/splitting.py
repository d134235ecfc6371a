"""Whole notes, scored by `score_split.py`, and the labels that are given with no model."""

import json
from dataclasses import asdict

import numpy as np

from benchmarks.support import no_model, peers
from benchmarks.support.common import note_scorer, print_table
from benchmarks.support.made_notes import CONDITIONS
from recognizer.models.bundle import DIGITS, load_starter
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.models.tagger import Tagger
from recognizer.segmentation.splitting import split
from recognizer.training.starters.corpora import read


def with_arqam(tagger):
    """A function from a note of the ten digits to its clips, in the form that the scorer reads."""
    return lambda audio: [{"label": cut.label, **asdict(cut.span)} for cut in split(audio, DIGITS, tagger).cuts]


def compare(corpora, notes):
    """Prints how each splitter does on `notes`, which holds (name, audio, truth)."""
    taggers = {name: Tagger(load_starter(name)) for name in TAGGER_NAMES}
    splitters = {name: with_arqam(tagger) for name, tagger in {**taggers, "none": None}.items()}
    splitters |= {"pydub": peers.split_with_pydub, "Silero VAD": peers.Silero().split}
    columns = {}
    for name, splitter in splitters.items():
        results = [{"file": file, "clips": splitter(audio)} for file, audio, _ in notes]
        totals = note_scorer(corpora)(results, {file: truth for file, _, truth in notes})
        columns[name] = {
            f"Notes wholly right: {key}": f"{totals[key]['notes right'] / totals[key]['notes']:.1%}"
            for key in ("all", *CONDITIONS)
        }
        columns[name]["Clips mislabelled"] = f"{totals['all']['mislabelled']} of {totals['all']['clips']}"
    for name, tagger in taggers.items():
        columns[name]["`calm` and `fast` read with no prompt"] = f"{_share_read_right(tagger, notes):.1%}"
    print_table(columns)


def _share_read_right(tagger, notes):
    right = []
    for _, audio, truth in notes:
        if truth["condition"] in ("calm", "fast"):
            heard = [word.label for word in tagger.predict(audio).words]
            said = [word["label"] for word in truth["words"]]
            right.append(heard == said)
    return np.mean(right)


def run(corpora):
    folder = corpora.root / "voice-notes"
    truths = json.loads((folder / "truth.json").read_text())
    compare(corpora, [(name, read(folder / name), truth) for name, truth in truths.items()])
    no_model.measure(corpora, seed=3)
