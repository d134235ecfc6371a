"""Adapt a starter to an instance's own clips, in bounded time and memory, with no outside corpus."""

import math
from collections import Counter
from dataclasses import replace

from recognizer.models.bundle import Bundle, Calibration
from recognizer.progress import Monitor
from recognizer.training import rehearsal
from recognizer.training.fitting import Fitting, Material, Recipe

_KNOWN_WORDS = {
    "lstm": Recipe(steps=400, learning_rate=6e-4, reuse=2, keep=0.5),
    "whisper-lstm": Recipe(steps=300, learning_rate=5e-4, reuse=4, keep=0.5),
}
_NEW_WORDS = {
    "lstm": Recipe(steps=600, learning_rate=3e-3, reuse=2),
    "whisper-lstm": Recipe(steps=400, learning_rate=3e-3, reuse=4),
}
# The new weights' share of the result. The rest is the starter's, which keeps its voices and its rejection.
_ADAPTED_SHARE = 0.55
_REHEARSED_SHARE = 0.3
# A new vocabulary has no recorded non-words to calibrate on, and losing a real word is the worse error.
_LENIENT = Calibration(temperature=1.0, other_bias=-2.0)


def recipe_for(name: str, *, known_words: bool, clips: int) -> Recipe:
    recipe = (_KNOWN_WORDS if known_words else _NEW_WORDS)[name]
    # A few clips of known words have taught all they can long before the full run ends.
    return replace(recipe, steps=min(recipe.steps, 40 + clips) if known_words else recipe.steps, threads=2)


def retrain(starter: Bundle, material: Material, recipe: Recipe, *, known_words: bool, monitor: Monitor) -> Bundle:
    """`known_words` is false for another language's digits, even though their labels are the starter's."""
    if known_words:
        fitting = Fitting(starter.name, _with_rehearsal(material), recipe, starter)
    else:
        fitting = Fitting(starter.name, material, recipe, replace(starter, labels=()))
    fitting.run(monitor)
    return fitting.bundle(new_share=_ADAPTED_SHARE) if known_words else replace(fitting.bundle(), calibration=_LENIENT)


def _with_rehearsal(material: Material) -> Material:
    """Speakers are drawn by the square root of their clips, which this undoes to give the rehearsal a fixed share."""
    rehearsed = rehearsal.load_rehearsal()
    others = sum(math.sqrt(clips) for clips in Counter(example.speaker for example in material.train).values())
    weight = _REHEARSED_SHARE / (1 - _REHEARSED_SHARE) * others / math.sqrt(len(rehearsed))
    return replace(material, train=[*material.train, *rehearsed], speaker_shares={rehearsal.SPEAKER: weight})
