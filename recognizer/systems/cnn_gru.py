"""Convolutions and then GRU layers on the waveform, from the same study as `cnn`."""

from dataclasses import dataclass
from typing import Any

from recognizer.settings import number
from recognizer.systems.cnn import Cnn

_BLOCKS = 3
_GRU_LAYERS = 3
_BATCH_NORM_MOMENTUM = 0.9


@dataclass(frozen=True)
class CnnGru(Cnn):
    """Three of `cnn`'s blocks, then three GRU layers.

    The paper's text is silent on these: the layers' width, a batch normalisation before them, and averaging the last
    layer over time.
    """

    name = "cnn-gru"
    reported = "96% on 500 words by 30 speakers"

    batch_size: int = number(64, 0, 10_000)
    epochs: int = number(36, 1, 5000)
    learning_rate: float = number(0.003, 1e-6, 1)
    units: int = number(48, 1, 512)

    def body(self) -> list[Any]:
        from keras import layers

        recurrent = [layers.GRU(self.units, return_sequences=True) for _ in range(_GRU_LAYERS)]
        normalisation = layers.BatchNormalization(momentum=_BATCH_NORM_MOMENTUM)
        return [*self.blocks(_BLOCKS), normalisation, *recurrent, layers.GlobalAveragePooling1D()]
