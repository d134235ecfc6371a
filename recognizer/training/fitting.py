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
from recognizer.training.augmentation.noise import NoiseBank
from recognizer.training.augmentation.strings import BATCH_SHAPES, StringMaker
from recognizer.training.checks import is_check_due
from recognizer.training.examples import Example, ExampleSampler
from recognizer.training.export import export_onnx
from recognizer.training.network import build_network, tagging_loss

Batch = tuple[Floats, Floats]

_CHECKS = 10
_REPLAYED_BATCHES = 48
_STEPS_PER_WARMUP_STEP = 25
_FINAL_LEARNING_RATE_SHARE = 0.01
_WEIGHT_DECAY = 0.05
_LARGEST_GRADIENT_NORM = 1.0
# The last layer's kernel and bias.
_HEAD_ARRAYS = 2


@dataclass(frozen=True)
class Recipe:
    """How long and how hard to train a tagger."""

    steps: int
    learning_rate: float
    # Above 1, recent batches are replayed between new ones, since making a batch can cost more than a step.
    steps_per_batch: int = 1
    # The share of each target that comes from the starting model, so that what it knew is kept.
    teacher_share: float = 0.0
    cached_clips: int = 2048
    seed: int = 0
    threads: int = 1


@dataclass(frozen=True)
class TrainingData:
    """A vocabulary, its clips, recorded noises, and factors on some speakers' chances of being drawn."""

    labels: tuple[str, ...]
    train: Sequence[Example]
    validation: Sequence[Example]
    noises: Sequence[Floats] = ()
    speaker_weights: Mapping[str, float] = field(default_factory=dict)


class TaggerTrainer:
    """A tagger in training. With another vocabulary than `start`'s, all but its last layer carries over."""

    def __init__(self, name: str, data: TrainingData, recipe: Recipe, start: Bundle | None = None) -> None:
        keras.utils.set_random_seed(recipe.seed)
        self.data = data
        self.recipe = recipe
        self.network = build_network(name, len(data.labels))
        self._teacher = None
        if start is None:
            self._base = Bundle(name, data.labels, b"", [], mel_filters(MEL_SCALES[name]), Levelling())
        elif start.labels == data.labels:
            self._base = start
            self.network.set_weights(start.weights)
            if recipe.teacher_share:
                self._teacher = Tagger(start, threads=recipe.threads)
        else:
            self._base = Bundle(name, data.labels, b"", [], start.mel_filters, start.levelling, heard=start.heard)
            new_head = self.network.get_weights()[-_HEAD_ARRAYS:]
            self.network.set_weights([*start.weights[:-_HEAD_ARRAYS], *new_head])
        base = self._base
        self.front_end: FrontEnd = build_front_end(name, base.mel_filters, base.levelling, threads=recipe.threads)

    def run(self, monitor: Monitor) -> None:
        """Take the recipe's steps. The accuracies reported count the 20 ms steps inside words of augmented strings."""
        steps = self.recipe.steps
        self.network.compile(_optimizer(self.recipe), tagging_loss, jit_compile=False)
        with threadpool_limits(1, "blas"):
            validation = self._validation_batches()
            losses = []
            for step, batch in enumerate(self._batches(), start=1):
                self.network.reset_metrics()
                losses.append(float(self.network.train_on_batch(*batch)))
                monitor.step(step, steps)
                if is_check_due(step, steps, checks=_CHECKS):
                    validation_scores = self._loss_and_accuracy(validation) if validation else (None, None)
                    _, accuracy = self._loss_and_accuracy([batch])
                    monitor.check(Check(step, float(np.mean(losses)), accuracy, *validation_scores))
                    losses.clear()

    def bundle(self, *, new_share: float = 1.0) -> Bundle:
        """The network as it stands, exported.

        Below 1, `new_share` averages the weights with the starting model's, which keeps what that one did well.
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
        rng = np.random.default_rng(seed)
        sampler = ExampleSampler(examples, self.data.speaker_weights, cached_clips=self.recipe.cached_clips)
        return StringMaker(self.data.labels, sampler, NoiseBank(rng, self.data.noises, sampler), rng)

    def _validation_batches(self) -> list[Batch]:
        if not self.data.validation:
            return []
        maker = self._maker(self.data.validation, seed=0)
        batches = (maker.batch(*shape) for shape in BATCH_SHAPES)
        return [(self.front_end(power), targets) for power, targets in batches]

    def _batches(self) -> Iterator[Batch]:
        """A batch for each step. The next is made on a thread while the network learns from this one."""
        steps_per_batch = self.recipe.steps_per_batch
        maker = self._maker(self.data.train, self.recipe.seed + 1)
        rng = np.random.default_rng(self.recipe.seed)
        recent: deque[Batch] = deque(maxlen=_REPLAYED_BATCHES if steps_per_batch > 1 else 1)
        with ThreadPoolExecutor(1) as thread:
            next_batch = thread.submit(self._batch, maker, 0)
            for step in range(self.recipe.steps):
                if step % steps_per_batch:
                    features, targets = recent[rng.integers(len(recent))]
                else:
                    features, targets = next_batch.result()
                    next_batch = thread.submit(self._batch, maker, step // steps_per_batch + 1)
                    recent.append((features.astype(np.float16), targets))
                yield features.astype(np.float32), targets

    def _batch(self, maker: StringMaker, number: int) -> Batch:
        power, targets = maker.batch(*BATCH_SHAPES[number % len(BATCH_SHAPES)])
        features = self.front_end(power).astype(np.float32)
        if self._teacher:
            _blend_in(targets, self._teacher.logits(features), self.recipe.teacher_share)
        return features, targets

    def _loss_and_accuracy(self, batches: list[Batch]) -> tuple[float, float]:
        losses = []
        right = []
        for features, targets in batches:
            logits = self.network.predict_on_batch(features)
            losses.append(float(np.mean(keras.ops.convert_to_numpy(tagging_loss(targets, logits)))))
            true_tags = targets[..., :-POSITIONS].argmax(axis=-1)
            predicted_tags = logits[..., :-POSITIONS].argmax(axis=-1)
            right.append((true_tags == predicted_tags)[true_tags >= FIRST_WORD])
        return float(np.mean(losses)), float(np.concatenate(right).mean())


def _optimizer(recipe: Recipe) -> keras.optimizers.Optimizer:
    """AdamW, with a linear warm-up and then a cosine decay."""
    warmup = max(1, recipe.steps // _STEPS_PER_WARMUP_STEP)
    schedule = keras.optimizers.schedules.CosineDecay(
        initial_learning_rate=0.0,
        decay_steps=recipe.steps - warmup + 1,
        alpha=_FINAL_LEARNING_RATE_SHARE,
        warmup_target=recipe.learning_rate,
        warmup_steps=warmup,
    )
    optimizer = keras.optimizers.AdamW(schedule, weight_decay=_WEIGHT_DECAY, global_clipnorm=_LARGEST_GRADIENT_NORM)
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    return optimizer


def _blend_in(targets: Floats, teacher_logits: Floats, share: float) -> None:
    """Move the targets towards the teacher's tags, in place.

    Only where it agrees with the label: its mistakes are what the new clips should mend.
    """
    tags = targets[..., :-POSITIONS]
    teacher_tags = softmax(teacher_logits[..., :-POSITIONS], axis=-1)
    agrees = tags.argmax(axis=-1) == teacher_tags.argmax(axis=-1)
    tags[agrees] += share * (teacher_tags - tags)[agrees]
