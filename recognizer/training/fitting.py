"""Fit a tagger to strings made from labelled clips. Starters and retraining share this one path."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import keras
import numpy as np
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from recognizer.audio import Floats
from recognizer.dsp.spectrum import mel_filters
from recognizer.models.bundle import Bundle
from recognizer.models.front_ends import MEL_SCALES, FrontEnd, Levelling, build_front_end
from recognizer.models.tagger import Tagger
from recognizer.models.tags import FIRST_WORD, POSITIONS
from recognizer.progress import Check, Monitor
from recognizer.training.augmentation.strings import BATCH_SHAPES, StringMaker
from recognizer.training.augmentation.surroundings import Noises
from recognizer.training.examples import Example, Voices
from recognizer.training.export import export_onnx
from recognizer.training.network import build_network, tagging_loss

Batch = tuple[Floats, Floats]

_CHECKS = 10
_REPLAYED_BATCHES = 48


@dataclass(frozen=True)
class Recipe:
    steps: int
    learning_rate: float
    # Steps taken for each new batch. Whisper's encoder costs more than a step, so its batches are replayed.
    reuse: int = 1
    # The share of each target that comes from the starting model, so that what it knew is kept.
    keep: float = 0.0
    cached_clips: int = 2048
    seed: int = 0
    threads: int = 1


@dataclass(frozen=True)
class Material:
    labels: tuple[str, ...]
    train: Sequence[Example]
    validation: Sequence[Example]
    noises: Sequence[Floats] = ()
    speaker_shares: Mapping[str, float] = field(default_factory=dict)


class Fitting:
    """A network in training. With another vocabulary than `start`'s, all but its last layer carries over."""

    def __init__(self, name: str, material: Material, recipe: Recipe, start: Bundle | None = None) -> None:
        keras.utils.set_random_seed(recipe.seed)
        self.material, self.recipe = material, recipe
        self.network = build_network(name, len(material.labels))
        self._teacher = None
        if start is None:
            self._base = Bundle(name, material.labels, b"", [], mel_filters(MEL_SCALES[name]), Levelling())
        elif start.labels == material.labels:
            self._base = start
            self.network.set_weights(start.weights)
            self._teacher = Tagger(start, threads=recipe.threads) if recipe.keep else None
        else:
            self._base = Bundle(name, material.labels, b"", [], start.mel_filters, start.levelling, heard=start.heard)
            self.network.set_weights([*start.weights[:-2], *self.network.get_weights()[-2:]])
        base = self._base
        self.front_end: FrontEnd = build_front_end(name, base.mel_filters, base.levelling, threads=recipe.threads)

    def run(self, monitor: Monitor) -> None:
        """Accuracies count the 20 ms steps inside words of noisy, altered strings."""
        steps = self.recipe.steps
        warmup = max(1, steps // 25)
        schedule = keras.optimizers.schedules.CosineDecay(
            0.0, steps - warmup + 1, alpha=0.01, warmup_target=self.recipe.learning_rate, warmup_steps=warmup
        )
        optimizer = keras.optimizers.AdamW(schedule, weight_decay=0.05, global_clipnorm=1.0)
        optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
        self.network.compile(optimizer, tagging_loss, jit_compile=False)
        with threadpool_limits(1, "blas"):
            validation = self._validation_batches()
            losses = []
            for step, batch in enumerate(self._batches(), start=1):
                self.network.reset_metrics()
                losses.append(float(self.network.train_on_batch(*batch)))
                monitor.step(step, steps)
                if step * _CHECKS // steps > (step - 1) * _CHECKS // steps:
                    held_out = self._measure(validation) if validation else (None, None)
                    monitor.check(Check(step, float(np.mean(losses)), self._measure([batch])[1], *held_out))
                    losses.clear()

    def bundle(self, *, new_share: float = 1.0) -> Bundle:
        """Below 1, `new_share` averages the weights with the starting model's, which keeps what that one did well.

        Weights are stored at half precision, and the served graph is built from those same values.
        """
        weights = self.network.get_weights()
        if new_share < 1:
            pairs = zip(weights, self._base.weights, strict=True)
            weights = [new_share * new + (1 - new_share) * old.astype(new.dtype) for new, old in pairs]
        stored: list[Floats] = [np.asarray(array, np.float16) for array in weights]
        self.network.set_weights(stored)
        return replace(self._base, onnx=export_onnx(self.network), weights=stored)

    def _maker(self, examples: Sequence[Example], seed: int) -> StringMaker:
        rng, material = np.random.default_rng(seed), self.material
        voices = Voices(examples, material.speaker_shares, cached_clips=self.recipe.cached_clips)
        return StringMaker(material.labels, voices, Noises(rng, material.noises, voices), rng)

    def _validation_batches(self) -> list[Batch]:
        if not self.material.validation:
            return []
        maker = self._maker(self.material.validation, seed=0)
        return [(self.front_end(power), targets) for power, targets in (maker.batch(*shape) for shape in BATCH_SHAPES)]

    def _batches(self) -> Iterator[Batch]:
        """The next batch is made on a thread while the network learns from this one."""
        maker = self._maker(self.material.train, self.recipe.seed + 1)
        rng = np.random.default_rng(self.recipe.seed)
        recent: deque[Batch] = deque(maxlen=_REPLAYED_BATCHES if self.recipe.reuse > 1 else 1)
        with ThreadPoolExecutor(1) as thread:
            coming = thread.submit(self._batch, maker, 0)
            for step in range(self.recipe.steps):
                if step % self.recipe.reuse:
                    features, targets = recent[rng.integers(len(recent))]
                else:
                    features, targets = coming.result()
                    coming = thread.submit(self._batch, maker, step // self.recipe.reuse + 1)
                    recent.append((features.astype(np.float16), targets))
                yield features.astype(np.float32), targets

    def _batch(self, maker: StringMaker, number: int) -> Batch:
        power, targets = maker.batch(*BATCH_SHAPES[number % len(BATCH_SHAPES)])
        features = self.front_end(power).astype(np.float32)
        if self._teacher:
            _blend_in(targets, self._teacher.logits(features), self.recipe.keep)
        return features, targets

    def _measure(self, batches: list[Batch]) -> tuple[float, float]:
        losses, right = [], []
        for features, targets in batches:
            logits = self.network.predict_on_batch(features)
            losses.append(float(np.mean(keras.ops.convert_to_numpy(tagging_loss(targets, logits)))))
            wanted, found = targets[..., :-POSITIONS].argmax(axis=-1), logits[..., :-POSITIONS].argmax(axis=-1)
            right.append((wanted == found)[wanted >= FIRST_WORD])
        return float(np.mean(losses)), float(np.concatenate(right).mean())


def _blend_in(targets: Floats, teacher_logits: Floats, share: float) -> None:
    """Follow the teacher only where it agrees with the label: its mistakes are what the new clips should mend."""
    tags, taught = targets[..., :-POSITIONS], softmax(teacher_logits[..., :-POSITIONS], axis=-1)
    agrees = tags.argmax(axis=-1) == taught.argmax(axis=-1)
    tags[agrees] += share * (taught - tags)[agrees]
