"""The discrete hidden Markov models of Hachkar et al. (2011)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.cluster.vq import vq

from recognizer.audio import Floats, Ints
from recognizer.settings import number
from recognizer.system import Learned, Lesson, Scorer
from recognizer.systems.parts.cepstra import scaling, standardised
from recognizer.systems.parts.hachkar import HachkarSystem

_LEAST_CHANCE = 1e-4
_KMEANS_ITERATIONS = 50
# Before training, a state is this many times likelier to be kept than left.
_INITIAL_ODDS_OF_STAYING = 9


@dataclass(frozen=True)
class Dhmm(HachkarSystem):
    """A codebook, and for each word a discrete left-to-right HMM with no skips. Baum-Welch trains, Viterbi scores.

    The paper is silent on these: k-means makes the codebook, states start from equal parts of each clip, and no
    codeword is ever impossible in a state.
    """

    name = "dhmm"
    reported = "80–92% on the 5 speakers it trained on"

    codebook: int = number(128, 2, 1024)
    states: int = number(5, 1, 20)
    iterations: int = number(20, 1, 200)

    def fit(self, lesson: Lesson) -> Learned:
        from sklearn.cluster import KMeans

        train = lesson.train
        frames = np.concatenate(train.features)
        scale = scaling(frames)
        codewords = min(self.codebook, len(frames))
        clusters = KMeans(codewords, n_init=1, max_iter=_KMEANS_ITERATIONS, random_state=lesson.seed)
        codebook = clusters.fit(standardised(frames, scale)).cluster_centers_
        codes = [vq(standardised(clip, scale), codebook)[0] for clip in train.features]
        models = []
        for word in range(lesson.vocabulary_size):
            clips = [codes[index] for index in np.flatnonzero(train.labels == word)]
            models.append(self._fit_word(clips, codewords))
            lesson.monitor.step(word + 1, lesson.vocabulary_size)
        transitions, emissions = zip(*models, strict=True)
        return Learned([scale, codebook, np.stack(transitions), np.stack(emissions)])

    def _fit_word(self, clips: list[Ints], codewords: int) -> tuple[Floats, Floats]:
        """One word's transition and emission probabilities."""
        transitions = _normalise_rows(np.eye(self.states) * _INITIAL_ODDS_OF_STAYING + np.eye(self.states, k=1))
        counts = np.ones((self.states, codewords))
        for codes in clips:
            state_of_frame = np.arange(len(codes)) * self.states // len(codes)
            np.add.at(counts, (state_of_frame, codes), 1)
        model = self._hmm(transitions, _normalise_rows(counts))
        model.fit(np.concatenate(clips)[:, None], [len(codes) for codes in clips])
        # A state that no clip was long enough to leave has a row of zeros.
        learned_transitions = _normalise_rows(model.transmat_ + _LEAST_CHANCE * transitions)
        return learned_transitions, _normalise_rows(np.maximum(model.emissionprob_, _LEAST_CHANCE))

    def _hmm(self, transitions: Floats, emissions: Floats) -> Any:
        from hmmlearn.hmm import CategoricalHMM

        model = CategoricalHMM(
            self.states, n_features=emissions.shape[1], n_iter=self.iterations, params="te", init_params=""
        )
        model.startprob_ = np.eye(self.states)[0]
        model.transmat_ = transitions
        model.emissionprob_ = emissions
        return model

    def scorer(self, learned: Learned) -> Scorer:
        scale, codebook, transitions, emissions = learned.arrays
        models = [self._hmm(*matrices) for matrices in zip(transitions, emissions, strict=True)]

        def score(features: Floats) -> Floats:
            codes = vq(standardised(features, scale), codebook)[0][:, None]
            return np.array([model.decode(codes, algorithm="viterbi")[0] for model in models]) / len(codes)

        return score


def _normalise_rows(matrix: Floats) -> Floats:
    return matrix / matrix.sum(axis=1, keepdims=True)
