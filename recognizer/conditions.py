"""The conditions in which a model is scored: clean, white noise, babble, a telephone line and a low-rate codec.

They need no corpus and no Keras, but SciPy and soundfile, which the platform has.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import numpy as np

from recognizer.audio import Audio, Floats
from recognizer.audio.decoding import decode
from recognizer.errors import BadSetting
from recognizer.starter_files import STARTERS_FOLDER
from recognizer.training.augmentation.signals import amplitude

BABBLE_FILE = "babble.opus"

_WHITE_LEVELS_DB = (30, 25, 20, 10, 0)
_BABBLE_LEVELS_DB = (10, 0)
# The lowest that Opus offers, and below any that the starters trained on.
_CODEC_BIT_RATE = 6000
# A codec gives nothing back for much less than a frame.
_SHORTEST_SAMPLES = 320


class Kind(StrEnum):
    """What is done to the sound."""

    CLEAN = "clean"
    WHITE = "white"
    # Eight synthetic voices at once. No model of ours has trained on them.
    BABBLE = "babble"
    # 300 to 3,400 Hz, through G.711 µ-law at 8 kHz.
    TELEPHONE = "telephone"
    # Opus at 6 kb/s.
    CODEC = "codec"


@dataclass(frozen=True)
class Condition:
    """One way to degrade a clip. The two noises have a signal-to-noise ratio, which is taken over the whole clip."""

    kind: Kind
    snr_db: int | None = None

    @property
    def name(self) -> str:
        """A stable name to store and to type, such as `clean`, `white-10` or `telephone`."""
        return self.kind.value if self.snr_db is None else f"{self.kind.value}-{self.snr_db}"

    def apply(self, audio: Audio, *, seed: int) -> Audio:
        """The clip in this condition, with the same length. Noise may take it past full scale.

        `seed` is not negative. Give each clip its own, such as its id: every model then hears the same samples.
        """
        # Here, since these take half a second to import, and every process of the platform names the conditions.
        from recognizer.training.augmentation.codecs import voice_note
        from recognizer.training.augmentation.telephone import telephone_line

        samples = audio.samples
        if self.kind == Kind.CLEAN or len(samples) < _SHORTEST_SAMPLES:
            return audio
        if self.kind == Kind.TELEPHONE:
            return Audio(telephone_line(samples))
        if self.kind == Kind.CODEC:
            return Audio(voice_note(_CODEC_BIT_RATE).round_trip(samples))
        draw = _white_noise if self.kind == Kind.WHITE else _babble
        noise = draw(np.random.default_rng(seed), len(samples))
        return Audio(samples + noise * samples.std() / amplitude(self.snr_db))


CLEAN = Condition(Kind.CLEAN)
# By name, in the order in which to show them.
CONDITIONS = {
    condition.name: condition
    for condition in (
        CLEAN,
        *(Condition(Kind.WHITE, level) for level in _WHITE_LEVELS_DB),
        *(Condition(Kind.BABBLE, level) for level in _BABBLE_LEVELS_DB),
        Condition(Kind.TELEPHONE),
        Condition(Kind.CODEC),
    )
}


def find_conditions(name: str) -> list[Condition]:
    """The condition of that name, every level of a kind such as `babble`, or `all`. Raises `BadSetting`."""
    wanted = name.strip().lower()
    found = [condition for condition in CONDITIONS.values() if wanted in (condition.name, condition.kind, "all")]
    if not found:
        raise BadSetting(f"There is no condition named {name[:40]!r}. Choose from {', '.join(CONDITIONS)}, or all.")
    return found


def _white_noise(rng: np.random.Generator, length: int) -> Floats:
    return rng.standard_normal(length, np.float32)


def _babble(rng: np.random.Generator, length: int) -> Floats:
    """A random stretch of the shipped babble, at an RMS of 1."""
    recording = _babble_recording()
    stretch = np.take(recording, rng.integers(len(recording)) + np.arange(length), mode="wrap")
    return stretch / stretch.std()


@cache
def _babble_recording() -> Floats:
    return decode((STARTERS_FOLDER / BABBLE_FILE).read_bytes()).samples
