"""Are copies found, and real takes told apart? The thresholds were set on the training speakers of `arabic-digits`."""

import csv
import time
from collections import defaultdict
from functools import partial

import numpy as np
from scipy import signal

from benchmarks.support.common import print_table
from recognizer.audio import Audio, Span
from recognizer.audio.decoding import decode
from recognizer.dsp.activity import word_extent
from recognizer.dsp.denoising import denoise
from recognizer.dsp.fingerprints import Query
from recognizer.dsp.known_recordings import known_to_starters
from recognizer.models.bundle import DIGITS, load_starter
from recognizer.models.tagger import Tagger
from recognizer.segmentation.notes import process_note
from recognizer.training.starters.corpora import read
from tests.sounds import reencoded

CORPORA = ("arabic-digits", "arabic-other-words", "arabic-digits-wild", "english-digits")
CLIPS_A_COLUMN = 300
LONGEST_WORD_SECONDS = 4


def coded(container, codec, rate, bit_rate, audio):
    return decode(reencoded(audio, container, codec, rate, bit_rate))


def words_of(audio):
    if audio.seconds < LONGEST_WORD_SECONDS:
        return [word_extent(audio)]
    return [clip.cut.word for clip in cut_note(audio).clips]


def trimmed(audio):
    words = words_of(audio)
    return audio.cut(Span(words[0].start, words[-1].end))


def cut_note(audio):
    return process_note(audio, DIGITS, Tagger(load_starter()))


CHANGES = {
    "44.1 kHz": partial(coded, "wav", "pcm_s16le", 44_100, None),
    "8 kHz": partial(coded, "wav", "pcm_s16le", 8000, None),
    "20 dB quieter": lambda audio: coded("wav", "pcm_s16le", 16_000, None, Audio(audio.samples / 10)),
    "Trimmed to the speech": trimmed,
    "Denoised": lambda audio: denoise(audio, words_of(audio)),
    "MP3, 64 kb/s at 44.1 kHz": partial(coded, "mp3", "libmp3lame", 44_100, 64_000),
    "MP3, 16 kb/s at 16 kHz": partial(coded, "mp3", "libmp3lame", 16_000, 16_000),
    "Opus, 16 kb/s": partial(coded, "ogg", "libopus", 48_000, 16_000),
    "AAC, 64 kb/s at 44.1 kHz": partial(coded, "ipod", "aac", 44_100, 64_000),
    "AAC, 32 kb/s at 44.1 kHz": partial(coded, "ipod", "aac", 44_100, 32_000),
    "AAC, 16 kb/s at 16 kHz": partial(coded, "ipod", "aac", 16_000, 16_000),
}


def is_contained(query, stored):
    """As the index would give it: `overlap` finds nothing without a key in common."""
    found = query.overlap(stored)
    return found is not None and found.is_contained


def share(results):
    results = list(results)
    return f"{np.mean(results):.1%} of {len(results)}"


def copies_found(recordings):
    """The shares that are known to hold no new word, and that a tombstone would know.

    Every copy also loses up to 50 ms of its start, so that its frames do not line up with the original's.
    """
    rng = np.random.default_rng(0)
    shifted = [Audio(audio.samples[rng.integers(800) :]) for audio in recordings]
    stored = [Query(audio).fingerprint() for audio in recordings]
    whole = {}
    withdrawn = {}
    for title, change in CHANGES.items():
        queries = [Query(change(audio)) for audio in shifted]
        whole[title] = share(map(is_contained, queries, stored))
        withdrawn[title] = share(map(in_tombstone, queries, stored))
    return whole, withdrawn


def in_tombstone(query, stored):
    probes = set(query.probes)
    return any(query.holds(key, sketch) for keys, sketch in stored.short_landmarks() for key in probes & set(keys))


