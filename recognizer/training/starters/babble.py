"""Makes the babble in which models are scored: `python -m recognizer.training.starters.babble`, with `espeak-ng`.

Nothing else uses that synthesiser, so no model has trained on these voices. They say made-up Arabic words.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from recognizer.audio import RATE, Floats
from recognizer.starter_files import STARTERS_FOLDER
from recognizer.training.augmentation.codecs import to_opus
from recognizer.training.starters.corpora import read

_SECONDS = 30
_BIT_RATE = 24_000
_VOICES = ("m1", "m2", "m3", "m7", "f1", "f2", "f3", "f4")
_WORDS_A_MINUTE = (140, 190)
_SENTENCES = 25
_WORDS_IN_A_SENTENCE = (4, 10)
# Every syllable has a long vowel, so that no word is the name of a digit.
_SYLLABLES_IN_A_WORD = (2, 4)
_CONSONANTS = list("بتجحخدرزسشصطعفقكلمنه")
_VOWELS = ["َا", "ِي", "ُو"]


def _word(rng: np.random.Generator) -> str:
    return "".join(rng.choice(_CONSONANTS) + rng.choice(_VOWELS) for _ in range(rng.integers(*_SYLLABLES_IN_A_WORD)))


def _sentence(rng: np.random.Generator) -> str:
    return " ".join(_word(rng) for _ in range(rng.integers(*_WORDS_IN_A_SENTENCE)))


def _talker(rng: np.random.Generator, voice: str) -> Floats:
    """One voice talking throughout, at an RMS of 1."""
    text = ", ".join(_sentence(rng) for _ in range(_SENTENCES))
    pace = str(rng.integers(*_WORDS_A_MINUTE))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "talk.wav"
        subprocess.run(["espeak-ng", "-v", f"ar+{voice}", "-s", pace, "-w", file, text], check=True)
        samples = read(file).samples
    # From a random place, or all would start at once.
    talk = np.resize(np.roll(samples, rng.integers(len(samples))), _SECONDS * RATE)
    return talk / talk.std()


def main() -> None:
    rng = np.random.default_rng(0)
    babble = np.sum([_talker(rng, voice) for voice in _VOICES], axis=0)
    (STARTERS_FOLDER / "babble.opus").write_bytes(to_opus(babble, bit_rate=_BIT_RATE))


if __name__ == "__main__":
    main()
