"""Run a bundle on audio: the words in it, and how sure the model is of each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import log_softmax, softmax

from recognizer.audio import RATE, Audio, Floats, Span
from recognizer.dsp.activity import rise_above_noise
from recognizer.dsp.spectrum import power_spectrum
from recognizer.models.bundle import Bundle, Calibration
from recognizer.models.front_ends import build_front_end
from recognizer.models.model import Prediction, Word
from recognizer.models.runtime import open_session
from recognizer.models.tags import OTHER, POSITIONS, SILENCE, STEP_SECONDS
from recognizer.models.viterbi import find_words

# A tightly cropped word still gets some silence on each side, as words have in training.
_MARGIN_STEPS = 4
_NOISE_SWELLS_DB, _FAR_QUIETER_DB = 12.0, 8.0
_SURE_DESPITE_NOISE = 0.9
_LONG_ENOUGH_TO_KNOW_THE_NOISE = 2.5


@dataclass(frozen=True, eq=False)
class Tagging:
    """Log probabilities for each step of one recording: `tags` is (steps, tags) and `positions` is (steps, 3).

    `rise` is each step's loudness above the background, in decibels.
    """

    tags: Floats
    positions: Floats
    rise: Floats
    seconds: float

    @classmethod
    def from_logits(cls, logits: Floats, rise: Floats, seconds: float) -> "Tagging":
        tags, positions = log_softmax(logits[:, :-POSITIONS], axis=1), log_softmax(logits[:, -POSITIONS:], axis=1)
        return cls(tags, positions, rise, seconds)

    @cached_property
    def candidates(self) -> list[tuple[slice, bool]]:
        """Each sound, and whether it is faint. The network, taught to find words deep in noise, imagines some."""
        found = find_words(self.tags, self.positions)
        peaks = [float(self.rise[steps].max()) for steps in found]
        typical = float(np.percentile(peaks or [0], 75))

        def faint(steps: slice, peak: float) -> bool:
            if peak >= _NOISE_SWELLS_DB or self.scores(steps).max() > np.log(_SURE_DESPITE_NOISE):
                return False
            return peak < typical - _FAR_QUIETER_DB or self.seconds > _LONG_ENOUGH_TO_KNOW_THE_NOISE

        return [(steps, faint(steps, peak)) for steps, peak in zip(found, peaks, strict=True)]

    @property
    def sounds(self) -> list[slice]:
        """With no prompt to expect them, faint sounds count as background."""
        return [steps for steps, faint in self.candidates if not faint]

    def span(self, steps: slice) -> Span:
        start, end = ((step - _MARGIN_STEPS) * STEP_SECONDS for step in (steps.start, steps.stop))
        return Span(round(min(max(0.0, start), self.seconds), 3), round(min(max(0.0, end), self.seconds), 3))

    def scores(self, steps: slice) -> Floats:
        """Mean log probability of "other" and then of each word, over the steps that hold sound."""
        sound = 1.0001 - np.exp(self.tags[steps, SILENCE])
        return sound @ self.tags[steps, OTHER:] / sound.sum()

    def weight(self, steps: slice) -> float:
        """How many seconds of speech these steps hold, in expectation."""
        return float((1 - np.exp(self.tags[steps, SILENCE])).sum()) * STEP_SECONDS


def calibrated(scores: Floats, calibration: Calibration) -> Floats:
    """Probabilities in the order of `Tagging.scores`, along the last axis."""
    biased = scores.astype(np.float64)
    biased[..., 0] += calibration.other_bias
    return softmax(biased / calibration.temperature, axis=-1)


def read_words(tagging: Tagging, labels: tuple[str, ...], calibration: Calibration) -> Prediction:
    heard = [(tagging.span(steps), calibrated(tagging.scores(steps), calibration)) for steps in tagging.sounds]
    accepted = [(span, chances[1:]) for span, chances in heard if chances.argmax() > 0]
    words = [Word(labels[p.argmax()], span.start, span.end, float(p.max())) for span, p in accepted]
    candidates = [p for _, p in accepted] or [chances[1:] for _, chances in heard] or [np.zeros(len(labels))]
    surest = max(candidates, key=np.max)
    return Prediction(
        label=labels[surest.argmax()] if words else None,
        confidence=float(surest.max() if words else 1 - surest.sum()),
        probabilities=dict(zip(labels, surest.tolist(), strict=True)),
        words=words,
    )


class Tagger:
    """A bundle, ready to run. One instance may be shared between threads."""

    def __init__(self, bundle: Bundle, *, threads: int = 2) -> None:
        self.bundle = bundle
        self.front_end = build_front_end(bundle.name, bundle.mel_filters, bundle.levelling, threads=threads)
        # The network is too small to gain from a second thread.
        self._session = open_session(bundle.onnx, threads=1)
        self._input = self._session.get_inputs()[0].name

    def logits(self, features: Floats) -> Floats:
        return self._session.run(None, {self._input: features})[0]

    def tag(self, audio: Audio) -> Tagging:
        power = power_spectrum(Audio(np.pad(audio.samples, round(_MARGIN_STEPS * STEP_SECONDS * RATE))))
        power, margin = power[: len(power) // 2 * 2], 2 * _MARGIN_STEPS - 1
        rise = np.pad(rise_above_noise(power[margin:-margin]), margin).reshape(-1, 2).max(axis=1)
        logits = self.logits(self.front_end(power[None]).astype(np.float32))[0]
        return Tagging.from_logits(logits, rise, audio.seconds)

    def predict(self, audio: Audio) -> Prediction:
        return read_words(self.tag(audio), self.bundle.labels, self.bundle.calibration)