def clips_and_notes(notes):
    found = defaultdict(list)
    for audio in notes:
        note = cut_note(audio)
        denoised = note.denoised()
        query = Query(audio)
        stored = query.fingerprint()
        for clip in note.clips:
            if clip.cut.label:
                own = Query(clip.audio)
                clean = Query(denoised.cut(clip.cut.span))
                found["A clip, as contained in its stored note"].append(is_contained(own, stored))
                found["A denoised clip, as contained in its stored note"].append(is_contained(clean, stored))
                found["A clip, by its note's tombstone"].append(in_tombstone(own, stored))
                found["A denoised clip, by its note's tombstone"].append(in_tombstone(clean, stored))
                found["A stored clip, in its note"].append(bool(query.overlap(own.fingerprint())))
    return {title: share(results) for title, results in found.items()}


def rows_of(corpora, name):
    with (corpora.root / name / "metadata.csv").open(encoding="utf-8", newline="") as table:
        return [row | {"corpus": name, "path": corpora.root / name / row["file_name"]} for row in csv.DictReader(table)]


def print_confusions(rows):
    """Each clip is looked up among all before it. A pair that is listed is either an error or a true copy."""
    index = defaultdict(list)
    stored = []
    pairs = defaultdict(list)
    seconds = hits = taken_for_heard = unheard = 0
    for row in rows:
        audio = read(row["path"])
        began = time.process_time()
        query = Query(audio)
        fingerprint = query.fingerprint()
        seconds += time.process_time() - began
        candidates = [other for probe in query.probes for other in index.get(probe, ())]
        hits += len(candidates)
        for other in set(candidates):
            if query.overlap(stored[other]):
                pairs[row["corpus"]].append((row["path"], rows[other]["path"]))
        for key in fingerprint.keys:
            index[key].append(len(stored))
        stored.append(fingerprint)
        if row.get("split") in ("validation", "test") or row["corpus"] == "english-digits":
            unheard += 1
            taken_for_heard += known_to_starters().find(query) is not None
    keys = sum(map(len, index.values())) / len(rows)
    print(f"{len(rows)} clips, with {1000 * seconds / len(rows):.1f} ms of CPU and {keys:.1f} keys each.")
    print(f"Rows that a look-up meets by chance: {hits / (len(rows) ** 2 / 2) * 10_000:.1f} per 10,000 stored clips.")
    print(f"Clips that the starters never heard, taken for theirs: {taken_for_heard} of {unheard}.")
    for name in CORPORA:
        likeness = np.round(sorted(waveform_likeness(*map(read, pair)) for pair in pairs[name]), 2)
        print(f"{name}: {len(likeness)} pairs matched. Their waveforms' correlations: {likeness.tolist()}")
    print()


def waveform_likeness(first, second):
    """Near 1 for a true copy. It is taken over the differences between samples, so that low harmonics count little."""
    one, other = np.diff(first.samples), np.diff(second.samples)
    return float(np.abs(signal.correlate(one, other)).max() / np.linalg.norm(one) / np.linalg.norm(other))


def sample(paths, count):
    return [read(paths[index]) for index in np.random.default_rng(0).permutation(len(paths))[:count]]


def run(corpora):
    rows = [row for name in CORPORA for row in rows_of(corpora, name)]
    print_confusions(rows)
    held_out = [row["path"] for row in rows_of(corpora, "arabic-digits") if row["split"] != "train"]
    wild = [row["path"] for row in rows_of(corpora, "arabic-digits-wild")]
    notes = sample(sorted((corpora.root / "voice-notes").glob("*.opus")), 24)
    words, withdrawn_words = copies_found(sample(held_out, CLIPS_A_COLUMN))
    wild_words, _ = copies_found(sample(wild, CLIPS_A_COLUMN))
    whole_notes, _ = copies_found(notes)
    print_table(
        {
            "Words of the validation and test speakers": words,
            "Words of `arabic-digits-wild`": wild_words,
            "Notes": whole_notes,
            "The first column's words, by a tombstone": withdrawn_words,
        }
    )
    print_table({"Found": clips_and_notes(notes)})
