"""The library, in a process that lacks what only the platform and the published systems install."""

import re
import subprocess
import sys
from dataclasses import replace

import pytest

import recognizer
from recognizer.catalogue import PUBLISHED_NAMES
from recognizer.models.bundle import load_starter
from tests import sounds

ABSENT = ["scipy", "librosa", "pydub", "sklearn", "hmmlearn", "pywt", "tqdm", "django", "keras", "tensorflow"]


def run_alone(program, *arguments):
    # A None in `sys.modules` makes the import of that name fail.
    preamble = f"import sys\nsys.modules.update(dict.fromkeys({ABSENT}))\nimport recognizer\nif True:"
    return subprocess.check_output([sys.executable, "-c", preamble + program, *arguments], text=True)


def assert_same_answers(printed, expected):
    """The last digits of a probability depend on how many threads added it up."""
    decimal = re.compile(r"\d+\.\d+(?:e-\d+)?")
    assert decimal.sub("", printed) == decimal.sub("", expected)
    numbers, expected_numbers = ([*map(float, decimal.findall(text))] for text in (printed, expected))
    assert numbers == pytest.approx(expected_numbers, abs=1e-4)


@pytest.mark.parametrize("name", ["lstm", pytest.param("whisper-lstm", marks=pytest.mark.full)])
def test_it_predicts_and_splits_as_the_full_install_does(name, tmp_path):
    note = tmp_path / "note.wav"
    note.write_bytes(sounds.wav())
    # Here first, since fetching Whisper's weights takes the hub client's own tqdm.
    model = recognizer.load(name)
    segmentation = model.split(note, "1 2 3")
    assert segmentation.cuts
    program = """
        model = recognizer.load(sys.argv[1])
        print(model.predict(sys.argv[2]))
        print(model.split(sys.argv[2], "1 2 3"))
    """
    assert_same_answers(run_alone(program, name, note), f"{model.predict(note)}\n{segmentation}\n")


def test_a_published_system_asks_for_its_extra(tmp_path):
    bundles = [tmp_path / name for name in PUBLISHED_NAMES]
    for path in bundles:
        path.write_bytes(replace(load_starter(), name=path.name, weights=[], onnx=b"").to_bytes())
    program = """
        for path in sys.argv[1:]:
            try:
                recognizer.load(path)
            except recognizer.ModelUnavailable as error:
                print(error)
    """
    messages = run_alone(program, *bundles).splitlines()
    assert len(messages) == len(PUBLISHED_NAMES)
    assert all("Install the extra `systems`" in message for message in messages)


def test_a_prediction_loads_only_its_own_parts_and_every_public_name_is_there():
    program = """
        recognizer.load().predict([0.0] * 8000, rate=8000)
        print(sorted({"recognizer.catalogue", "recognizer.segmentation", "numpy.ma", "onnx"} & sys.modules.keys()))
        print(all(getattr(recognizer, name).__name__ == name for name in recognizer.__all__))
    """
    assert run_alone(program).split() == ["[]", "True"]
