"""Real recordings, spoiled at random, give a result or an error that names its cause."""

import json
import os
from dataclasses import asdict

import numpy as np
import pytest

from recognizer.audio.decoding import decode
from recognizer.errors import UnusableAudio
from recognizer.segmentation.notes import process_note

ROUNDS = int(os.environ.get("DAMAGE_ROUNDS", 8))


def spoil(data, rng):
    spoiled, at = np.frombuffer(data, np.uint8).copy(), int(rng.integers(len(data)))
    match rng.integers(6):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + data[at + rng.integers(1, 4000) :]
        case 2:
            return data[:at] + data
        case 3:
            spoiled[rng.integers(120, size=3)] = rng.choice([0, 1, 127, 255], 3)
        case 4:
            spoiled[rng.integers(len(data), size=30)] = rng.integers(256, size=30)
        case 5:
            spoiled[at : at + 3000] = rng.choice([0, 255])
    return spoiled.tobytes()


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_damaged_recordings(corpora, starter):
    rng, endings = np.random.default_rng(0), set()
    for path in sorted((corpora.root / "as-sent/counting").iterdir()) * ROUNDS:
        try:
            audio = decode(spoil(path.read_bytes(), rng), max_seconds=30)
            json.dumps(asdict(starter.predict(audio)), allow_nan=False)
            note = process_note(audio, list("0123456789"), starter)
        except UnusableAudio as error:
            endings.add(error.code)
            assert str(error).startswith(("The ", "No "))
        else:
            endings.add("clips")
            json.dumps([asdict(clip.quality) for clip in note.clips], allow_nan=False)
            assert all(0 <= clip.cut.span.start < clip.cut.span.end <= audio.seconds + 0.01 for clip in note.clips)
            assert np.isfinite(note.denoised().samples).all() and all(np.isfinite(c.mfcc()).all() for c in note.clips)
    assert {"clips", "damaged"} <= endings
