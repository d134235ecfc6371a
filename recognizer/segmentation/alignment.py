"""Match the sounds in a note to its prompt, allowing for the slips that speakers make."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from recognizer.audio import Floats
from recognizer.models.bundle import Bundle
from recognizer.models.tagger import Tagging, calibrated
from recognizer.models.tags import STEP_SECONDS

# Costs are in nats: roughly, how surprising each slip is.
_SKIPPED = 3.0
# Leaving out a stretch of the prompt is one slip, however long it is.
_STOPPED_EARLY = 6.0
_SKIPPED_A_STRETCH = 9.0
_STRAY = 2.5
_OUT_OF_ORDER = 1.5
_REPEATED = 2.5
_UNASKED = 5.0
_PAUSE_INSIDE = 2.0
_FIRST_SAID_LAST = 1.5
# However sure the model is of something else, a word in its expected place keeps this much chance. Without it, the
# dialects that the model cannot yet recognise would never reach the corpus.
_UNFAMILIAR, _MISHEARD = 0.1, 0.002

_SURE = 0.9
_LONGEST_INNER_PAUSE = 0.3
_SHORTEST_WORD = 0.2


@dataclass(frozen=True)
class Sound:
    steps: slice
    seconds: float
    chances: dict[str | None, float]
    faint: bool

    @property
    def heard(self) -> str | None:
        return max(self.chances, key=self.chances.__getitem__)


@dataclass(frozen=True)
class Match:
    sound: Sound
    label: str | None
    in_place: bool


class _Step(IntEnum):
    WORD = 0
    JOINED = 1
    EXTRA = 2


@dataclass(frozen=True)
class _Path:
    cost: float
    matches: list[Match]


def align(tagging: Tagging, bundle: Bundle, prompt: Sequence[str]) -> list[Match]:
    """The note's sounds in order, each with the word of the prompt that it stands for, if any."""

    def listen(steps: slice, faint: bool = False) -> Sound:
        chances = calibrated(tagging.scores(steps), bundle.calibration).tolist()
        return Sound(steps, tagging.weight(steps), dict(zip([None, *bundle.labels], chances, strict=True)), faint)

    sounds = [listen(steps, faint) for steps, faint in tagging.candidates]
    joined = {
        index: listen(slice(first.steps.start, second.steps.stop))
        for index, (first, second) in enumerate(itertools.pairwise(sounds))
        if (second.steps.start - first.steps.stop) * STEP_SECONDS <= _LONGEST_INNER_PAUSE
        and min(first.seconds, second.seconds) < 2 * _SHORTEST_WORD
        and not (first.faint or second.faint)
    }
    extras = list(_as_extras(sounds, prompt))
    path = _cheapest(sounds, joined, extras, prompt, 0.0)
    if tuple(prompt) == bundle.labels and path.cost > _FIRST_SAID_LAST:
        # Asked to count from zero, many people start at one and end on zero.
        rotated = _cheapest(sounds, joined, extras, [*prompt[1:], prompt[0]], _FIRST_SAID_LAST)
        path = min(path, rotated, key=lambda candidate: candidate.cost)
    return [match for match in path.matches if match.label or not match.sound.faint]


def _as_extras(sounds: list[Sound], prompt: Sequence[str]) -> Iterator[tuple[float, Match]]:
    """What each sound would be, and cost, if it filled no place in the prompt."""
    surplus = Counter(sound.heard for sound in sounds if not sound.faint) - Counter(prompt)
    for index, sound in enumerate(sounds):
        heard, chance = sound.heard, sound.chances[sound.heard]
        stray = _STRAY * min(1.0, sound.seconds / _SHORTEST_WORD) ** 2 - math.log(sound.chances[None] + 1e-9)
        neighbours = sounds[max(0, index - 1) : index] + sounds[index + 1 : index + 2]
        if sound.faint:
            yield 0.0, Match(sound, None, False)
        elif heard is None or chance < _SURE or heard not in prompt:
            yield min(stray, _UNASKED), Match(sound, None, False)
        elif not surplus[heard]:
            yield _OUT_OF_ORDER, Match(sound, heard, False)
        elif any(neighbour.heard == heard for neighbour in neighbours):
            yield _REPEATED, Match(sound, heard, False)
        else:
            yield _UNASKED, Match(sound, None, False)


def _cheapest(
    sounds: list[Sound], joined: dict[int, Sound], extras: list[tuple[float, Match]], prompt: Sequence[str], base: float
) -> _Path:
    """An exact search. `cost[i, j]` explains the first i sounds with the first j words of the prompt."""
    shape = (len(sounds) + 1, len(prompt) + 1)
    cost = np.full(shape, math.inf)
    # The step into each cell is a sound, or two joined, and then perhaps some skipped words.
    step_taken = np.zeros(shape, int)
    skipped_from = np.zeros(shape, int)
    skips = _skipping_costs(len(prompt))
    for i in range(len(sounds) + 1):
        steps = np.full((len(_Step), len(prompt) + 1), math.inf)
        if i == 0:
            steps[:, 0] = base
        else:
            steps[_Step.EXTRA] = cost[i - 1] + extras[i - 1][0]
            steps[_Step.WORD, 1:] = cost[i - 1, :-1] + _costs_as(sounds[i - 1], prompt)
        if i - 2 in joined:
            steps[_Step.JOINED, 1:] = cost[i - 2, :-1] + _PAUSE_INSIDE + _costs_as(joined[i - 2], prompt)
        step_taken[i] = steps.argmin(axis=0)
        after_skipping = steps.min(axis=0) + skips
        skipped_from[i] = after_skipping.argmin(axis=1)
        cost[i] = after_skipping.min(axis=1)

    matches = []
    i = len(sounds)
    j = len(prompt)
    while i > 0:
        j = skipped_from[i, j]
        step = step_taken[i, j]
        if step == _Step.EXTRA:
            matches.append(extras[i - 1][1])
            i -= 1
            continue
        i -= 2 if step == _Step.JOINED else 1
        j -= 1
        matches.append(Match(joined[i] if step == _Step.JOINED else sounds[i], prompt[j], True))
    return _Path(float(cost[-1, -1]), matches[::-1])


def _costs_as(sound: Sound, prompt: Sequence[str]) -> Floats:
    """What it costs to take the sound for each word of the prompt."""
    benefit_of_doubt = (_UNFAMILIAR * sound.chances[None] + _MISHEARD) * min(1.0, sound.seconds / _SHORTEST_WORD) ** 4
    return -np.log(np.array([sound.chances[word] for word in prompt]) + benefit_of_doubt + 1e-9)


def _skipping_costs(words: int) -> Floats:
    """`[to, from]` is the cost of moving between two places in the prompt with no sound."""
    places = np.arange(words + 1)
    skipped = places[:, None] - places
    costs = np.minimum(skipped * _SKIPPED, _SKIPPED_A_STRETCH)
    costs[-1] = np.minimum(costs[-1], _STOPPED_EARLY)
    return np.where(skipped < 0, math.inf, costs)
