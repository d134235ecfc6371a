"""Adapt a starter to an instance's own clips, in bounded time and memory, with no outside corpus."""

import math
from collections import Counter
from dataclasses import replace

from recognizer.models.bundle import Bundle, Calibration
from recognizer.progress import Monitor
from recognizer.training import rehearsal
from recognizer.training.fitting import Recipe, TaggerTrainer, TrainingData

_KNOWN_WORDS = {
    "lstm": Recipe(steps=400, learning_rate=6e-4, steps_per_batch=2, teacher_share=0.5),
    "whisper-lstm": Recipe(steps=300, learning_rate=5e-4, steps_per_batch=4, teacher_share=0.5),
}
_NEW_WORDS = {
    "lstm": Recipe(steps=600, learning_rate=3e-3, steps_per_batch=2),
    "whisper-lstm": Recipe(steps=400, learning_rate=3e-3, steps_per_batch=4),
}
# The new weights' share of the result. The rest is the starter's, which keeps its voices and its rejection.
_ADAPTED_SHARE = 0.55
_REHEARSED_SHARE = 0.3
# A new vocabulary has no recorded non-words to calibrate on, and losing a real word is the worse error.
_LENIENT = Calibration(temperature=1.0, other_bias=-2.0)
_STEPS_BEYOND_CLIPS = 40
_THREADS = 2


def recipe_for(name: str, *, known_words: bool, clips: int) -> Recipe:
    """The default recipe for retraining the tagger `name` on so many clips."""
    if not known_words:
        return replace(_NEW_WORDS[name], threads=_THREADS)
    recipe = _KNOWN_WORDS[name]
    # A few clips of known words have given all they can long before the full run ends.
    return replace(recipe, steps=min(recipe.steps, clips + _STEPS_BEYOND_CLIPS), threads=_THREADS)


def retrain(starter: Bundle, data: TrainingData, recipe: Recipe, *, known_words: bool, monitor: Monitor) -> Bundle:
    """Train on from `starter`: gently if it knows the words, and with a new last layer if not.

    `known_words` is false for another language's digits, even though their labels are the starter's.
    """
    if known_words:
        trainer = TaggerTrainer(starter.name, _with_rehearsal(data), recipe, starter)
        trainer.run(monitor)
        return trainer.bundle(new_share=_ADAPTED_SHARE)
    trainer = TaggerTrainer(starter.name, data, recipe, replace(starter, labels=()))
    trainer.run(monitor)
    return replace(trainer.bundle(), calibration=_LENIENT)


def _with_rehearsal(data: TrainingData) -> TrainingData:
    """Add the rehearsal clips, weighted so that they are a fixed share of what is drawn."""
    rehearsed = rehearsal.load_rehearsal()
    clips_by_speaker = Counter(example.speaker for example in data.train)
    # Speakers are drawn by the square root of their clips.
    others = sum(math.sqrt(clips) for clips in clips_by_speaker.values())
    weight = _REHEARSED_SHARE / (1 - _REHEARSED_SHARE) * others / math.sqrt(len(rehearsed))
    return replace(data, train=[*data.train, *rehearsed], speaker_weights={rehearsal.SPEAKER: weight})
