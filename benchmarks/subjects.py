"""What is measured, and how the results are printed."""

import runpy
from pathlib import Path

import numpy as np

from recognizer.audio import Audio
from recognizer.dsp.activity import word_extent
from recognizer.models.bundle import Bundle, load_starter
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.models.tagger import Tagger

BEFORE_WILD = " before wild"


def taggers():
    found = {}
    for name in TAGGER_NAMES:
        earlier = Path(__file__).parent / "before-wild" / f"{name}.arqam"
        found[name + BEFORE_WILD] = Tagger(Bundle.from_bytes(earlier.read_bytes()))
        found[name] = Tagger(load_starter(name))
    return found


def loaded(examples):
    return [(example.label, example.load()) for example in examples]


def in_noise(clips, noises, snr_db, *, over_word=False):
    """Clips take the noises in turn; None is white. The ratio is over the whole clip, or over the word alone."""
    rng, mixed = np.random.default_rng(0), []
    for index, (label, audio) in enumerate(clips):
        source, length = noises[index % len(noises)], len(audio.samples)
        start = 0 if source is None else rng.integers(len(source) - length)
        noise = rng.standard_normal(length, np.float32) if source is None else source[start : start + length]
        level = (audio.cut(word_extent(audio)) if over_word else audio).samples.std()
        mixed.append((label, Audio(audio.samples + noise / noise.std() * level * 10 ** (-snr_db / 20))))
    return mixed


def share_right(label_of, clips):
    return float(np.mean([label_of(audio) == label for label, audio in clips]))


def note_scorer(corpora):
    return runpy.run_path(str(corpora.root.parent / "score_split.py"))["score"]


def print_table(columns):
    """From {column: {row: cell}}."""
    rows = dict.fromkeys(row for cells in columns.values() for row in cells)
    print("| | " + " | ".join(columns) + " |\n|" + "---|" * (len(columns) + 1))
    for row in rows:
        print(f"| {row} | " + " | ".join(str(cells.get(row, "")) for cells in columns.values()) + " |", flush=True)
    print()
