"""What every model offers, and the answer that it gives."""

from dataclasses import dataclass
from typing import Protocol

from recognizer.audio import Audio
from recognizer.models.bundle import Bundle


@dataclass(frozen=True)
class Word:
    """A word that was recognised, with its edges in seconds."""

    label: str
    start: float
    end: float
    confidence: float


@dataclass(frozen=True)
class Prediction:
    """A model's answer for one recording. `label` is the surest of `words`, or None.

    What `probabilities` lacks of 1 is the chance that the sound is none of the vocabulary. That is also the
    `confidence` of a None label.
    """

    label: str | None
    confidence: float
    probabilities: dict[str, float]
    words: list[Word]


class Model(Protocol):
    """A bundle, ready to run. It may be shared between threads."""

    bundle: Bundle

    def predict(self, audio: Audio) -> Prediction:
        """Every word of the vocabulary in a recording."""
