"""The template matching of Hachkar et al. (2011)."""

from dataclasses import dataclass

import numpy as np

from recognizer.audio import Floats
from recognizer.settings import number
from recognizer.system import Learned, Lesson, Scorer
from recognizer.systems.parts.cepstra import scaling, standardised
from recognizer.systems.parts.hachkar import HachkarSystem
from recognizer.systems.parts.warping import Templates


@dataclass(frozen=True)
class Dtw(HachkarSystem):
    """The nearest template under dynamic time warping. Its bundle holds the training speakers' cepstra.

    The paper is silent on these: a word keeps at most `templates` clips, drawn at random; a path's cost is divided by
    the two lengths; and a path strays at most `band` frames beyond what those lengths force.
    """

    name = "dtw"
    holds_voices = True
    reported = "77–86% on the 5 speakers it trained on"

    templates: int = number(40, 1, 1000)
    band: int = number(12, 1, 300)

    def fit(self, lesson: Lesson) -> Learned:
        train = lesson.train
        rng = np.random.default_rng(lesson.seed)
        by_word = (np.flatnonzero(train.labels == word) for word in range(lesson.vocabulary_size))
        kept = np.concatenate([rng.permutation(clips)[: self.templates] for clips in by_word])
        frames = np.concatenate([train.features[index] for index in kept])
        lengths = [len(train.features[index]) for index in kept]
        scale = scaling(frames)
        stored_frames = standardised(frames, scale).astype(np.float16)
        return Learned([scale, stored_frames, np.stack([lengths, train.labels[kept]])])

    def scorer(self, learned: Learned) -> Scorer:
        scale, frames, (lengths, words) = learned.arrays
        templates = Templates(np.split(frames, np.cumsum(lengths)[:-1]))

        def score(features: Floats) -> Floats:
            spoken = standardised(features, scale)
            costs = templates.costs(spoken, band=self.band)
            nearest = np.full(words.max() + 1, np.inf)
            np.minimum.at(nearest, words, costs / (lengths + len(spoken)))
            return -nearest

        return score
