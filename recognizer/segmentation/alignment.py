"""Match the sounds in a note to its prompt, allowing for the slips that speakers make."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

import numpy as np

from recognizer.audio import Floats, Ints
from recognizer.models.bundle import Bundle
from recognizer.models.tagger import Tagging, calibrated
from recognizer.models.tags import STEP_SECONDS

# Costs are in nats: roughly, how surprising each slip is.
_SKIPPED_COST = 3.0
# Leaving out a stretch of the prompt is one slip, however long it is.
_STOPPED_EARLY_COST = 6.0
_SKIPPED_STRETCH_COST = 9.0
_STRAY_COST = 2.5
_OUT_OF_ORDER_COST = 1.5
_REPEATED_COST = 2.5
_UNASKED_COST = 5.0
_PAUSE_INSIDE_COST = 2.0
_FIRST_SAID_LAST_COST = 1.5

# However sure the model is of something else, a word in its expected place keeps this much probability. Without it,
# the dialects that the model cannot yet recognise would never reach the corpus.
_UNFAMILIAR_SHARE = 0.1
_MISHEARD_PROBABILITY = 0.002

_SURE_PROBABILITY = 0.9
_LONGEST_INNER_PAUSE_SECONDS = 0.3
_SHORTEST_WORD_SECONDS = 0.2


@dataclass(frozen=True)
class Candidate:
    """Some steps that the tagger takes for a sound. In `probabilities`, None stands for no word of the vocabulary."""

    steps: slice
    speech_seconds: float
    probabilities: dict[str | None, float]
    faint: bool

    @property
    def heard(self) -> str | None:
        """The likeliest label."""
        return max(self.probabilities, key=self.probabilities.__getitem__)

    @property
    def share_of_a_word(self) -> float:
        """Its length as a share of the shortest word's, up to 1."""
        return min(1.0, self.speech_seconds / _SHORTEST_WORD_SECONDS)


@dataclass(frozen=True)
class Match:
    """A candidate and the label that it is given. It is `in_place` if the prompt expects that word there."""

    candidate: Candidate
    label: str | None
    in_place: bool

    @property
    def confidence(self) -> float:
        return self.candidate.probabilities[self.label]


class _Move(IntEnum):
    """How a path accounts for the next candidate."""

    WORD = 0
    # It and the one before are two pieces of a word.
    JOINED = 1
    # It fills no place in the prompt.
    EXTRA = 2


@dataclass(frozen=True)
class _Extra:
    """What a candidate would be, and cost, if it filled no place in the prompt."""

    cost: float
    label: str | None = None


@dataclass(frozen=True)
class _Lattice:
    """The ways to read a note. `joined[i]` is candidates i and i + 1 as one word, where they could be."""

    candidates: list[Candidate]
    joined: dict[int, Candidate]
    extras: list[_Extra]


@dataclass(frozen=True)
class _Path:
    cost: float
    matches: list[Match]


def align(tagging: Tagging, bundle: Bundle, prompt: Sequence[str]) -> list[Match]:
    """The note's sounds in order, each with the word of the prompt that it stands for, if any."""
    lattice = _build_lattice(tagging, bundle, prompt)
    path = _cheapest_path(lattice, prompt, start_cost=0.0)
    is_counting = tuple(prompt) == bundle.labels
    if is_counting and path.cost > _FIRST_SAID_LAST_COST:
        # Asked to count from zero, many people start at one and end on zero.
        rotated = _cheapest_path(lattice, [*prompt[1:], prompt[0]], start_cost=_FIRST_SAID_LAST_COST)
        if rotated.cost < path.cost:
            path = rotated
    return [match for match in path.matches if match.label or not match.candidate.faint]


def _build_lattice(tagging: Tagging, bundle: Bundle, prompt: Sequence[str]) -> _Lattice:
    candidates = [_candidate(tagging, bundle, steps, faint=faint) for steps, faint in tagging.candidates]
    joined = {}
    for index, (first, second) in enumerate(pairwise(candidates)):
        if _may_be_one_word(first, second):
            joined[index] = _candidate(tagging, bundle, slice(first.steps.start, second.steps.stop), faint=False)
    surplus = Counter(candidate.heard for candidate in candidates if not candidate.faint) - Counter(prompt)
    extras = [_as_extra(candidates, index, prompt, surplus) for index in range(len(candidates))]
    return _Lattice(candidates, joined, extras)


def _candidate(tagging: Tagging, bundle: Bundle, steps: slice, *, faint: bool) -> Candidate:
    probabilities = calibrated(tagging.scores(steps), bundle.calibration).tolist()
    by_label = dict(zip([None, *bundle.labels], probabilities, strict=True))
    return Candidate(steps, tagging.speech_seconds(steps), by_label, faint)


