"""Train the encoder's network to give the teacher's targets, by squared error."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops
from tqdm import tqdm

from recognizer.audio import Floats
from recognizer.training.starters.encoder.degradation import Batch, Degrader
from recognizer.training.starters.encoder.network import build_encoder, named_weights
from recognizer.training.starters.encoder.recipe import Recipe

# Short stretches are like clips of one word, with both edges in reach. Long ones are like a note or a stream.
_STRETCH_STEPS = (64, 128, 128)
_WARM_UP_UPDATES = 50
_CHECKPOINT_UPDATES = 250
_SAMPLE_STRETCHES = 192
_SAMPLE_SEED = 1


class Trapezoid(keras.optimizers.schedules.LearningRateSchedule):
    """The learning rate rises, holds, and falls to nothing. Until it falls, a run can still be made longer."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe

    def __call__(self, step: Any) -> Any:
        done = ops.cast(step, "float32")
        rising = (done + 1) / _WARM_UP_UPDATES
        falling = (self._recipe.updates - done) / self._recipe.cooling_updates
        return self._recipe.learning_rate * ops.minimum(ops.minimum(rising, falling), 1.0)


class HalfPrecisionMuon(keras.optimizers.Muon):
    """Orthogonalises each update in bfloat16, which is precise enough for that and twice as quick."""

    def zeropower_via_newtonschulz5(self, x: Any, steps: int) -> Any:
        tall = x.shape[0] > x.shape[1]
        x = ops.transpose(x) if tall else x
        x = ops.cast(x / (ops.sqrt(ops.sum(x * x)) + 1e-7), "bfloat16")
        for _ in range(steps):
            gram = ops.matmul(x, ops.transpose(x))
            x = self.muon_a * x + ops.matmul(self.muon_b * gram + self.muon_c * ops.matmul(gram, gram), x)
        return ops.cast(ops.transpose(x) if tall else x, "float32")


class Distillation:
    """One run of training.

    Each update's batch depends only on the seed and its number, so resuming changes nothing but rounding.
    """

    def __init__(self, recipe: Recipe, training: Degrader, validation: Degrader) -> None:
        self._recipe = recipe
        self._training = training
        self._validation = _sample(validation)
        keras.utils.set_random_seed(recipe.seed)
        self.network = build_encoder(recipe.architecture, dtype="mixed_bfloat16")
        self.network.compile(self._optimizer(), "mean_squared_error", jit_compile=False)
        self.network.optimizer.build(self.network.trainable_variables)

    def run(self, checkpoint: Path) -> None:
        """Train to the end, from `checkpoint` if it exists, and keep that file up to date."""
        if checkpoint.exists():
            self._restore(checkpoint)
        done = int(self.network.optimizer.iterations.numpy())
        with tqdm(total=self._recipe.updates, initial=done, desc="encoder", mininterval=60) as bar:
            for update, batch in enumerate(self._batches(done), start=done + 1):
                self.network.train_on_batch(batch.features, batch.targets, batch.weights)
                bar.update()
                if update % _CHECKPOINT_UPDATES == 0:
                    self._save(checkpoint)
                    bar.write(f"{update}: validation loss {self.validation_loss():.4f}")
        self._save(checkpoint)

    def validation_loss(self) -> float:
        batch = self._validation
        return float(self.network.test_on_batch(batch.features, batch.targets, batch.weights))

    def standardised_weights(self) -> dict[str, Floats]:
        """The weights, scaled so that each output has a mean of 0 and a spread of 1 on training speech.

        The teacher's first components are ten times as large as its last, and would drown them in a distance.
        """
        batch = _sample(self._training)
        speech = np.asarray(self.network.predict_on_batch(batch.features), np.float32)[batch.weights == 1]
        weights = named_weights(self.network)
        weights["output/kernel"] = weights["output/kernel"] / speech.std(axis=0)
        weights["output/bias"] = (weights["output/bias"] - speech.mean(axis=0)) / speech.std(axis=0)
        return weights

    def _optimizer(self) -> keras.optimizers.Optimizer:
        recipe = self._recipe
        return HalfPrecisionMuon(
            Trapezoid(recipe), weight_decay=recipe.weight_decay, exclude_layers=["output"], global_clipnorm=1.0
        )

    def _batch(self, index: int) -> Batch:
        steps = _STRETCH_STEPS[index % len(_STRETCH_STEPS)]
        rng = np.random.default_rng([self._recipe.seed, index])
        return self._training.batch(rng, count=self._recipe.batch_steps // steps, steps=steps)

    def _batches(self, first: int) -> Iterator[Batch]:
        """The next batch is made while the network learns from this one."""
        with ThreadPoolExecutor(1) as maker:
            coming = maker.submit(self._batch, first)
            for index in range(first, self._recipe.updates):
                batch = coming.result()
                coming = maker.submit(self._batch, index + 1)
                yield batch

    def _variables(self) -> list[keras.Variable]:
        return self.network.weights + self.network.optimizer.variables

    def _save(self, checkpoint: Path) -> None:
        partial = checkpoint.with_suffix(".partial.npz")
        np.savez(partial, *(variable.numpy() for variable in self._variables()))
        partial.replace(checkpoint)

    def _restore(self, checkpoint: Path) -> None:
        with np.load(checkpoint) as stored:
            for variable, name in zip(self._variables(), stored.files, strict=True):
                variable.assign(stored[name])


def _sample(degrader: Degrader) -> Batch:
    """A large batch that is the same every time."""
    return degrader.batch(np.random.default_rng(_SAMPLE_SEED), count=_SAMPLE_STRETCHES, steps=max(_STRETCH_STEPS))
