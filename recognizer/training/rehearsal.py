"""Synthetic digits, made-up words and sentences that ship with the starters.

Retraining on a vocabulary alone would teach a model that all speech is in it. Rehearsing these keeps its rejection.
"""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from recognizer.audio.decoding import decode
from recognizer.starter_files import STARTERS_FOLDER
from recognizer.training.augmentation.codecs import to_opus
from recognizer.training.examples import Example, Sentence, SpokenWord

SPEAKER = "rehearsal"
FILE_NAME = "rehearsal.zip"

_NON_WORDS = 700
_DIGITS = 200
_SENTENCES = 200
_BIT_RATE = 14_000
_INDEX = "words.json"

T = TypeVar("T")


@dataclass(frozen=True)
class Rehearsal:
    """Lone words and sentences. The digits are there so that a synthetic voice does not come to mean "not a digit"."""

    words: Sequence[Example]
    sentences: Sequence[Sentence]

    def without_digits(self) -> "Rehearsal":
        """What any vocabulary can rehearse as other speech."""
        sentences = [sentence for sentence in self.sentences if not any(word.label for word in sentence.words)]
        return Rehearsal([word for word in self.words if not word.label], sentences)

    def to_bytes(self) -> bytes:
        """A zip of a sample of these, as Opus files with an index of what each says."""
        words = _sample([word for word in self.words if not word.label], _NON_WORDS)
        words += _sample([word for word in self.words if word.label], _DIGITS)
        sentences = _sample(self.sentences, _SENTENCES)
        index = {"words": [word.label for word in words], "sentences": [sentence.words for sentence in sentences]}
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_INDEX), json.dumps(index), zipfile.ZIP_DEFLATED)
            _write_folder(archive, "words", words)
            _write_folder(archive, "sentences", sentences)
        return packed.getvalue()


def load_rehearsal() -> Rehearsal:
    """The shipped recordings. The lone words count as one speaker's."""
    packed = (STARTERS_FOLDER / FILE_NAME).read_bytes()
    archive = zipfile.ZipFile(io.BytesIO(packed))
    index = json.loads(archive.read(_INDEX))
    words = [
        Example(label, SPEAKER, partial(decode, archive.read(f"words/{number}.opus")))
        for number, label in enumerate(index["words"])
    ]
    sentences = [
        Sentence(partial(decode, archive.read(f"sentences/{number}.opus")), tuple(map(SpokenWord._make, said)))
        for number, said in enumerate(index["sentences"])
    ]
    return Rehearsal(words, sentences)


def _write_folder(archive: zipfile.ZipFile, folder: str, recordings: Sequence[Example | Sentence]) -> None:
    for number, recording in enumerate(recordings):
        opus = to_opus(recording.load().samples, bit_rate=_BIT_RATE)
        archive.writestr(zipfile.ZipInfo(f"{folder}/{number}.opus"), opus)


def _sample(items: Sequence[T], count: int) -> list[T]:
    return [items[index] for index in np.random.default_rng(0).permutation(len(items))[:count]]
