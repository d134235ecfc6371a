"""Throwaway instances, driven through the `arqam` program with no corpora in sight."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.running import Instance, eventually

# A small process goes between, since a child inherits its parent's peak.
PEAK_OF = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""


@contextmanager
def scratch_instance(**environment):
    with tempfile.TemporaryDirectory() as folder:
        yield Instance(Path(folder), ARQAM_LEASE_SECONDS="30", **environment)


def with_peak_memory(instance, *arguments):
    """What a command prints, and the peak memory of its largest process in MB."""
    command = [sys.executable, "-S", "-c", PEAK_OF, *instance.program, *map(str, arguments)]
    printed = subprocess.check_output(command, env=instance.environment, cwd=instance.folder, text=True)
    output, _newline, megabytes = printed.rstrip().rpartition("\n")
    return output, int(megabytes)


def measured(instance, *arguments):
    """The command's JSON, its seconds, and its peak memory in MB."""
    began = time.perf_counter()
    output, megabytes = with_peak_memory(instance, *arguments, "--json")
    return json.loads(output), round(time.perf_counter() - began), megabytes


def runs_of(instance, *arguments):
    """What `arqam experiment` says of each of its runs."""
    *lines, _summary = instance.output("experiment", *arguments, "--json").splitlines()
    return [json.loads(line) for line in lines]


def shell(instance, program):
    """What a Python program prints when run inside the instance."""
    return instance.output("shell", "--verbosity", "0", "--command", program)


def send_a_note(instance, corpora):
    """Upload one calm voice note to a running instance, and wait until it is processed."""
    note = min((corpora.root / "voice-notes").glob("calm-*"))
    eventually(instance.send_take("arabic-digits", note.read_bytes()))


def format_score(score):
    return f"{score['accuracy']:.1%} of {score['clips']} clips, {score['speakers']} speakers"
