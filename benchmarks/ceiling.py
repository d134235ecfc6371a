"""How many takes a second PostgreSQL can store and file for one campaign, however many workers there are.

Two cores cannot cut notes for many workers, so the notes are cut beforehand, and only the database's work is timed.
"""

import json
import pickle
import subprocess
import sys

from benchmarks.load import notes
from benchmarks.support.common import print_table
from benchmarks.support.scratch import scratch_instance
from tests.instance.conftest import postgres_server

NOTES = 360


def run(corpora):
    sent = notes(corpora, NOTES)
    with postgres_server() as postgres, scratch_instance(DATABASE_URL=postgres.create("ceiling")) as instance:
        instance.output("status")
        file = instance.folder / "notes.pickle"
        file.write_bytes(pickle.dumps(sent))
        command = [sys.executable, "-m", "benchmarks.support.filing_workers", file, f"{postgres.folder}/data"]
        settings = {"DJANGO_SETTINGS_MODULE": "arqam.settings", "OPENBLAS_NUM_THREADS": "1"}
        print_table(json.loads(subprocess.check_output(command, env=instance.environment | settings)))
