"""Run a tagger's bundle on audio: the words in it, and how sure the model is of each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recognizer.audio import Audio, Floats, Span
from recognizer.dsp.analysis import PADDING_FRAMES, Analysis, analyse
from recognizer.dsp.percentiles import percentile
from recognizer.dsp.spectrum import with_zeros
from recognizer.models.bundle import Bundle, Calibration
from recognizer.models.front_ends import FrontEnd, build_front_end
from recognizer.models.model import Prediction, Sound, summarise
from recognizer.models.runtime import open_session
from recognizer.models.softmax import log_softmax, softmax
from recognizer.models.tags import FRAMES_PER_STEP, OTHER, POSITIONS, SILENCE, STEP_SECONDS
from recognizer.models.viterbi import find_words

# A tightly cropped word still gets some silence on each side, as words have in training.
PADDING_STEPS = PADDING_FRAMES // FRAMES_PER_STEP

# What makes a sound faint.
NOISE_SWELLS_DB = 12.0
FAR_QUIETER_DB = 8.0
TYPICAL_PEAK_PERCENTILE = 75
SURE_PROBABILITY = 0.9
SECONDS_TO_KNOW_THE_NOISE = 2.5

# The sounds on each side that count as a sound's context.
NEIGHBOURS = 4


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
        """From the network's output, of shape (steps, tags + 3)."""
        tags = log_softmax(logits[:, :-POSITIONS])
        positions = log_softmax(logits[:, -POSITIONS:])
        return cls(tags, positions, rise, seconds)

    @cached_property
    def candidates(self) -> list[tuple[slice, bool]]:
        """The steps of each sound, and whether it is faint. A network trained on words deep in noise imagines some."""
        sounds = find_words(self.tags, self.positions)
        peaks_db = [float(self.rise[steps].max()) for steps in sounds]
        typical_db = float(percentile(peaks_db or [0], TYPICAL_PEAK_PERCENTILE))
        return [
            (steps, self._is_faint(steps, peak_db, typical_db)) for steps, peak_db in zip(sounds, peaks_db, strict=True)
        ]

    @property
    def sounds(self) -> list[slice]:
        """The steps of each sound that is not faint. With no prompt to expect them, faint ones count as background."""
        return [steps for steps, faint in self.candidates if not faint]

    def span(self, steps: slice) -> Span:
        """Where these steps lie in the recording."""
        return Span(self._time(steps.start), self._time(steps.stop))

    def scores(self, steps: slice) -> Floats:
        """Mean log probability of "other" and then of each word, over the steps that hold sound."""
        # A little over 1, so that the weights never sum to zero.
        weights = 1.0001 - np.exp(self.tags[steps, SILENCE])
        return weights @ self.tags[steps, OTHER:] / weights.sum()

    def speech_seconds(self, steps: slice) -> float:
        """How many seconds of speech these steps hold, in expectation."""
        return float((1 - np.exp(self.tags[steps, SILENCE])).sum()) * STEP_SECONDS

    def _time(self, step: int) -> float:
        time = (step - PADDING_STEPS) * STEP_SECONDS
        return round(min(max(0.0, time), self.seconds), 3)

    def _is_faint(self, steps: slice, peak_db: float, typical_db: float) -> bool:
        if peak_db >= NOISE_SWELLS_DB:
            return False
        if self.scores(steps).max() > np.log(SURE_PROBABILITY):
            return False
        if self.seconds > SECONDS_TO_KNOW_THE_NOISE:
            return True
        return peak_db < typical_db - FAR_QUIETER_DB


def calibrated(scores: Floats, calibration: Calibration) -> Floats:
    """Probabilities in the order of `Tagging.scores`, along the last axis."""
    biased = scores.astype(np.float64)
    biased[..., 0] += calibration.other_bias
    return softmax(biased / calibration.temperature)


def context_bias(scores: Floats, calibration: Calibration) -> Floats:
    """What to add to the score of "other" for each of a recording's sounds, from their scores (sounds, 1 + words).

    A doubtful sound in a number is probably a digit, and one in a sentence is probably not.
    """
    is_other = (calibrated(scores, calibration).argmax(axis=1) == 0).tolist()
    odds_of_other = []
    for index in range(len(scores)):
        around = is_other[max(0, index - NEIGHBOURS) : index] + is_other[index + 1 : index + 1 + NEIGHBOURS]
        odds_of_other.append((1 + around.count(True)) / (1 + around.count(False)))
    return calibration.context_weight * np.log(odds_of_other)


def in_context(scores: Floats, calibration: Calibration) -> Floats:
    """Probabilities for a recording's sounds in order, from their scores (sounds, 1 + words)."""
    biased = scores.copy()
    biased[:, 0] += context_bias(scores, calibration)
    return calibrated(biased, calibration)


def clear_sounds(tagging: Tagging, calibration: Calibration) -> list[Sound]:
    """Each sound that is not faint, with what it might be."""
    if not (sounds := tagging.sounds):
        return []
    probabilities = in_context(np.array([tagging.scores(steps) for steps in sounds]), calibration)
    return list(map(Sound, map(tagging.span, sounds), probabilities))


def read_words(tagging: Tagging, labels: tuple[str, ...], calibration: Calibration) -> Prediction:
    """Every sound that is likelier to be a word of the vocabulary than anything else."""
    return summarise(labels, [(sound, sound.likeliest) for sound in clear_sounds(tagging, calibration)])


def front_end_of(bundle: Bundle, *, threads: int) -> FrontEnd:
    """What turns a power spectrum into the input of the bundle's network."""
    return build_front_end(bundle.name, bundle.encoder, bundle.mel_filters, bundle.levelling, threads=threads)


class Tagger:
    """A network that tags each 20 ms of a recording with a word. One instance may be shared between threads."""

    def __init__(self, bundle: Bundle, *, threads: int = 2) -> None:
        self.bundle = bundle
        self.front_end = front_end_of(bundle, threads=threads)
        # The network is too small to gain from a second thread.
        self._session = open_session(bundle.onnx, threads=1)
        self._input_name = self._session.get_inputs()[0].name

    def logits(self, features: Floats) -> Floats:
        """The network's output for the front end's features, with shape (batch, steps, tags + 3)."""
        return self._session.run(None, {self._input_name: features})[0]

    def tag(self, audio: Audio) -> Tagging:
        """The log probabilities of each step of a recording."""
        return self.tag_analysed(analyse(audio))

    def tag_analysed(self, analysis: Analysis) -> Tagging:
        """`tag`, for a recording that has been analysed already."""
        steps = len(analysis.padded_power) // FRAMES_PER_STEP
        whole_steps = slice(steps * FRAMES_PER_STEP)
        features = self.front_end(analysis.padded_power[None, whole_steps]).astype(np.float32, copy=False)
        frame_rise = with_zeros(analysis.rise, PADDING_FRAMES)[whole_steps]
        step_rise = frame_rise.reshape(steps, FRAMES_PER_STEP).max(axis=1)
        return Tagging.from_logits(self.logits(features)[0], step_rise, analysis.audio.seconds)

    def predict(self, audio: Audio) -> Prediction:
        """Every word of the vocabulary in a recording."""
        return self.predict_analysed(analyse(audio))

    def predict_analysed(self, analysis: Analysis) -> Prediction:
        """`predict`, for a recording that has been analysed already."""
        return read_words(self.tag_analysed(analysis), self.bundle.labels, self.bundle.calibration)
