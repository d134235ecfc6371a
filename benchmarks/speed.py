"""Median times, after a warm-up. Run on a quiet machine."""

import shutil
import time

import numpy as np

from benchmarks import peers
from benchmarks.subjects import loaded, print_table
from recognizer.audio import Audio
from recognizer.audio.decoding import decode
from recognizer.models.bundle import DIGITS, load_starter
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.models.tagger import Tagger
from recognizer.segmentation.notes import process_note


def median_ms(action, inputs):
    action(inputs[0])
    times = []
    for item in inputs:
        began = time.perf_counter()
        action(item)
        times.append(time.perf_counter() - began)
    return f"{np.median(times) * 1000:.1f} ms"


def everything(audio, prompt, tagger):
    """Each call gets a new `Audio`, so that no spectrum is left over from the last."""
    note = process_note(Audio(audio.samples), prompt, tagger)
    return note.denoised(), [clip.mfcc() for clip in note.clips]


def run(corpora):
    clips = [audio for _, audio in loaded(corpora.digits("test")[:200])]
    notes = [path.read_bytes() for path in sorted((corpora.root / "voice-notes").glob("calm-*.opus"))[:30]]
    short = [decode(data) for data in notes]
    long = [Audio(np.tile(audio.samples, 10)) for audio in short[:5]]
    whole = f"A note of {np.mean([audio.seconds for audio in short]):.0f} s, from bytes to denoised clips with MFCCs"
    columns = {}
    for name in TAGGER_NAMES:
        tagger = Tagger(load_starter(name))
        columns[name] = {
            "A clip of 1 s, after decoding": median_ms(
                lambda a, tagger=tagger: tagger.predict(Audio(a.samples)), clips
            ),
            whole: median_ms(lambda data, tagger=tagger: everything(decode(data), DIGITS, tagger), notes),
            "That note, after decoding": median_ms(lambda a, tagger=tagger: everything(a, DIGITS, tagger), short),
            "One ten times as long": median_ms(lambda a, tagger=tagger: everything(a, DIGITS * 10, tagger), long),
        }
    plain = median_ms(peers.plain_script, notes) if shutil.which("ffmpeg") else "needs ffmpeg"
    columns["pydub + noisereduce + librosa"] = {whole: plain}
    columns["The same, tuned"] = {whole: median_ms(peers.tuned_script, notes)}
    print_table(columns)
