"""Median times, after a warm-up. Run on a quiet machine."""

import multiprocessing
import os
import shutil
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.support import peers
from benchmarks.support.common import loaded, print_table
from recognizer.audio import Audio
from recognizer.audio.decoding import decode
from recognizer.audio.wav import to_wav
from recognizer.dsp.fingerprints import Query
from recognizer.dsp.known_recordings import known_to_starters
from recognizer.models.bundle import DIGITS, load_starter
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.models.tagger import Tagger
from recognizer.segmentation.notes import process_note, process_word

# The scripts make large arrays, so their times depend on whether the C library hands freed memory back to the system.
ALLOCATORS = {
    "as it starts": {},
    "keeping freed memory": {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)},
}


def median_seconds(action, inputs):
    action(inputs[0])
    times = []
    for item in inputs:
        began = time.perf_counter()
        action(item)
        times.append(time.perf_counter() - began)
    return np.median(times)


def median_ms(action, inputs):
    """The median time that `action` takes on one of `inputs`, as a cell of the table."""
    return f"{median_seconds(action, inputs) * 1000:.1f} ms"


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


def time_whole_job(script, note_files):
    """The median seconds for a note, by that script or else by `lstm`."""
    tagger = None if script else Tagger(load_starter())
    with threadpool_limits(1):
        return median_seconds(script or (lambda data: process_fully(decode(data), DIGITS, tagger)), note_files)


def against_the_tuned_script(note_files, environment):
    """One column of the table. Each runs in a new process, so that neither inherits the other's heap."""
    spawning = multiprocessing.get_context("spawn")
    with mock.patch.dict(os.environ, environment), ProcessPoolExecutor(1, spawning, max_tasks_per_child=1) as pool:
        ours = pool.submit(time_whole_job, None, note_files).result()
        theirs = pool.submit(time_whole_job, peers.tuned_script, note_files).result()
    return {
        "`lstm`": f"{ours * 1000:.1f} ms",
        "Tuned script": f"{theirs * 1000:.1f} ms",
        "The second against the first": f"{theirs / ours:.2f} times",
    }


def time_stages(files, process):
    """The median processor time of each thing that a worker asks of the library for one of these files."""
    times = defaultdict(list)

    def timed(stage, action, *arguments):
        began = time.process_time()
        result = action(*arguments)
        times[stage].append(time.process_time() - began)
        return result

    for data in files:
        audio = timed("Decoding", decode, data)
        note = timed("Recognising, cutting and measuring", process, audio)
        timed("A denoised WAV", lambda note: to_wav(note.denoised()), note)
        timed("MFCCs", lambda note: [clip.mfcc() for clip in note.clips], note)
        timed("The fingerprint, and a search of the starters' recordings", identify, audio)
    times["All"] = np.sum(list(times.values()), axis=0)
    return {stage: f"{np.median(seconds) * 1000:.1f} ms" for stage, seconds in times.items()}


def identify(audio):
    query = Query(audio)
    return audio.digest(), query.fingerprint(), known_to_starters().find(query)


def run(corpora):
    clips = [audio for _, audio in loaded(corpora.digits("test")[:200])]
    paths = sorted((corpora.root / "voice-notes").glob("calm-*.opus"))[:30]
    note_files = [path.read_bytes() for path in paths]
    mean_seconds = np.mean([decode(data).seconds for data in note_files])
    whole_job = f"A note of {mean_seconds:.0f} s, from bytes to denoised clips with MFCCs"
    columns = {name: time_tagger(Tagger(load_starter(name)), clips, note_files, whole_job) for name in TAGGER_NAMES}
    plain = median_ms(peers.plain_script, note_files) if shutil.which("ffmpeg") else "needs ffmpeg"
    columns["pydub + noisereduce + librosa"] = {whole_job: plain}
    print_table(columns)
    print_table({f"`malloc` {how}": against_the_tuned_script(note_files, given) for how, given in ALLOCATORS.items()})
    lstm = Tagger(load_starter())
    clip_files = [path.read_bytes() for path in sorted(corpora.root.glob("arabic-digits/*/*.flac"))[::12]]
    print_table(
        {
            "That note, in Opus": time_stages(note_files, lambda audio: process_note(audio, DIGITS, lstm)),
            "A clip, in FLAC": time_stages(clip_files, lambda audio: process_word(audio, DIGITS[0], lstm)),
        }
    )
