"""From a recording, or a tagger's frame scores, to the string that was said."""

from collections.abc import Collection
from dataclasses import dataclass
from math import exp, log

import numpy as np

from recognizer.audio import Audio, Span
from recognizer.models.bundle import Calibration
from recognizer.models.model import Model, Prediction, summarise
from recognizer.models.tagger import Tagger, Tagging, clear_sounds
from recognizer.strings.constraints import Constraints
from recognizer.strings.cutting import string_lattice
from recognizer.strings.lattice import Lattice, chain, normalised, without_words
from recognizer.strings.search import Hypothesis, likeliest_strings
from recognizer.strings.spelling import Code

# A reading that breaks a constraint counts for this share of its probability, since the speaker may have slipped.
# With less, over 1% of the validation speakers' slips passed as valid, through a line in noise at 10 dB.
_SLIP_ODDS = 1 / 6
# A wrong length says nothing of the check digit. To be bent, it must be mended and then pass that by chance.
_CHANCE_OF_A_CHECKSUM = 1 / 10

_FREE_WIDTH = 32
_CONSTRAINED_WIDTH = 200


@dataclass(frozen=True)
class Alternative:
    """One reading, with the chance that it is what was said. `breaks` names the options that it does not meet."""

    text: str
    confidence: float
    breaks: list[str]


@dataclass(frozen=True)
class Reading(Prediction):
    """A prediction, with its words as one string. `text` is None, with no confidence, if none is acceptable.

    `unrecognised` has the sounds that were heard and taken for no word.
    """

    text: str | None
    text_confidence: float
    alternatives: list[Alternative]
    unrecognised: list[Span]


def read_string(model: Model, audio: Audio, constraints: Constraints, *, retired: Collection[str] = ()) -> Reading:
    """What any model hears in a recording. A `retired` word counts as a sound outside the vocabulary."""
    if isinstance(model, Tagger):
        return read_tagging(model.tag(audio), model.bundle.calibration, constraints, retired=retired)
    # Here, so that a program which runs only a tagger starts without it.
    from recognizer.classifier import Classifier

    assert isinstance(model, Classifier)
    sounds = model.sounds(audio, several=constraints.expects_several_words)
    return _read_lattice(chain(sounds), constraints, retired)


def read_tagging(
    tagging: Tagging, calibration: Calibration, constraints: Constraints, *, retired: Collection[str] = ()
) -> Reading:
    """The string in a tagger's frame scores."""
    sounds = clear_sounds(tagging, calibration)
    # A lone word, or other talk, is judged just as when the model is calibrated and scored.
    is_string = constraints.expects_several_words or sum(sound.likeliest is not None for sound in sounds) > 1
    return _read_lattice(string_lattice(tagging, calibration) if is_string else chain(sounds), constraints, retired)


def _read_lattice(lattice: Lattice, constraints: Constraints, retired: Collection[str]) -> Reading:
    labels = constraints.speller.labels
    if retired:
        lattice = without_words(lattice, [place for place, label in enumerate(labels) if label in retired])
    strings = _search(normalised(lattice), constraints)
    chances = _chances(strings, constraints)
    ranked = sorted(strings, key=chances.__getitem__, reverse=True)
    best = ranked[0]
    by_sound = max(strings, key=lambda code: strings[code].score)
    is_valid = bool(best) and not constraints.broken(best)
    is_accepted = is_valid and (best == by_sound or not _is_likely_a_slip(chances, constraints))
    path = strings[best if is_accepted else by_sound].path()
    heard = summarise(labels, path)
    return Reading(
        label=heard.label,
        confidence=heard.confidence,
        probabilities={label: chance for label, chance in heard.probabilities.items() if label not in retired},
        words=heard.words,
        text=constraints.speller.text(best) if is_accepted else None,
        text_confidence=chances[best] if is_accepted else 0.0,
        alternatives=[
            Alternative(constraints.speller.text(code), chances[code], constraints.broken(code))
            for code in _listed(ranked, constraints)
        ],
        unrecognised=[sound.span for sound, place in path if place is None],
    )


def _search(lattice: Lattice, constraints: Constraints) -> dict[Code, Hypothesis]:
    """The likeliest strings of all, and the likeliest that meet the constraints."""
    strings = likeliest_strings(lattice, width=_FREE_WIDTH)
    if constraints.is_empty:
        return strings
    guided = likeliest_strings(lattice, width=_CONSTRAINED_WIDTH, may_begin_with=constraints.may_begin_with)
    return strings | {code: hypothesis for code, hypothesis in guided.items() if not constraints.broken(code)}


def _chances(strings: dict[Code, Hypothesis], constraints: Constraints) -> dict[Code, float]:
    """The chance that each string is what was said, given that speakers seldom break the constraints."""
    scores = np.array([hypothesis.score for hypothesis in strings.values()])
    weighted = scores + [log(_prior(code, constraints)) for code in strings]
    total = np.logaddexp.reduce(weighted)
    # The search left these behind, and few of them are valid.
    unseen = (1 - exp(np.logaddexp.reduce(scores))) * (1 if constraints.is_empty else _SLIP_ODDS)
    if unseen > 0:
        total = np.logaddexp(total, log(unseen))
    return dict(zip(strings, np.exp(weighted - total).tolist(), strict=True))


def _prior(code: Code, constraints: Constraints) -> float:
    broken = constraints.broken(code)
    # To say none of the words is no slip.
    if not broken or not code:
        return 1.0
    if "length" in broken and constraints.has_checksum:
        return _SLIP_ODDS * _CHANCE_OF_A_CHECKSUM
    return _SLIP_ODDS


def _is_likely_a_slip(chances: dict[Code, float], constraints: Constraints) -> bool:
    """Whether the invalid readings together outweigh the valid. Among many, a valid one turns up by chance."""
    return sum(chance if constraints.broken(code) else -chance for code, chance in chances.items() if code) > 0


def _listed(ranked: list[Code], constraints: Constraints) -> list[Code]:
    """The best readings. Given room, the best valid one is among them, however far behind it is."""
    with_words = [code for code in ranked if code]
    listed = with_words[: constraints.alternatives]
    valid = next((code for code in with_words if not constraints.broken(code)), None)
    if valid and valid not in listed and len(listed) > 1:
        listed[-1] = valid
    return listed
