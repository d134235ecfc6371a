"""faster-whisper beside the starters, on the same files of the test speakers: the digits right, and the CPU time."""

import csv
import random
import time
from collections import Counter, defaultdict
from functools import partial

import numpy as np

import recognizer
from benchmarks import whisper_peer
from benchmarks.support.common import print_table
from recognizer.evaluation.intervals import score
from recognizer.models.bundle import DIGITS
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.text.lexicon import Lexicon

# Of each speaker's ten of each digit. Whisper pads a clip to 30 s, and so `small` takes about two seconds over it.
TAKES = 2
TIMED_CLIPS = 11
TIMED_NOTES = 3


def drawn_rows(folder):
    """The same number of each test speaker's takes of each digit."""
    takes = defaultdict(list)
    with (folder / "metadata.csv").open() as table:
        for row in csv.DictReader(table):
            if row["split"] == "test":
                takes[row["speaker"], row["label"]].append(row)
    rng = random.Random(0)
    return [row for rows in takes.values() for row in rng.sample(rows, len(rows))[:TAKES]]


def accuracy_cells(rows, texts):
    lexicon = Lexicon(DIGITS)
    clips = Counter(row["speaker"] for row in rows)
    right = Counter(
        row["speaker"] for row, text in zip(rows, texts, strict=True) if lexicon.word_in(text) == row["label"]
    )
    result = score(np.array([right[speaker] for speaker in clips]), np.array(list(clips.values())))
    return {
        f"Right, of {len(rows)} clips by {len(clips)} speakers": f"{result.accuracy:.1%}",
        "Interval": f"{100 * result.low:.1f}–{100 * result.high:.1f}",
    }


def time_cells(transcribe, clips, notes):
    def median_ms(paths, words):
        return f"{1000 * np.median([transcribe(path, words)[1] for path in paths]):,.1f} ms"

    return {
        "CPU for a clip of 1 s": median_ms(clips[:: len(clips) // TIMED_CLIPS][:TIMED_CLIPS], 1),
        "For a note of ten digits": median_ms(notes, len(DIGITS)),
    }


def transcribe_with(model, path, _words):
    began = time.process_time()
    text = model.predict(path).text
    return text or "", time.process_time() - began


def run(corpora):
    digits = corpora.root / "arabic-digits"
    rows = drawn_rows(digits)
    clips = [digits / row["file_name"] for row in rows]
    notes = sorted(corpora.root.glob("voice-notes/calm-*"))[:TIMED_NOTES]
    columns = {}
    for name in TAGGER_NAMES:
        transcribe = partial(transcribe_with, recognizer.load(name))
        texts = [transcribe(clip, 1)[0] for clip in clips]
        columns[f"`{name}`"] = accuracy_cells(rows, texts) | time_cells(transcribe, clips, notes)
    for size in whisper_peer.REVISIONS:
        with whisper_peer.running(size) as transcribe:
            texts = whisper_peer.kept_transcripts(size, transcribe, clips)
            columns[f"faster-whisper `{size}`"] = accuracy_cells(rows, texts) | time_cells(transcribe, clips, notes)
    print_table(columns)
