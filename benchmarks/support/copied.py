"""Instances of many clips, made by importing some real recordings and copying those with all their rows and files."""

import csv
import shutil
from contextlib import contextmanager
from pathlib import Path

from benchmarks.support.scratch import scratch_instance, shell, with_peak_memory

KINDS = ("notes", "words")
REAL_NOTES = 12
REAL_WORDS = 120
COPY = f"""
import sys
sys.path.append({str(Path(__file__).parents[2])!r})
from benchmarks.support.copying import copy_takes
"""
TIMED = """
import time
from pathlib import Path
from threadpoolctl import threadpool_limits
threadpool_limits(1)
{setup}
began = time.perf_counter()
{work}
print(time.perf_counter() - began)
"""


@contextmanager
def instance_of(corpora, kind):
    """An instance with a few Opus notes of ten digits, or with one-second FLAC files of one digit."""
    with scratch_instance() as instance:
        instance.migrated()
        folder = instance.folder / "real"
        folder.mkdir()
        if kind == "notes":
            for number, note in enumerate(sorted((corpora.root / "voice-notes").glob("calm-*"))[:REAL_NOTES]):
                shutil.copy(note, folder / f"{number}.opus")
            rows = [(f"{number}.opus", "0 1 2 3 4 5 6 7 8 9", f"n{number}") for number in range(REAL_NOTES)]
        else:
            with (corpora.root / "arabic-digits/metadata.csv").open() as table:
                listed = list(csv.DictReader(table))
            rows = []
            for number, row in enumerate(listed[:: len(listed) // REAL_WORDS]):
                shutil.copy(corpora.root / "arabic-digits" / row["file_name"], folder / f"{number}.flac")
                rows.append((f"{number}.flac", row["label"], row["speaker"]))
        with (folder / "metadata.csv").open("w") as table:
            csv.writer(table).writerows([("file_name", "label", "speaker"), *rows])
        instance.output("import_corpus", folder, "--approve", "--licence", "CC0")
        yield instance


def grow(instance, clips):
    """Copy its takes until it has about so many approved clips. Returns how many."""
    return int(shell(instance, f"{COPY}print(copy_takes({clips}))"))


def rate(instance, clips, setup, work):
    """The clips a second of a program inside the instance, and the peak memory of its largest process."""
    output, megabytes = with_peak_memory(instance, "shell", "-v", "0", "-c", TIMED.format(setup=setup, work=work))
    seconds = float(output.splitlines()[-1])
    return f"{clips / seconds:,.0f} a second, {megabytes} MB"
