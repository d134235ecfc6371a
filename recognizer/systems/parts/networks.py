"""Training a Keras classifier on inputs of one size, and serving it without Keras."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from recognizer.audio import Floats, Ints
from recognizer.models.runtime import open_session
from recognizer.progress import Check
from recognizer.system import Lesson, Scorer

_CHECKS = 30
# A larger batch is taken in parts of this size, so that memory does not grow with it.
_MOST_AT_ONCE = 512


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
    """Returns ONNX. A `batch_size` of 0 is the whole set. `keep_best` returns the weights of the best validation."""
    import keras

    from recognizer.training.export import export_onnx
    from recognizer.training.network import device

    keras.utils.set_random_seed(lesson.seed)
    lesson.monitor.note(device=device())
    batch_size = min(batch_size or len(lesson.train), len(lesson.train))
    parts = -(-batch_size // _MOST_AT_ONCE)
    network, one_hot = build(), np.eye(lesson.vocabulary_size, dtype=np.float32)
    criterion = keras.losses.CategoricalCrossentropy(from_logits=True) if loss == "cross-entropy" else loss
    stepper = optimizer(gradient_accumulation_steps=parts if parts > 1 else None)
    network.compile(stepper, criterion, metrics=["categorical_accuracy"], jit_compile=False)
    inputs, held_out = np.stack(lesson.train.features), lesson.validation
    best, best_weights, totals = (-1.0, 0.0), None, []
    for step, batch in zip(range(1, steps + 1), _batches(len(inputs), batch_size, lesson.seed), strict=False):
        for part in np.array_split(batch, parts):
            network.reset_metrics()
            totals.append(network.train_on_batch(inputs[part], one_hot[lesson.train.labels[part]]))
        lesson.monitor.step(step, steps)
        if step * _CHECKS // steps == (step - 1) * _CHECKS // steps:
            continue
        measured = []
        if len(held_out):
            network.reset_metrics()
            measured = network.test_on_batch(np.stack(held_out.features), one_hot[held_out.labels])
            if keep_best and (merit := (float(measured[1]), -float(measured[0]))) > best:
                best, best_weights = merit, network.get_weights()
        lesson.monitor.check(Check(step, *map(float, [*np.mean(totals, axis=0), *measured])))
        totals.clear()
    if best_weights:
        network.set_weights(best_weights)
    return export_onnx(network)


def _batches(clips: int, size: int, seed: int) -> Iterator[Ints]:
    rng = np.random.default_rng(seed)
    while True:
        yield from rng.permutation(clips)[: clips // size * size].reshape(-1, size)


def steps_for(epochs: int, batch_size: int, lesson: Lesson) -> int:
    return epochs * max(1, len(lesson.train) // (batch_size or len(lesson.train)))


def network_scorer(onnx: bytes) -> Scorer:
    session = open_session(onnx, threads=1)
    name = session.get_inputs()[0].name

    def score(features: Floats) -> Floats:
        # A learning rate that is too high leaves weights that are not numbers.
        return np.nan_to_num(session.run(None, {name: features[None].astype(np.float32)})[0][0]).clip(-1e6, 1e6)

    return score
