"""Median times, after a warm-up. Run on a quiet machine."""

import shutil
import time

import numpy as np

from benchmarks.support import peers
from benchmarks.support.common import loaded, print_table
from recognizer.audio import Audio
from recognizer.audio.decoding import decode
from recognizer.models.bundle import DIGITS, load_starter
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.models.tagger import Tagger
from recognizer.segmentation.notes import process_note


def median_ms(action, inputs):
    """The median time that `action` takes on one of `inputs`, as a cell of the table."""
    action(inputs[0])
    times = []
    for item in inputs:
        began = time.perf_counter()
        action(item)
        times.append(time.perf_counter() - began)
    return f"{np.median(times) * 1000:.1f} ms"


def process_fully(audio, prompt, tagger):
    """From decoded sound to all that a worker stores: the denoised note, and each clip's MFCCs."""
    note = process_note(audio, prompt, tagger)
    return note.denoised(), [clip.mfcc() for clip in note.clips]


def time_tagger(tagger, clips, note_files, whole_job):
    """One column of the table. `whole_job` names the row that the peers have too."""
    notes = [decode(data) for data in note_files]
    long_notes = [Audio(np.tile(audio.samples, 10)) for audio in notes[:5]]
    return {
        "A clip of 1 s, after decoding": median_ms(tagger.predict, clips),
        whole_job: median_ms(lambda data: process_fully(decode(data), DIGITS, tagger), note_files),
        "That note, after decoding": median_ms(lambda audio: process_fully(audio, DIGITS, tagger), notes),
        "One ten times as long": median_ms(lambda audio: process_fully(audio, DIGITS * 10, tagger), long_notes),
    }


def run(corpora):
    clips = [audio for _, audio in loaded(corpora.digits("test")[:200])]
    paths = sorted((corpora.root / "voice-notes").glob("calm-*.opus"))[:30]
    note_files = [path.read_bytes() for path in paths]
    mean_seconds = np.mean([decode(data).seconds for data in note_files])
    whole_job = f"A note of {mean_seconds:.0f} s, from bytes to denoised clips with MFCCs"
    columns = {name: time_tagger(Tagger(load_starter(name)), clips, note_files, whole_job) for name in TAGGER_NAMES}
    plain = median_ms(peers.plain_script, note_files) if shutil.which("ffmpeg") else "needs ffmpeg"
    columns["pydub + noisereduce + librosa"] = {whole_job: plain}
    columns["The same, tuned"] = {whole_job: median_ms(peers.tuned_script, note_files)}
    print_table(columns)
