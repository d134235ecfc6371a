"""Run a trained system on audio, with the answers that a tagger gives."""

import numpy as np
from scipy.special import softmax

from recognizer.audio import Audio, Floats, Span
from recognizer.models.bundle import Bundle
from recognizer.models.model import Prediction, Word
from recognizer.segmentation.margins import clip_spans
from recognizer.segmentation.sound_only import find_sounds
from recognizer.system import Learned, System

_ONE_WORD_SECONDS = 2.0


class Classifier:
    """Words are found by loudness. Any sound is taken for a word, since these systems have no way to reject one."""

    def __init__(self, bundle: Bundle, system: System) -> None:
        self.bundle, self._system = bundle, system
        self._score = system.scorer(Learned(bundle.weights, bundle.onnx))

    def chances(self, clip: Audio) -> Floats:
        scores = np.asarray(self._score(self._system.describe(clip)), np.float64)
        return softmax(scores / self.bundle.calibration.temperature)

    def predict(self, audio: Audio) -> Prediction:
        labels = self.bundle.labels
        found = find_sounds(audio)
        likely = [sound for sound in found if not sound.maybe_noise]
        sounds = [sound.span for sound in likely or found]
        if not sounds:
            return Prediction(None, 1.0, dict.fromkeys(labels, 0.0), [])
        if audio.seconds <= _ONE_WORD_SECONDS:
            sounds, clips = [Span(sounds[0].start, sounds[-1].end)], [audio]
        else:
            clips = [audio.cut(span) for span in clip_spans(audio, sounds)]
        heard = [self.chances(clip) for clip in clips]
        words = [
            Word(labels[p.argmax()], span.start, min(span.end, audio.seconds), float(p.max()))
            for span, p in zip(sounds, heard, strict=True)
        ]
        surest = max(heard, key=np.max)
        probabilities = dict(zip(labels, surest.tolist(), strict=True))
        return Prediction(labels[surest.argmax()], float(surest.max()), probabilities, words)
