"""A snapshot of 100,000 clips: its time, what it stores, and how long it keeps another writer waiting."""

import json
from pathlib import Path

from benchmarks.support import copied
from benchmarks.support.common import print_table
from benchmarks.support.scratch import shell

PROGRAM = f"""
import json, sys
sys.path.append({str(Path(__file__).parents[1])!r})
from benchmarks.support.freezing import measure
print(json.dumps(measure()))
"""


def run(corpora):
    with copied.instance_of(corpora, "notes") as instance:
        print_table(json.loads(shell(instance, PROGRAM)))
