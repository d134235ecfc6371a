"""Training a Keras classifier on inputs of one size, and serving it without Keras."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from recognizer.audio import Floats, Ints
from recognizer.models.runtime import open_session
from recognizer.progress import Check
from recognizer.system import Lesson, Scorer
from recognizer.training.checks import is_check_due

_CHECKS = 30
# A larger batch is taken in parts of this size, so that memory does not grow with it.
_MOST_AT_ONCE = 512
_LARGEST_SCORE = 1e6


def fit_network(
    build: Callable[[], Any],
    optimizer: Callable[..., Any],
    loss: str,
    lesson: Lesson,
    *,
    steps: int,
    batch_size: int,
    keep_best: bool,
) -> bytes:
    """Train the network that `build` makes, report its curves, and return it as ONNX.

    `optimizer` makes a Keras optimizer from keyword options. `loss` is "cross-entropy", on logits, or the name of a
    Keras loss. A `batch_size` of 0 is the whole set. `keep_best` returns the weights of the best validation.
    """
    import keras

    from recognizer.training.export import export_onnx
    from recognizer.training.network import device

    keras.utils.set_random_seed(lesson.seed)
    lesson.monitor.note(device=device())
    batch_size = min(batch_size or len(lesson.train), len(lesson.train))
    parts = math.ceil(batch_size / _MOST_AT_ONCE)
    network = build()
    network.compile(
        optimizer(gradient_accumulation_steps=parts if parts > 1 else None),
        keras.losses.CategoricalCrossentropy(from_logits=True) if loss == "cross-entropy" else loss,
        metrics=["categorical_accuracy"],
        jit_compile=False,
    )
    inputs = np.stack(lesson.train.features)
    one_hot = np.eye(lesson.vocabulary_size, dtype=np.float32)
    batches = _batches(len(inputs), batch_size, lesson.seed)
    best_merit = (-1.0, 0.0)
    best_weights = None
    since_check = []
    for step in range(1, steps + 1):
        for part in np.array_split(next(batches), parts):
            network.reset_metrics()
            since_check.append(network.train_on_batch(inputs[part], one_hot[lesson.train.labels[part]]))
        lesson.monitor.step(step, steps)
        if not is_check_due(step, steps, checks=_CHECKS):
            continue
        train_loss, train_accuracy = np.mean(since_check, axis=0).tolist()
        since_check.clear()
        if not lesson.validation:
            lesson.monitor.check(Check(step, train_loss, train_accuracy))
            continue
        validation_loss, validation_accuracy = _validate(network, lesson)
        lesson.monitor.check(Check(step, train_loss, train_accuracy, validation_loss, validation_accuracy))
        merit = (validation_accuracy, -validation_loss)
        if keep_best and merit > best_merit:
            best_merit = merit
            best_weights = network.get_weights()
    if best_weights:
        network.set_weights(best_weights)
    return export_onnx(network)


def _validate(network: Any, lesson: Lesson) -> tuple[float, float]:
    """The loss and the accuracy on the validation clips."""
    targets = np.eye(lesson.vocabulary_size, dtype=np.float32)[lesson.validation.labels]
    network.reset_metrics()
    loss, accuracy = network.test_on_batch(np.stack(lesson.validation.features), targets)
    return float(loss), float(accuracy)


def _batches(clips: int, size: int, seed: int) -> Iterator[Ints]:
    """Full batches of indices, shuffled afresh for each epoch, without end."""
    rng = np.random.default_rng(seed)
    while True:
        yield from rng.permutation(clips)[: clips // size * size].reshape(-1, size)


def steps_for(epochs: int, batch_size: int, lesson: Lesson) -> int:
    """The number of steps in so many epochs. A `batch_size` of 0 is the whole set."""
    return epochs * max(1, len(lesson.train) // (batch_size or len(lesson.train)))


def network_scorer(onnx: bytes) -> Scorer:
    """Score one clip's features with the ONNX graph from `fit_network`."""
    session = open_session(onnx, threads=1)
    name = session.get_inputs()[0].name

    def score(features: Floats) -> Floats:
        scores = session.run(None, {name: features[None].astype(np.float32)})[0][0]
        # A learning rate that is too high leaves weights that are not numbers.
        return np.nan_to_num(scores).clip(-_LARGEST_SCORE, _LARGEST_SCORE)

    return score
