"""The networks of Şchiopu and Oprea (2014), which name the word from each frame of 13 features."""

from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

import numpy as np
from scipy.special import expit

from recognizer.audio import Audio, Floats
from recognizer.progress import Check
from recognizer.settings import choice, number
from recognizer.system import Learned, Lesson, Scorer, System, Words
from recognizer.systems.parts.cepstra import Cepstra, scaling, standardised
from recognizer.systems.parts.frame_network import Frames, forward, gradients
from recognizer.systems.parts.scaled_conjugate import descend

_CEPSTRA = Cepstra(rate=16_000, pre_emphasis=0.97, frame=400, hop=160, fft_size=512, bands=26)
_CHECK_EVERY, _HISTOGRAM_BINS = 10, 20


@dataclass(frozen=True)
class FrameSystem(System):
    """Sigmoid outputs, trained on squared error by scaled conjugate gradient, which has no use for a learning rate.

    `msereg` gives the share `regularisation` of the loss to the mean squared weight. The paper is silent on these:
    frames are 10 ms apart and standardised, the word is cut at its endpoints and named by the mean of its frames'
    outputs, and the weights of the least validation error are kept.
    """

    paper = "Şchiopu and Oprea 2014"
    recurrent: ClassVar[bool]

    units: int = number(80, 1, 512)
    loss: str = choice("mse", "msereg")
    regularisation: float = number(0.1, 0, 0.99)
    iterations: int = number(230, 1, 10_000)

    def describe(self, audio: Audio) -> Floats:
        coefficients, energy = _CEPSTRA(audio)
        return np.hstack([coefficients[:, 1:13], energy])

    def fit(self, lesson: Lesson) -> Learned:
        scale, words = scaling(np.concatenate(lesson.train.features)), lesson.vocabulary_size

        def framed(clips: Words) -> Frames:
            return Frames.of([standardised(clip, scale) for clip in clips.features], np.eye(words)[clips.labels])

        train = framed(lesson.train)
        held_out = framed(lesson.validation) if len(lesson.validation) else None
        start = self._first_weights(scale.shape[1], words, lesson.seed)
        penalty = self.regularisation if self.loss == "msereg" else 0.0

        def unpacked(flat: Floats) -> list[Floats]:
            parts = np.split(flat.astype(np.float32), np.cumsum([array.size for array in start])[:-1])
            return [part.reshape(array.shape) for part, array in zip(parts, start, strict=True)]

        def objective(flat: Floats) -> tuple[float, Floats]:
            error, slopes = gradients(unpacked(flat), train)
            loss = (1 - penalty) * error + penalty * float(np.mean(flat**2))
            return loss, (1 - penalty) * _flat(slopes) + 2 * penalty * flat / len(flat)

        best, least = start, np.inf
        for step, flat in enumerate(islice(descend(objective, _flat(start)), self.iterations), start=1):
            lesson.monitor.step(step, self.iterations)
            if step % _CHECK_EVERY == 0 or step == self.iterations:
                weights = unpacked(flat)
                measures = [_measure(weights, frames) for frames in (train, held_out) if frames]
                lesson.monitor.check(Check(step, *(value for pair in measures for value in pair)))
                if measures[-1][0] < least:
                    best, least = weights, measures[-1][0]
        if held_out:
            errors = held_out.targets - expit(forward(best, held_out)[1])
            histogram = np.histogram(errors, _HISTOGRAM_BINS, (-1, 1))[0]
            lesson.monitor.note(validation_mse=least, error_histogram=histogram.tolist())
        return Learned([scale, *best])

    def _first_weights(self, inputs: int, words: int, seed: int) -> list[Floats]:
        rng = np.random.default_rng(seed)

        def matrix(rows: int, columns: int) -> Floats:
            return rng.normal(0, 0.7 / np.sqrt(rows), (rows, columns))

        prior = np.full(words, -np.log(max(words - 1, 1)))
        layers = [matrix(inputs, self.units), np.zeros(self.units), matrix(self.units, words), prior]
        return [*layers, matrix(self.units, self.units)] if self.recurrent else layers

    def scorer(self, learned: Learned) -> Scorer:
        scale, *weights = learned.arrays
        return lambda clip: expit(forward(weights, Frames.of([standardised(clip, scale)]))[1]).mean(axis=0)


def _flat(arrays: list[Floats]) -> Floats:
    return np.concatenate([array.ravel() for array in arrays], dtype=np.float64)


def _measure(weights: list[Floats], frames: Frames) -> tuple[float, float]:
    """The mean squared error, and the share of frames named rightly."""
    outputs = expit(forward(weights, frames)[1])
    right = outputs.argmax(axis=1) == frames.targets.argmax(axis=1)
    return float(np.mean((outputs - frames.targets) ** 2)), float(right.mean())
