"""Labels given with no model, on notes made from three vocabularies. None holds a test speaker."""

import csv
from collections import Counter
from functools import cache, partial

import numpy as np

from benchmarks.support.common import print_table
from benchmarks.support.made_notes import by_speaker, make_note
from benchmarks.support.paced_notes import HABITS, record
from recognizer.errors import NoSpeech
from recognizer.segmentation.splitting import split
from recognizer.training.examples import Example, pick
from recognizer.training.starters.corpora import read

CORPORA = ("arabic-digits", "arabic-other-words", "english-digits")
# Each slip, and how often it says the word that it falls on.
SLIPS = {"no slip": 1, "a word left out": 0, "a word repeated": 2}


def voices(corpora, name):
    """A mapping from label to examples for each speaker of a corpus, less its test speakers."""
    with (corpora.root / name / "metadata.csv").open(encoding="utf-8", newline="") as table:
        rows = [row for row in csv.DictReader(table) if row.get("split") != "test"]
    examples = [
        Example(row["label"], row["speaker"], cache(partial(read, corpora.root / name / row["file_name"])))
        for row in rows
    ]
    return list(by_speaker(examples).values())


def prompt_for(rng, voice, length):
    """The voice's words, shuffled, as many times over as it takes."""
    return [str(word) for _ in range(length) for word in rng.permutation(list(voice))][:length]


def upload(rng, voice, prompt, noise, slip, condition="calm"):
    """An uploaded note with a slip, in the form that `record` returns. A file has no times of showing."""
    said = list(prompt)
    at = int(rng.integers(len(prompt)))
    said[at : at + 1] = [said[at]] * SLIPS[slip]
    return *make_note(rng, voice, said, noise, condition), []


def judge(cuts, words):
    """Count right and wrong labels. One is right if the word that its sound overlaps most has that label."""
    counts = Counter(words=len(words))
    for cut in cuts:
        if cut.label is None:
            continue
        overlaps = [min(cut.word.end, word["end"]) - max(cut.word.start, word["start"]) for word in words]
        right = max(overlaps) > 0 and words[np.argmax(overlaps)]["label"] == cut.label
        counts["right" if right else "wrong"] += 1
    return counts


def _cuts(audio, prompt, shown_at):
    try:
        return split(audio, prompt, None, shown_at=shown_at).cuts
    except NoSpeech:
        return []


def measure(corpora, *, seed, notes=30):
    """Print, for each way of speaking, the share of words that get their label, and the number that get another."""
    rng = np.random.default_rng(seed)
    noise = corpora.noise("boiler")
    vocabularies = [voices(corpora, name) for name in CORPORA]
    ways = {f"Uploaded, {slip}": (upload, slip) for slip in SLIPS}
    ways |= {f"On the page, {habit}": (record, habit) for habit in HABITS}
    columns = {}
    for length, condition, count in ((10, "calm", notes), (10, "noisy", notes), (100, "calm", notes // 5)):
        cells = {}
        for name, (make, way) in ways.items():
            total = Counter()
            for number in range(count):
                voice = pick(rng, vocabularies[number % len(vocabularies)])
                prompt = prompt_for(rng, voice, length)
                audio, words, shown_at = make(rng, voice, prompt, noise, way, condition)
                total += judge(_cuts(audio, prompt, shown_at), words)
            cells[name] = f"{total['right'] / total['words']:.0%}, {total['wrong']} wrong"
        columns[f"{count} {condition} notes of {length} words"] = cells
    print_table(columns)
