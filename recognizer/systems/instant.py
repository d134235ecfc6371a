"""Our own model for a new word list."""

from dataclasses import dataclass

import numpy as np

from recognizer.audio import Audio, Floats
from recognizer.models.encoder import Encoder, load_encoder
from recognizer.models.word_head import WordHead, clip_vector
from recognizer.settings import number
from recognizer.system import ClipScorer, Learned, Lesson, Scorer, System
from recognizer.training.head_fitting import fit_word_head


@dataclass(frozen=True)
class Instant(System):
    """A word head on the shipped encoder, fitted in closed form. Its bundle holds vectors of `exemplars` clips."""

    name = "instant"
    holds_voices = True

    ridge: float = number(0.1, 0.001, 100)
    exemplars: int = number(1500, 10, 4000)

    def describe(self, audio: Audio) -> Floats:
        return clip_vector(load_encoder(), audio)

    def fit(self, lesson: Lesson) -> Learned:
        head = fit_word_head(
            np.stack(lesson.train.features),
            lesson.train.labels,
            vocabulary_size=lesson.vocabulary_size,
            ridge=self.ridge,
            most_exemplars=self.exemplars,
            seed=lesson.seed,
        )
        return Learned([head.centre, head.exemplars, head.coefficients], load_encoder().onnx)

    def scorer(self, learned: Learned) -> Scorer:
        head = WordHead(*learned.arrays)
        return lambda vector: head.scores(vector[None])[0]

    def clip_scorer(self, learned: Learned) -> ClipScorer:
        # The bundle's own encoder, since the shipped one changes between releases.
        encoder = Encoder(learned.onnx)
        score = self.scorer(learned)
        return lambda clip: score(clip_vector(encoder, clip))
