"""OpenAI's own package, against a real instance."""

import json
import subprocess
from pathlib import Path

import pytest

from tests import needs
from tests.running import Instance

pytestmark = pytest.mark.full

COUNTING = "0 1 2 3 4 5 6 7 8 9"


def test_it_works_once_its_base_url_is_changed(tmp_path, corpora):
    python = needs.program("python", path=Path(__file__).parents[2] / "build/readers/bin")
    note = corpora.root / "voice-notes/calm-s02-01.opus"
    said = json.loads(note.with_name("truth.json").read_text())[note.name]["words"]
    with Instance(tmp_path).migrated() as site:
        key = site.output("create_api_key", "openai").strip()
        command = [python, Path(__file__).with_name("transcribe.py"), f"{site.address}/api/v1", key, note]
        answers = json.loads(subprocess.check_output(command, env=site.environment | {"NO_PROXY": "127.0.0.1"}))

    assert (answers["json"], answers["text"].strip(), answers["segments"]) == (COUNTING, COUNTING, [COUNTING])
    assert (answers["allowed"], answers["refused"]) == (COUNTING, "")
    assert answers["models"][:2] == ["whisper-1", "lstm-starter"]
    for (label, start, end), word in zip(answers["words"], said, strict=True):
        assert label == word["label"] and start < word["end"] and word["start"] < end <= answers["duration"]
    assert answers["errors"] == [
        ["AuthenticationError", "authentication_failed", None],
        ["NotFoundError", "unknown_model", None],
        ["BadRequestError", "not_audio", None],
        ["BadRequestError", "invalid", "response_format"],
    ]
