"""Rebuild the shipped encoder from the corpora: `python -m recognizer.training.starters.encoder`, from a checkout.

It needs 10 GB of memory. Each stage keeps its result in the work folder, so the same command resumes a stopped run.
"""

import argparse
import os
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from recognizer.models.encoder import FILE_NAME
from recognizer.starter_files import STARTERS_FOLDER
from recognizer.training.augmentation.noise import NoiseBank
from recognizer.training.examples import ExampleSampler
from recognizer.training.starters.corpora import Corpora
from recognizer.training.starters.encoder.degradation import Chances, Degrader, noise_bank
from recognizer.training.starters.encoder.graph import encoder_graph
from recognizer.training.starters.encoder.recipe import Recipe
from recognizer.training.starters.encoder.teacher import Reduction, load_teacher, teacher_states
from recognizer.training.starters.encoder.unlabelled_speech import Pieces, training_pieces, validation_pieces
from recognizer.training.starters.stages import Arrays, kept_arrays, set_up_tensorflow

RECIPE = Recipe(updates=10_000, cooling_updates=3500)

_PARTS = {"training": training_pieces, "validation": validation_pieces}
_TEACHER_THREADS = 2
_CACHED_CLIPS = 2048


def build(corpora: Corpora, work: Path, recipe: Recipe) -> bytes:
    """The encoder's ONNX file."""
    training, validation = _degraders(corpora, work, recipe)
    # oneDNN has the bfloat16 kernels, and this is read when TensorFlow is imported.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    set_up_tensorflow()
    from recognizer.training.starters.encoder.distillation import Distillation
    from recognizer.training.starters.encoder.network import check_against_keras

    distillation = Distillation(recipe, training, validation)
    distillation.run(work / "checkpoint.npz")
    encoder = encoder_graph(distillation.standardised_weights(), recipe.architecture)
    check_against_keras(encoder, corpora.digits("validation")[0].load())
    return encoder


def _degraders(corpora: Corpora, work: Path, recipe: Recipe) -> list[Degrader]:
    pieces = {part: _pieces(corpora, work, part, recipe.seed) for part in _PARTS}
    targets = _targets(work, pieces, recipe.architecture.outputs)
    rng = np.random.default_rng(recipe.seed)
    sampler = ExampleSampler(corpora.digits("train"), {}, cached_clips=_CACHED_CLIPS)
    noises = noise_bank(rng, NoiseBank(rng, corpora.training_noises(rooms=False), sampler), pieces["training"])
    return [Degrader(pieces[part], targets[part], noises, Chances()) for part in _PARTS]


def _pieces(corpora: Corpora, work: Path, part: str, seed: int) -> Pieces:
    return Pieces(
        **kept_arrays(work / f"{part}-pieces.npz", lambda: vars(_PARTS[part](corpora, np.random.default_rng(seed))))
    )


def _targets(work: Path, pieces: dict[str, Pieces], width: int) -> Arrays:
    def from_the_teacher() -> Arrays:
        teacher = load_teacher(threads=_TEACHER_THREADS)
        states = {part: teacher_states(teacher, pieces[part]) for part in _PARTS}
        reduction = Reduction.fit(states["training"], pieces["training"], width=width)
        return {part: reduction.targets(states[part], pieces[part]) for part in _PARTS}

    return kept_arrays(work / "targets.npz", from_the_teacher)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/encoder"), help="empty it to start afresh")
    parser.add_argument("--output", type=Path, default=STARTERS_FOLDER / FILE_NAME)
    arguments = parser.parse_args()
    corpora = Corpora(Path(os.environ.get("ARQAM_CORPORA", "")))
    if not (corpora.root / "common-voice").is_dir():
        parser.error("Set ARQAM_CORPORA to the folder of corpora that docs/corpora.md describes.")
    arguments.work.mkdir(parents=True, exist_ok=True)
    with threadpool_limits(1):
        arguments.output.write_bytes(build(corpora, arguments.work, RECIPE))


if __name__ == "__main__":
    main()
