"""Rebuild a starter from the corpora: `python -m recognizer.training.starters.taggers NAME`, from a checkout.

The first stage never hears `arabic-digits-wild`, and is kept so that its score there can be reproduced. The second
goes on from it with that corpus added, and is the one that ships, with the rehearsal clips and the fingerprints of the
recordings that the starters heard. `--stage heard` trains nothing, and only writes those fingerprints.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from recognizer.dsp.known_recordings import STARTERS_FILE, KnownRecordings
from recognizer.models.bundle import DIGITS, Bundle
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.models.tagger import Tagger
from recognizer.progress import ProgressBar
from recognizer.training import rehearsal
from recognizer.training.calibration import calibrate
from recognizer.training.examples import Example
from recognizer.training.fitting import Recipe, TaggerTrainer, TrainingData
from recognizer.training.starters.corpora import WILD_SPEAKER, Corpora
from recognizer.training.starters.synthetic_speech import synthetic_examples

_SYNTHETIC_FOLDER = Path("build/speech")
_FIRST_STAGE_FOLDER = Path("benchmarks/before-wild")
_SHIPPED_FOLDER = Path("recognizer/starters")

_FIRST_STAGE = {
    "lstm": Recipe(steps=7000, learning_rate=3e-3, steps_per_batch=2, cached_clips=8192),
    "whisper-lstm": Recipe(steps=3600, learning_rate=2e-3, steps_per_batch=4, cached_clips=8192),
}
_SECOND_STAGE = {
    "lstm": Recipe(steps=3600, learning_rate=2e-3, steps_per_batch=2, cached_clips=8192, seed=1),
    "whisper-lstm": Recipe(steps=1600, learning_rate=1.2e-3, steps_per_batch=4, cached_clips=8192, seed=1),
}
# The wild corpus has no other words, so the second stage alone rejects them less surely than a blend with the first.
_SECOND_STAGE_SHARE = {"lstm": 0.75, "whisper-lstm": 0.5}
_REJECTED_SHARE = {"lstm": 0.88, "whisper-lstm": 0.92}
_SYNTHETIC_WEIGHT = 0.45
# The wild corpus counts as one speaker, and holds far more of them than all the others together.
_WILD_WEIGHT = 5.0


def build(name: str, corpora: Corpora, *, first_stage: Bundle | None) -> Bundle:
    """Train and calibrate the first stage, or, given that, the second."""
    recorded = corpora.digits("train") + corpora.other_words("train", unheard=False)
    if first_stage is None:
        recipe = _FIRST_STAGE[name]
        new_share = 1.0
    else:
        recipe = _SECOND_STAGE[name]
        new_share = _SECOND_STAGE_SHARE[name]
        recorded += _single_words(corpora.wild(calibration=False), first_stage)
    synthetic = synthetic_examples(_SYNTHETIC_FOLDER)
    data = TrainingData(
        labels=DIGITS,
        train=recorded + synthetic,
        validation=corpora.digits("validation"),
        noises=corpora.training_noises(rooms=first_stage is not None),
        speaker_weights={WILD_SPEAKER: _WILD_WEIGHT} | {example.speaker: _SYNTHETIC_WEIGHT for example in synthetic},
    )
    trainer = TaggerTrainer(name, data, recipe, first_stage)
    with tqdm(total=recipe.steps, desc=name, mininterval=5) as bar:
        trainer.run(ProgressBar(bar))
    heard = frozenset(example.load().digest() for example in _heard(corpora, wild=first_stage is not None))
    bundle = trainer.bundle(new_share=new_share)
    return _calibrated(replace(bundle, heard=heard), corpora)


def _heard(corpora: Corpora, *, wild: bool) -> list[Example]:
    """Every clip by the people trained on. Those kept out of training mark a heard speaker just as well."""
    examples = corpora.digits("train")
    examples += corpora.other_words("train", unheard=False) + corpora.other_words("train", unheard=True)
    if wild:
        examples += corpora.wild(calibration=True) + corpora.wild(calibration=False)
    return examples


def _single_words(examples: list[Example], first_stage: Bundle) -> list[Example]:
    """Leave out the clips that say their digit twice, which would train the model to join a repeated word."""
    tagger = Tagger(first_stage)
    return [example for example in examples if len(tagger.predict(example.load()).words) <= 1]


def _calibrated(bundle: Bundle, corpora: Corpora) -> Bundle:
    tagger = Tagger(bundle)
    words = corpora.digits("validation") + corpora.wild(calibration=True)
    others = corpora.other_words("train", unheard=True) + corpora.other_words("validation", unheard=True)
    calibration = calibrate(
        DIGITS,
        [(str(example.label), tagger.tag(example.load())) for example in words],
        [tagger.tag(example.load()) for example in others],
        rejected=_REJECTED_SHARE[bundle.name],
    )
    return replace(bundle, calibration=calibration)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=TAGGER_NAMES)
    parser.add_argument("--stage", choices=("1", "2", "heard"), help="run one stage only")
    arguments = parser.parse_args()
    corpora = Corpora(Path(os.environ.get("ARQAM_CORPORA", "")))
    if not (corpora.root / "arabic-digits").is_dir():
        parser.error("Set ARQAM_CORPORA to the folder of corpora that docs/corpora.md describes.")
    before_wild = _FIRST_STAGE_FOLDER / f"{arguments.name}.arqam"
    if arguments.stage in (None, "1"):
        before_wild.write_bytes(build(arguments.name, corpora, first_stage=None).to_bytes())
    if arguments.stage in (None, "2"):
        shipped = build(arguments.name, corpora, first_stage=Bundle.from_bytes(before_wild.read_bytes()))
        (_SHIPPED_FOLDER / before_wild.name).write_bytes(shipped.to_bytes())
        (_SHIPPED_FOLDER / rehearsal.FILE_NAME).write_bytes(
            rehearsal.pack_rehearsal(synthetic_examples(_SYNTHETIC_FOLDER))
        )
    if arguments.stage != "1":
        known = KnownRecordings.of(example.load() for example in _heard(corpora, wild=True))
        (_SHIPPED_FOLDER / STARTERS_FILE).write_bytes(known.to_bytes())


if __name__ == "__main__":
    main()
