"""Synthetic digits and made-up words that ship with the starters.

Retraining on digits alone would teach a model that every word is a digit. Rehearsing these keeps its rejection.
"""

import io
import zipfile
from collections.abc import Sequence
from functools import partial
from importlib import resources

import numpy as np

from recognizer.audio.decoding import decode
from recognizer.training.augmentation.surroundings import to_opus
from recognizer.training.examples import Example

SPEAKER = "rehearsal"
FILE_NAME = "rehearsal.zip"

_NON_WORDS, _DIGITS = 600, 200
_NO_LABEL = "other"


def load_rehearsal() -> list[Example]:
    archive = zipfile.ZipFile(io.BytesIO((resources.files("recognizer") / "starters" / FILE_NAME).read_bytes()))
    labelled = [(name.partition("/")[0], archive.read(name)) for name in archive.namelist()]
    return [Example(None if label == _NO_LABEL else label, SPEAKER, partial(decode, data)) for label, data in labelled]


def pack_rehearsal(synthetic: Sequence[Example]) -> bytes:
    """The digits are there so that a synthetic voice does not itself come to mean "not a digit"."""
    shuffled = [synthetic[index] for index in np.random.default_rng(0).permutation(len(synthetic))]
    chosen = [one for one in shuffled if not one.label][:_NON_WORDS] + [one for one in shuffled if one.label][:_DIGITS]
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for number, example in enumerate(chosen):
            name = zipfile.ZipInfo(f"{example.label or _NO_LABEL}/{number}.opus")
            archive.writestr(name, to_opus(example.load().samples, bit_rate=14_000, effort=10))
    return packed.getvalue()
