"""`arqam listen`, at the end of a real pipe."""

import json
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from recognizer.training.starters.corpora import read
from tests import needs
from tests.running import Instance

TEXT = "0 1 2 3 4 5 6 7 8 9"


@pytest.fixture(scope="module")
def instance(tmp_path_factory):
    return Instance(tmp_path_factory.mktemp("listening")).migrated()


@pytest.fixture(scope="module")
def note(corpora):
    return corpora.root / "voice-notes/calm-s07-01.opus"


def test_it_prints_each_line_while_the_pipe_is_open_and_stops_when_nobody_reads(instance, note):
    sound = read(note).pcm16()
    command = [*instance.program, "listen", "--rate", "16000", "--length", "10"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with ThreadPoolExecutor(1) as reader, subprocess.Popen(command, env=instance.environment, **pipes) as process:
        process.stdin.write(sound + bytes(6 * 16000))
        process.stdin.flush()
        lines = reader.submit(lambda: [process.stdout.readline().decode() for _ in range(11)]).result(timeout=240)
        process.stdout.close()
        errors = process.communicate(sound)[1]
    assert [line.split()[2] for line in lines[:-1]] == TEXT.split()
    assert lines[-1].startswith(f"Finished: {TEXT} (")
    assert (process.returncode, errors) == (0, b"")


def test_ctrl_c_still_gives_what_was_said_last(instance, note):
    command = [*instance.program, "listen", "--rate", "16000", "--pause", "10", "--alternatives", "2"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with ThreadPoolExecutor(1) as reader, subprocess.Popen(command, env=instance.environment, **pipes) as process:
        process.stdin.write(read(note).pcm16() + bytes(16000))
        process.stdin.flush()
        reader.submit(lambda: [process.stdout.readline() for _ in range(10)]).result(timeout=240)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=240) == 128 + signal.SIGINT
        last = process.stdout.read().decode()
    assert last.startswith(f"Finished: {TEXT} (")
    assert f"; readings: {TEXT} (" in last


@pytest.mark.full
def test_the_docs_example_and_what_it_refuses(instance, note):
    needs.program("ffmpeg")
    (instance.folder / "note.opus").symlink_to(note)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def shell(line):
        options = {"env": instance.environment | {"PATH": path}, "cwd": instance.folder, "stdin": subprocess.DEVNULL}
        return subprocess.run(["bash", "-c", line], capture_output=True, text=True, **options)

    (example,) = re.findall(r"```sh\n(.*?)```", (Path(__file__).parents[2] / "docs/live.md").read_text(), re.S)
    *words, last = map(json.loads, shell(example).stdout.splitlines())
    assert [(word["event"], word["label"]) for word in words] == [("word", digit) for digit in TEXT.split()]
    assert (last["event"], last["text"], last["model"]) == ("utterance", TEXT, "lstm-starter")
    quiet = shell("head -c 16000 /dev/zero | arqam listen --rate 8000")
    assert (quiet.returncode, quiet.stdout) == (0, "") and "No word was heard in 1.0 s" in quiet.stderr
    for source, cause in (("note.opus", "a file's header"), ("/dev/null", "held no sound"), ("&-", "Pipe bare")):
        result = shell(f"arqam listen --rate 8000 <{source}")
        assert (result.returncode, result.stdout) == (1, "") and cause in result.stderr
