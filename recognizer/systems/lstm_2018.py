"""The LSTM of Ba Wazir (2018)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from recognizer.audio import Audio, Floats
from recognizer.settings import number
from recognizer.system import Learned, Lesson, Scorer, System, Words
from recognizer.systems.parts.cepstra import Cepstra, scaling, standardised
from recognizer.systems.parts.networks import fit_network, network_scorer

_CEPSTRA = Cepstra(rate=11_025, pre_emphasis=0.95, frame=256, hop=192, fft_size=512, bands=40)
# About one second.
_FRAMES = 56
_SLOWING_FACTOR = 10


@dataclass(frozen=True)
class Lstm2018(System):
    """An LSTM over MFCCs, whose last state names the word. The rate falls tenfold after `slow_after` steps.

    The thesis is silent on these: frames last 23 ms, a layer has 128 units, features are standardised, and a word is
    padded in front, or squeezed, to one second. An endpoint detector stands in for its cutting by hand.
    """

    name = "lstm-2018"
    paper = "Ba Wazir 2018"
    reported = "69% on 20 unheard speakers"

    learning_rate: float = number(0.001, 1e-6, 1)
    slow_after: int = number(700, 1, 100_000)
    steps: int = number(3000, 1, 100_000)
    batch_size: int = number(64, 0, 10_000)
    mfccs: int = number(20, 1, 40)
    layers: int = number(1, 1, 4)
    units: int = number(128, 1, 512)

    def describe(self, audio: Audio) -> Floats:
        coefficients, _energy = _CEPSTRA(audio)
        return coefficients[:, : self.mfccs]

    def fit(self, lesson: Lesson) -> Learned:
        import keras

        scale = scaling(np.concatenate(lesson.train.features))

        def framed(words: Words) -> Words:
            return replace(words, features=[_one_second(clip, scale) for clip in words.features])

        def build() -> Any:
            stack = [keras.layers.LSTM(self.units, return_sequences=True) for _ in range(self.layers - 1)]
            stack.append(keras.layers.LSTM(self.units))
            shape = (_FRAMES, scale.shape[1])
            return keras.Sequential([keras.Input(shape), *stack, keras.layers.Dense(lesson.vocabulary_size)])

        def optimizer(**options: Any) -> Any:
            rates = [self.learning_rate, self.learning_rate / _SLOWING_FACTOR]
            schedule = keras.optimizers.schedules.PiecewiseConstantDecay([self.slow_after], rates)
            return keras.optimizers.Adam(schedule, **options)

        padded = replace(lesson, train=framed(lesson.train), validation=framed(lesson.validation))
        onnx = fit_network(
            build, optimizer, "cross-entropy", padded, steps=self.steps, batch_size=self.batch_size, keep_best=False
        )
        return Learned([scale], onnx)

    def scorer(self, learned: Learned) -> Scorer:
        score = network_scorer(learned.onnx)
        return lambda clip: score(_one_second(clip, learned.arrays[0]))


def _one_second(frames: Floats, scale: Floats) -> Floats:
    """Exactly `_FRAMES` standardised frames: a long word loses some evenly, and a short one is padded in front."""
    kept = frames[np.linspace(0, len(frames) - 1, min(len(frames), _FRAMES)).round().astype(int)]
    return np.pad(standardised(kept, scale), ((_FRAMES - len(kept), 0), (0, 0)))
