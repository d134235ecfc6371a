"""A tagger's lattice: the sounds that it found, and the other ways to cut them.

In a string, a faint sound is usually a word, a long one may be a word said twice, and two short ones may be one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from recognizer.audio import Floats
from recognizer.dsp.activity import runs
from recognizer.dsp.percentiles import median
from recognizer.models.bundle import Calibration
from recognizer.models.model import Sound
from recognizer.models.tagger import NOISE_SWELLS_DB, Tagging, calibrated, context_bias
from recognizer.models.tags import OTHER, POSITIONS, SILENCE
from recognizer.strings.lattice import Arc, Lattice

_SHORTEST_HALF_STEPS = 8
_MOST_PIECES = 4
_LONGEST_INNER_PAUSE_STEPS = 8
# A stretch that the tagger passed over is looked at again if it is this long, and silence is no likelier than this.
_SHORTEST_MISSED_STEPS = 5
_DOUBTFUL_SILENCE = np.log(0.6)
# A faint sound may be a word only within a second of a clear one, and if the clear ones are not far louder.
_NEAR_STEPS = 50
_FAR_BELOW_THE_WORDS_DB = 16.0

# In nats, for taking some steps as one sound. They were fitted to make the validation speakers' numbers likeliest.
_SOUND_REWARD = 2.9
_SPLIT_COST = 3.5
_JOIN_COST = 0.7
_ODD_LENGTH_COST = 2.2
# Neighbouring steps say much the same, so each counts for only a part of its log probability.
_SPEECH_WEIGHT = 0.13
_ONE_TAG_WEIGHT = 0.04
_POSITION_WEIGHT = 0.55

# In a string, a clear word is right more often than its probability says, and a doubtful one less often.
_DOUBTFUL_SHARPNESS = 0.8
_CLEAR_SHARPNESS = 1.5
_CLARITY_POWER = 4


@dataclass(frozen=True)
class _Piece:
    """A sound or half of one. `sound` is its number."""

    steps: slice
    sound: int
    ends_it: bool = True


def string_lattice(tagging: Tagging, calibration: Calibration) -> Lattice:
    """Node i lies before piece i."""
    clear = tagging.sounds
    if not clear:
        return []
    pieces = list(_pieces(tagging, sorted(clear + _possible_words(tagging), key=lambda steps: steps.start)))
    usual_steps = median([steps.stop - steps.start for steps in clear])
    stretches = list(_stretches(pieces))
    sounds = _sounds(tagging, [steps for _, steps in stretches], calibration)
    lattice = [Arc(node, node + 1, 0.0, None) for node in range(len(pieces))]
    for (nodes, steps), sound in zip(stretches, sounds, strict=True):
        last = pieces[nodes[-1]]
        cost = _JOIN_COST * (last.sound - pieces[nodes[0]].sound) + (0 if last.ends_it else _SPLIT_COST)
        cost += _ODD_LENGTH_COST * np.log((steps.stop - steps.start) / usual_steps) ** 2
        weight = _SOUND_REWARD + _evidence(tagging, steps) - cost
        lattice.append(Arc(nodes.start, nodes.stop, weight, sound, _sharpness(sound)))
    return sorted(lattice, key=lambda arc: arc.start)


def _possible_words(tagging: Tagging) -> list[slice]:
    """The faint and the missed sounds that could belong to the string. The others are the background's own swells."""
    clear = tagging.sounds
    faint = [steps for steps, is_faint in tagging.candidates if is_faint]
    usual_db = median([tagging.rise[steps].max() for steps in clear])
    quietest_db = min(NOISE_SWELLS_DB, usual_db - _FAR_BELOW_THE_WORDS_DB)
    is_near = np.zeros(len(tagging.rise), bool)
    for steps in clear:
        is_near[max(0, steps.start - _NEAR_STEPS) : steps.stop + _NEAR_STEPS] = True
    doubtful = faint + _missed(tagging, clear + faint)
    return [steps for steps in doubtful if is_near[steps].any() and tagging.rise[steps].max() >= quietest_db]


