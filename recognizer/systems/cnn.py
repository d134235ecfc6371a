"""A convolutional network on the waveform, from a Kurdish speech-to-text study."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from recognizer.audio import Audio, Floats
from recognizer.settings import choice, number
from recognizer.system import Learned, Lesson, Scorer, System
from recognizer.systems.parts.networks import fit_network, network_scorer, steps_for
from recognizer.systems.parts.waveforms import word_samples

_SAMPLES = 8000
# Filters, and their width.
_BLOCKS = ((8, 13), (16, 11), (32, 9), (64, 7))
_POOLING = 4
_DENSE_UNITS = 128
_SGD_RATE_FACTOR = 10
_SGD_MOMENTUM = 0.9


@dataclass(frozen=True)
class Cnn(System):
    """Four blocks of convolution, pooling and dropout on 8,000 samples, with the silence before the word removed.

    The paper's text is silent on these: the filters' widths, pooling by 4, a dense layer of 128 units, the learning
    rates (0.001 for Adam; ten times that, with momentum, for SGD), and keeping the weights of the best validation.
    """

    name = "cnn"
    paper = "Kurdish speech-to-text study"
    reported = "61% on 500 words by 30 speakers"

    optimizer: str = choice("adam", "sgd")
    batch_size: int = number(16, 0, 10_000)
    epochs: int = number(40, 1, 5000)
    learning_rate: float = number(0.001, 1e-6, 1)
    dropout: float = number(0.3, 0, 0.9)

    def describe(self, audio: Audio) -> Floats:
        word = word_samples(audio, _SAMPLES)[:_SAMPLES]
        return np.pad(word, (0, _SAMPLES - len(word)))[:, None]

    def blocks(self, count: int) -> list[Any]:
        """The layers of the first `count` convolution blocks."""
        from keras import layers

        stack = []
        for filters, width in _BLOCKS[:count]:
            stack.append(layers.Conv1D(filters, width))
            stack.append(layers.MaxPool1D(_POOLING))
            stack.append(layers.ReLU())
            stack.append(layers.Dropout(self.dropout))
        return stack

    def body(self) -> list[Any]:
        """Every layer between the input and the scores."""
        from keras import layers

        blocks = self.blocks(len(_BLOCKS))
        return [*blocks, layers.Flatten(), layers.Dense(_DENSE_UNITS, "relu"), layers.Dropout(self.dropout)]

    def fit(self, lesson: Lesson) -> Learned:
        import keras

        def build() -> Any:
            head = keras.layers.Dense(lesson.vocabulary_size)
            return keras.Sequential([keras.Input((_SAMPLES, 1)), *self.body(), head])

        if self.optimizer == "adam":
            optimizer = partial(keras.optimizers.Adam, self.learning_rate)
        else:
            optimizer = partial(keras.optimizers.SGD, _SGD_RATE_FACTOR * self.learning_rate, momentum=_SGD_MOMENTUM)
        steps = steps_for(self.epochs, self.batch_size, lesson)
        onnx = fit_network(
            build, optimizer, "cross-entropy", lesson, steps=steps, batch_size=self.batch_size, keep_best=True
        )
        return Learned(onnx=onnx)

    def scorer(self, learned: Learned) -> Scorer:
        return network_scorer(learned.onnx)
