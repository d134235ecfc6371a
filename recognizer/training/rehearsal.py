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
from recognizer.training.augmentation.codecs import to_opus
from recognizer.training.examples import Example

SPEAKER = "rehearsal"
FILE_NAME = "rehearsal.zip"

_NON_WORDS = 600
_DIGITS = 200
_NO_LABEL = "other"
_BIT_RATE = 14_000
_OPUS_EFFORT = 10


def load_rehearsal() -> list[Example]:
    """The shipped clips, as examples by one speaker."""
    packed = (resources.files("recognizer") / "starters" / FILE_NAME).read_bytes()
    archive = zipfile.ZipFile(io.BytesIO(packed))
    examples = []
    for name in archive.namelist():
        folder = name.partition("/")[0]
        label = None if folder == _NO_LABEL else folder
        examples.append(Example(label, SPEAKER, partial(decode, archive.read(name))))
    return examples


def pack_rehearsal(synthetic: Sequence[Example]) -> bytes:
    """A zip of some of the clips, as Opus files in a folder for each label.

    The digits are there so that a synthetic voice does not itself come to mean "not a digit".
    """
    shuffled = [synthetic[index] for index in np.random.default_rng(0).permutation(len(synthetic))]
    non_words = [example for example in shuffled if not example.label]
    digits = [example for example in shuffled if example.label]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for number, example in enumerate(non_words[:_NON_WORDS] + digits[:_DIGITS]):
            entry = zipfile.ZipInfo(f"{example.label or _NO_LABEL}/{number}.opus")
            archive.writestr(entry, to_opus(example.load().samples, bit_rate=_BIT_RATE, effort=_OPUS_EFFORT))
    return packed.getvalue()