def _may_be_one_word(first: Candidate, second: Candidate) -> bool:
    if first.faint or second.faint:
        return False
    if (second.steps.start - first.steps.stop) * STEP_SECONDS > _LONGEST_INNER_PAUSE_SECONDS:
        return False
    return min(first.speech_seconds, second.speech_seconds) < 2 * _SHORTEST_WORD_SECONDS


def _as_extra(candidates: list[Candidate], index: int, prompt: Sequence[str], surplus: Counter[str | None]) -> _Extra:
    """`surplus` counts how many more times each word was heard than asked for."""
    candidate = candidates[index]
    if candidate.faint:
        return _Extra(0.0)
    heard = candidate.heard
    is_sure_word = heard is not None and candidate.probabilities[heard] >= _SURE_PROBABILITY
    if not is_sure_word or heard not in prompt:
        stray_cost = _STRAY_COST * candidate.share_of_a_word**2 - math.log(candidate.probabilities[None] + 1e-9)
        return _Extra(min(stray_cost, _UNASKED_COST))
    if not surplus[heard]:
        return _Extra(_OUT_OF_ORDER_COST, heard)
    neighbours = candidates[max(0, index - 1) : index] + candidates[index + 1 : index + 2]
    if any(neighbour.heard == heard for neighbour in neighbours):
        return _Extra(_REPEATED_COST, heard)
    return _Extra(_UNASKED_COST)


def _cheapest_path(lattice: _Lattice, prompt: Sequence[str], *, start_cost: float) -> _Path:
    """An exact search. `cost[i, j]` explains the first i candidates with the first j words of the prompt."""
    shape = (len(lattice.candidates) + 1, len(prompt) + 1)
    cost = np.full(shape, math.inf)
    # Each cell is reached by one move, and then perhaps some skipped words.
    best_moves = np.zeros(shape, int)
    skipped_from = np.zeros(shape, int)
    skipping_costs = _skipping_costs(len(prompt))
    for row in range(len(cost)):
        by_move = np.full((len(_Move), len(prompt) + 1), math.inf)
        if row == 0:
            by_move[:, 0] = start_cost
        else:
            by_move[_Move.EXTRA] = cost[row - 1] + lattice.extras[row - 1].cost
            by_move[_Move.WORD, 1:] = cost[row - 1, :-1] + _word_costs(lattice.candidates[row - 1], prompt)
        if joined := lattice.joined.get(row - 2):
            by_move[_Move.JOINED, 1:] = cost[row - 2, :-1] + _PAUSE_INSIDE_COST + _word_costs(joined, prompt)
        best_moves[row] = by_move.argmin(axis=0)
        after_skipping = by_move.min(axis=0) + skipping_costs
        skipped_from[row] = after_skipping.argmin(axis=1)
        cost[row] = after_skipping.min(axis=1)
    return _Path(float(cost[-1, -1]), _backtrack(lattice, prompt, best_moves, skipped_from))


def _backtrack(lattice: _Lattice, prompt: Sequence[str], best_moves: Ints, skipped_from: Ints) -> list[Match]:
    matches = []
    row = len(lattice.candidates)
    place = len(prompt)
    while row > 0:
        place = skipped_from[row, place]
        move = best_moves[row, place]
        if move == _Move.EXTRA:
            row -= 1
            matches.append(Match(lattice.candidates[row], lattice.extras[row].label, in_place=False))
        elif move == _Move.WORD:
            row -= 1
            place -= 1
            matches.append(Match(lattice.candidates[row], prompt[place], in_place=True))
        else:
            row -= 2
            place -= 1
            matches.append(Match(lattice.joined[row], prompt[place], in_place=True))
    return matches[::-1]


def _word_costs(candidate: Candidate, prompt: Sequence[str]) -> Floats:
    """What it costs to take the candidate for each word of the prompt."""
    probabilities = np.array([candidate.probabilities[word] for word in prompt])
    benefit_of_doubt = _UNFAMILIAR_SHARE * candidate.probabilities[None] + _MISHEARD_PROBABILITY
    # A sound too short for a word gets almost none of it.
    benefit_of_doubt *= candidate.share_of_a_word**4
    return -np.log(probabilities + benefit_of_doubt + 1e-9)


def _skipping_costs(words: int) -> Floats:
    """`[to, from]` is the cost of moving between two places in the prompt with no sound."""
    places = np.arange(words + 1)
    skipped = places[:, None] - places
    costs = np.minimum(skipped * _SKIPPED_COST, _SKIPPED_STRETCH_COST)
    costs[-1] = np.minimum(costs[-1], _STOPPED_EARLY_COST)
    return np.where(skipped < 0, math.inf, costs)
