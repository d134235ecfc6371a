"""The networks of Şchiopu and Oprea (2014), which name the word from each frame of 13 features."""

from dataclasses import dataclass, replace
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
_MFCCS = slice(1, 13)
_ITERATIONS_PER_CHECK = 10
_HISTOGRAM_BINS = 20
_FIRST_WEIGHT_GAIN = 0.7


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
        return np.hstack([coefficients[:, _MFCCS], energy])

    def fit(self, lesson: Lesson) -> Learned:
        scale = scaling(np.concatenate(lesson.train.features))
        words = lesson.vocabulary_size

        def framed(clips: Words) -> Frames:
            return Frames.of([standardised(clip, scale) for clip in clips.features], np.eye(words)[clips.labels])

        train = framed(lesson.train)
        validation = framed(lesson.validation) if len(lesson.validation) else None
        start = self._first_weights(scale.shape[1], words, lesson.seed)
        penalty = self.regularisation if self.loss == "msereg" else 0.0

        def unpacked(flat: Floats) -> list[Floats]:
            parts = np.split(flat.astype(np.float32), np.cumsum([array.size for array in start])[:-1])
            return [part.reshape(array.shape) for part, array in zip(parts, start, strict=True)]

        def objective(flat: Floats) -> tuple[float, Floats]:
            error, slopes = gradients(unpacked(flat), train)
            loss = (1 - penalty) * error + penalty * float(np.mean(flat**2))
            return loss, (1 - penalty) * _flat(slopes) + 2 * penalty * flat / len(flat)

        best = start
        least_error = np.inf
        for step, flat in enumerate(islice(descend(objective, _flat(start)), self.iterations), start=1):
            lesson.monitor.step(step, self.iterations)
            if step % _ITERATIONS_PER_CHECK == 0 or step == self.iterations:
                weights = unpacked(flat)
                error, accuracy = _error_and_accuracy(weights, train)
                check = Check(step, error, accuracy)
                if validation:
                    error, accuracy = _error_and_accuracy(weights, validation)
                    check = replace(check, validation_loss=error, validation_accuracy=accuracy)
                lesson.monitor.check(check)
                if error < least_error:
                    best = weights
                    least_error = error
        if validation:
            errors = validation.targets - _outputs(best, validation)
            histogram, _edges = np.histogram(errors, _HISTOGRAM_BINS, (-1, 1))
            lesson.monitor.note(validation_mse=least_error, error_histogram=histogram.tolist())
        return Learned([scale, *best])

    def _first_weights(self, inputs: int, words: int, seed: int) -> list[Floats]:
        rng = np.random.default_rng(seed)

        def matrix(rows: int, columns: int) -> Floats:
            return rng.normal(0, _FIRST_WEIGHT_GAIN / np.sqrt(rows), (rows, columns))

        # Each output starts at the chance of one word among them all.
        prior = np.full(words, -np.log(max(words - 1, 1)))
        layers = [matrix(inputs, self.units), np.zeros(self.units), matrix(self.units, words), prior]
        if self.recurrent:
            layers.append(matrix(self.units, self.units))
        return layers

    def scorer(self, learned: Learned) -> Scorer:
        scale, *weights = learned.arrays
        return lambda clip: _outputs(weights, Frames.of([standardised(clip, scale)])).mean(axis=0)


def _flat(arrays: list[Floats]) -> Floats:
    return np.concatenate([array.ravel() for array in arrays], dtype=np.float64)


def _outputs(weights: list[Floats], frames: Frames) -> Floats:
    _hidden, logits = forward(weights, frames)
    return expit(logits)


def _error_and_accuracy(weights: list[Floats], frames: Frames) -> tuple[float, float]:
    """The mean squared error, and the share of frames named rightly."""
    outputs = _outputs(weights, frames)
    right = outputs.argmax(axis=1) == frames.targets.argmax(axis=1)
    return float(np.mean((outputs - frames.targets) ** 2)), float(right.mean())
