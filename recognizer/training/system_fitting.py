"""From labelled clips to a system's bundle."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from scipy.special import log_softmax

from recognizer.audio import Floats, Ints
from recognizer.models.bundle import Bundle, Calibration
from recognizer.progress import Monitor
from recognizer.system import Lesson, System, Words
from recognizer.training.examples import Example

# These systems hold all their clips in memory.
_MOST_CLIPS, _MOST_VALIDATION_CLIPS = 10_000, 500
_TEMPERATURES = np.geomspace(1e-3, 1e3, 121)


def fit_system(
    system: System,
    labels: tuple[str, ...],
    train: Sequence[Example],
    validation: Sequence[Example],
    *,
    seed: int,
    monitor: Monitor,
) -> Bundle:
    rng = np.random.default_rng(seed)

    def described(examples: Sequence[Example], most: int) -> Words:
        words = [example for example in examples if example.label is not None]
        drawn = [words[index] for index in sorted(rng.permutation(len(words))[:most])]
        indices = np.array([labels.index(str(example.label)) for example in drawn], int)
        return Words([system.describe(example.load()) for example in drawn], indices)

    lesson = Lesson(
        described(train, _MOST_CLIPS), described(validation, _MOST_VALIDATION_CLIPS), len(labels), seed, monitor
    )
    monitor.note(clips=len(lesson.train))
    learned = system.fit(lesson)
    known = lesson.validation if len(lesson.validation) else described(train, 100)
    scores = np.array(list(map(system.scorer(learned), known.features)), np.float64)
    return Bundle(
        system.name,
        labels,
        learned.onnx,
        learned.arrays,
        calibration=Calibration(_temperature(scores, known.labels)),
        settings=asdict(system),
    )


def _temperature(scores: Floats, labels: Ints) -> float:
    """Turns distances and likelihoods alike into probabilities. It changes no answer."""
    # As if one more clip had been wrong, or a flawless validation set would make every answer certain.
    doubt = 1 / (len(labels) + 2)
    targets = (1 - doubt) * np.eye(scores.shape[1])[labels] + doubt / scores.shape[1]
    return float(min(_TEMPERATURES, key=lambda heat: -(targets * log_softmax(scores / heat, axis=1)).sum()))
