"""From a fresh process to its first answer, beside one that only imports the libraries; and `predict` on many files."""

import subprocess
import sys
import time

from benchmarks.support.common import print_table
from benchmarks.support.scratch import scratch_instance
from recognizer.audio.wav import to_wav
from recognizer.training.starters.corpora import read

LIBRARY_ROUNDS = 21
COMMAND_ROUNDS = 5
LIBRARIES = "import av, numpy, onnxruntime, soxr"
# What no command that reads the database can do without.
DJANGO = f"{LIBRARIES}, django.core.management, django.db.models"
FIRST_ANSWER = "import sys, recognizer; recognizer.load().predict(sys.argv[1])"
MANY_FILES = 600


def quickest_seconds(instance, commands, rounds):
    """By name. The commands take turns, after a round that makes the data folder and Python's compiled files."""
    times = {name: [] for name in commands}
    # Importing ONNX Runtime reports to its makers otherwise, which the library never lets it do.
    environment = instance.environment | {"ORT_DISABLE_TELEMETRY": "1"}
    for _ in range(1 + rounds):
        for name, arguments in commands.items():
            began = time.perf_counter()
            subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, check=True)
            times[name].append(time.perf_counter() - began)
    return {name: min(seconds[1:]) for name, seconds in times.items()}


def print_against_the_first(seconds):
    floor = next(iter(seconds.values()))
    times = {name: f"{1000 * each:,.0f} ms" for name, each in seconds.items()}
    print_table({"Time": times, "Against the first": {name: f"{each / floor:.2f}" for name, each in seconds.items()}})


def run(corpora):
    clips = sorted(corpora.root.glob("arabic-digits/*/*.flac"))[:MANY_FILES]
    note = min(corpora.root.glob("voice-notes/calm-*"))
    commands = {
        "Importing those and Django": ["-c", DJANGO],
        "`arqam --help`": ["-m", "arqam", "--help"],
        "`arqam status`": ["-m", "arqam", "status"],
        "`arqam predict`, one clip": ["-m", "arqam", "predict", clips[0]],
        "`arqam split`, one note": ["-m", "arqam", "split", note],
        f"`arqam predict`, {len(clips)} clips": ["-m", "arqam", "predict", *clips],
    }
    with scratch_instance() as instance:
        wav = instance.folder / "clip.wav"
        wav.write_bytes(to_wav(read(clips[0])))
        library = {
            "Importing NumPy, PyAV, soxr and ONNX Runtime": ["-c", LIBRARIES],
            "`import recognizer`, `load` and `predict`: a plain WAV file": ["-c", FIRST_ANSWER, wav],
            "The same for a FLAC file, which needs PyAV": ["-c", FIRST_ANSWER, clips[0]],
        }
        print_against_the_first(quickest_seconds(instance, library, LIBRARY_ROUNDS))
        print_against_the_first(quickest_seconds(instance, commands, COMMAND_ROUNDS))
