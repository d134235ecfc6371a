"""The docs' example of scoring a model from outside Arqam, on a few clips."""

import re
import shutil
from pathlib import Path

import pytest

from tests import needs
from tests.running import Instance

pytestmark = pytest.mark.full

ROOT = Path(__file__).parents[2]
SPEAKERS = 3
DIGITS = "1356"


def test_whisper_tiny_is_scored_beside_lstm(tmp_path, corpora):
    readers = Path(needs.program("python", path=ROOT / "build/readers/bin")).parents[1]
    page = (ROOT / "docs/whisper.md").read_text()
    (tmp_path / "whisper_tiny.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    digits = corpora.root / "arabic-digits"
    (folder := tmp_path / "my-clips").mkdir()
    rows = ["file_name,label,speaker"]
    for speaker in sorted({example.speaker for example in corpora.digits("test")})[:SPEAKERS]:
        for digit in DIGITS:
            shutil.copy(digits / speaker / f"{digit}_01.flac", folder / f"{speaker}-{digit}.flac")
            rows.append(f"{speaker}-{digit}.flac,{digit},{speaker}")
    (folder / "metadata.csv").write_text("\n".join(rows))
    # In place of the page's `pip install`: PyTorch is found among the readers, after Arqam's own libraries.
    [libraries] = readers.glob("lib/*/site-packages")
    (tmp_path / "sitecustomize.py").write_text(f"import sys\nsys.path.append({str(libraries)!r})")
    instance = Instance(tmp_path, PYTHONPATH=str(tmp_path), OMP_NUM_THREADS="1").migrated()
    commands = re.findall(r"^arqam (evaluate .*)$", page, re.M)
    whisper, lstm = (instance.json(*command.split()) for command in commands)
    assert (whisper["model"], lstm["model"]) == ("whisper-tiny", "lstm-starter")
    assert whisper["test_set"] == lstm["test_set"]
    assert (whisper["clips"], whisper["speakers"]) == (lstm["clips"], lstm["speakers"]) == (12, SPEAKERS)
    assert 0 < whisper["accuracy"] < lstm["accuracy"]
