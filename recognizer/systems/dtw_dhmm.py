"""The two systems of Hachkar et al. (2011), fused."""

from dataclasses import dataclass

from recognizer.audio import Floats
from recognizer.settings import number
from recognizer.system import Learned, Lesson, Scorer
from recognizer.systems.dhmm import Dhmm
from recognizer.systems.dtw import Dtw

# The bundle holds so many arrays for `Dtw`, and then those for `Dhmm`.
_DTW_ARRAYS = 3


@dataclass(frozen=True)
class DtwDhmm(Dtw, Dhmm):
    """The fusion that the paper only proposes: a weighted sum of both scores, each standardised across the words."""

    name = "dtw-dhmm"
    reported = ""

    dtw_share: float = number(0.5, 0, 1)

    def fit(self, lesson: Lesson) -> Learned:
        return Learned(Dtw.fit(self, lesson).arrays + Dhmm.fit(self, lesson).arrays)

    def scorer(self, learned: Learned) -> Scorer:
        dtw = Dtw.scorer(self, Learned(learned.arrays[:_DTW_ARRAYS]))
        dhmm = Dhmm.scorer(self, Learned(learned.arrays[_DTW_ARRAYS:]))
        return lambda clip: self.dtw_share * _z_scores(dtw(clip)) + (1 - self.dtw_share) * _z_scores(dhmm(clip))


def _z_scores(scores: Floats) -> Floats:
    return (scores - scores.mean()) / (scores.std() + 1e-9)