def _missed(tagging: Tagging, found: list[slice]) -> list[slice]:
    doubtful = tagging.tags[:, SILENCE] < _DOUBTFUL_SILENCE
    for steps in found:
        doubtful[steps] = False
    return [
        steps for steps in runs(doubtful, bridge=POSITIONS - 1) if steps.stop - steps.start >= _SHORTEST_MISSED_STEPS
    ]


def _pieces(tagging: Tagging, sounds: list[slice]) -> Iterator[_Piece]:
    """Each sound that is long enough is parted where it best reads as two."""
    for number, steps in enumerate(sounds):
        if steps.stop - steps.start < 2 * _SHORTEST_HALF_STEPS:
            yield _Piece(steps, number)
            continue
        tags = tagging.tags[steps, OTHER:]
        positions = tagging.positions[steps]
        as_two = _as_one_word(tags, positions) + _as_one_word(tags[::-1], positions[::-1, ::-1])[::-1]
        cut = steps.start + _SHORTEST_HALF_STEPS + int(as_two[_SHORTEST_HALF_STEPS:-_SHORTEST_HALF_STEPS].argmax())
        yield _Piece(slice(steps.start, cut), number, ends_it=False)
        yield _Piece(slice(cut, steps.stop), number)


def _stretches(pieces: list[_Piece]) -> Iterator[tuple[range, slice]]:
    """Each run of pieces that could be one sound, with its steps."""
    for first, piece in enumerate(pieces):
        for last in range(first, min(first + _MOST_PIECES, len(pieces))):
            if last > first and pieces[last].steps.start - pieces[last - 1].steps.stop > _LONGEST_INNER_PAUSE_STEPS:
                break
            yield range(first, last + 1), slice(piece.steps.start, pieces[last].steps.stop)


def _sounds(tagging: Tagging, stretches: list[slice], calibration: Calibration) -> list[Sound]:
    """What each stretch might be, in the context of the clear sounds around it."""
    scores = np.array([tagging.scores(steps) for steps in stretches])
    clear = tagging.sounds
    biases = context_bias(np.array([tagging.scores(steps) for steps in clear]), calibration)
    scores[:, 0] += np.interp(_middles(stretches), _middles(clear), biases)
    return list(map(Sound, map(tagging.span, stretches), calibrated(scores, calibration)))


def _sharpness(sound: Sound) -> float:
    clarity = float(sound.probabilities.max()) ** _CLARITY_POWER
    return _DOUBTFUL_SHARPNESS + (_CLEAR_SHARPNESS - _DOUBTFUL_SHARPNESS) * clarity


def _middles(stretches: list[slice]) -> list[float]:
    return [(steps.start + steps.stop) / 2 for steps in stretches]


def _evidence(tagging: Tagging, steps: slice) -> float:
    """How much better these steps read as one sound than as silence."""
    tags = tagging.tags[steps]
    speech = np.logaddexp.reduce(tags[:, OTHER:], axis=1).sum()
    return float(
        _SPEECH_WEIGHT * (speech - tags[:, SILENCE].sum())
        + _ONE_TAG_WEIGHT * (tags[:, OTHER:].sum(axis=0).max() - speech)
        + _POSITION_WEIGHT * _through_positions(tagging.positions[steps])[-1]
    )


def _as_one_word(tags: Floats, positions: Floats) -> Floats:
    """For each n from 0, the best score of the first n steps as a whole word."""
    return np.r_[0, tags.cumsum(axis=0).max(axis=1)] + _through_positions(positions)


def _through_positions(positions: Floats) -> Floats:
    """For each n from 0, the best score of the first n steps as a beginning, a middle and an end."""
    sums = np.zeros((POSITIONS, len(positions) + 1))
    sums[:, 1:] = positions.cumsum(axis=0).T
    best = np.full(len(positions) + 1, -np.inf)
    best[0] = 0
    for in_position in sums:
        best[1:] = in_position[1:] + np.maximum.accumulate(best - in_position)[:-1]
        best[0] = -np.inf
    return best
