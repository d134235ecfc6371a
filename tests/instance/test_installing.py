"""Arqam installed outside the checkout, into an environment of its own."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests import needs
from tests.instance import loop
from tests.running import Browserless, Instance

pytestmark = pytest.mark.full

ROOT = Path(__file__).parents[2]


def uv(*arguments):
    program = needs.program("uv", path=f"{ROOT / '.tools/bin'}{os.pathsep}{os.environ['PATH']}")
    subprocess.run([program, "--quiet", *arguments], cwd=ROOT, check=True)


def installed(folder, requirement, **environment):
    uv("venv", folder / "venv")
    # A test imports a small part of what is installed, and Python compiles that by itself.
    uv("pip", "install", "--no-compile-bytecode", "--python", folder / "venv/bin/python", requirement)
    return Instance(folder, program=[folder / "venv/bin/arqam"], **environment)


def assert_complete(instance):
    visitor = Browserless(instance.address)
    visitor.cookies.clear()
    assert "تبرّع بصوتك" in visitor.get("/").text
    for path in ("/static/js/visit/page.js", "/static/vendor/wavesurfer/wavesurfer.esm.js", "/api/v1/docs/"):
        assert visitor.get(path).status_code == 200
    assert instance.json("status")["live_model"] == "lstm-starter"


def test_the_wheel_runs_the_whole_loop(tmp_path):
    uv("build", "--wheel", "--out-dir", tmp_path)
    with installed(tmp_path, next(tmp_path.glob("*.whl")), **loop.STEPS) as instance:
        assert_complete(instance)
        loop.drive(instance)


def test_a_git_url_installs_everything(tmp_path):
    with installed(tmp_path, f"arqam @ git+{ROOT.as_uri()}") as instance:
        assert_complete(instance)


USE_THE_LIBRARY = """
import importlib.util, sys, recognizer
assert not any(map(importlib.util.find_spec, ["django", "tensorflow", "arqam"]))
for name in sys.argv[2:]:
    model = recognizer.load(name)
    print("".join(word.label for word in model.predict(sys.argv[1]).words), model.split(sys.argv[1]).missing)
"""


def use_the_library(folder, corpora, *starters):
    note = corpora.root / "as-sent/counting/plain.MP3"
    return Instance(folder, program=[folder / "venv/bin/python"]).output("-c", USE_THE_LIBRARY, note, *starters)


def test_the_library_installs_alone_in_under_400_megabytes(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "--quiet", ROOT / "recognizer"], check=True)
    assert sum(path.lstat().st_size for path in (tmp_path / "venv").rglob("*")) < 400e6
    hear_silence = "import recognizer; print(recognizer.load().predict([0.0] * 16000, rate=16000).label)"
    assert Instance(tmp_path, program=[tmp_path / "venv/bin/python"]).output("-c", hear_silence) == "None\n"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_library_installs_from_a_wheel_or_a_git_url(tmp_path, corpora, source):
    if source == "wheel":
        uv("build", "recognizer", "--out-dir", tmp_path)
        installed(tmp_path, next(tmp_path.glob("*.whl")))
    else:
        installed(tmp_path, f"arqam-recognizer @ git+{ROOT.as_uri()}#subdirectory=recognizer")
    assert use_the_library(tmp_path, corpora, "lstm", "whisper-lstm") == "0123456789 []\n" * 2


def test_the_library_asks_for_nothing_that_the_platform_does_not():
    whole, library = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"] for folder in (ROOT, ROOT / "recognizer")
    )
    assert {*library["dependencies"], *library["optional-dependencies"]["systems"]} < set(whole["dependencies"])
    assert (library["version"], library["requires-python"]) == (whole["version"], whole["requires-python"])
