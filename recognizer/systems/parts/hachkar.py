"""The front end of Hachkar et al. (2011)."""

from dataclasses import dataclass

import numpy as np

from recognizer.audio import Audio, Floats
from recognizer.settings import choice
from recognizer.system import System
from recognizer.systems.parts.cepstra import Cepstra, deltas

_CEPSTRA = Cepstra(rate=8000, pre_emphasis=0.97, frame=200, hop=80, fft_size=256, bands=24)
_MFCCS = slice(1, 13)
_DELTA_ORDERS = {"mfcc": 0, "energy": 0, "delta": 1, "delta-delta": 2}


@dataclass(frozen=True)
class HachkarSystem(System):
    """A system on 12 MFCCs, to which `features` adds energy, then deltas, then their deltas.

    The paper names a pre-emphasis and a normalisation without defining them.
    Here they are 0.97, and taking away each clip's mean cepstrum and then scaling each feature to unit variance.
    Words that are one steady sound need `centre=corpus`, since their mean is all that tells them apart.
    """

    paper = "Hachkar et al. 2011"

    features: str = choice("delta-delta", "delta", "energy", "mfcc")
    centre: str = choice("clip", "corpus")

    def describe(self, audio: Audio) -> Floats:
        coefficients, energy = _CEPSTRA(audio)
        columns = [coefficients[:, _MFCCS]]
        if self.features != "mfcc":
            columns.append(energy)
        return self.from_cepstra(np.hstack(columns))

    def from_cepstra(self, frames: Floats) -> Floats:
        """Centre frames of shape (frames, coefficients), and append their deltas."""
        if self.centre == "clip":
            frames = frames - frames.mean(axis=0)
        parts = [frames]
        for _ in range(_DELTA_ORDERS[self.features]):
            parts.append(deltas(parts[-1]))
        return np.hstack(parts)
