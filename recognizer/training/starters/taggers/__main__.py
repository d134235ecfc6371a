"""Rebuild the starters from the corpora: `python -m recognizer.training.starters.taggers`, from a checkout.

It also writes the rehearsal, the fingerprints of the recordings that the starters heard, and each fold's model.
Each stage keeps its result in the work folder, so the same command resumes a stopped run.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from recognizer.dsp.known_recordings import STARTERS_FILE, KnownRecordings
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.starter_files import STARTERS_FOLDER
from recognizer.training import rehearsal
from recognizer.training.examples import Example
from recognizer.training.starters.corpora import FOLDS, Corpora
from recognizer.training.starters.stages import set_up_tensorflow
from recognizer.training.starters.synthetic_speech import synthetic_speech
from recognizer.training.starters.taggers.folds import save_fold
from recognizer.training.starters.taggers.pools import SPEECH_FOLDER
from recognizer.training.starters.taggers.schedule import train
from recognizer.training.starters.taggers.thresholds import calibrated


def build(name: str, corpora: Corpora, work: Path) -> None:
    """Train and calibrate one starter and its folds' models, and write their files."""
    folds, shipped = calibrated(*train(name, corpora, work), corpora)
    for fold, bundle in enumerate(folds):
        save_fold(bundle, fold)
    heard = frozenset(example.load().digest() for example in _heard(corpora))
    # `lstm` is the default, which a program may open at every start.
    (STARTERS_FOLDER / f"{name}.arqam").write_bytes(replace(shipped, heard=heard).to_bytes(compressed=name != "lstm"))


def write_shared_files(corpora: Corpora, work: Path) -> None:
    """The files that both starters share."""
    rehearsed = rehearsal.Rehearsal(*synthetic_speech(work / SPEECH_FOLDER))
    (STARTERS_FOLDER / rehearsal.FILE_NAME).write_bytes(rehearsed.to_bytes())
    known = KnownRecordings.of(example.load() for example in _heard(corpora))
    (STARTERS_FOLDER / STARTERS_FILE).write_bytes(known.to_bytes())


def _heard(corpora: Corpora) -> list[Example]:
    """Every Arabic clip by the people trained on. Those kept out of training mark a heard speaker just as well."""
    examples = corpora.digits("train")
    for fold in range(FOLDS):
        examples += corpora.other_words("train", fold)
    return examples + corpora.wild(calibration=True) + corpora.wild(calibration=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=TAGGER_NAMES, help="whisper-lstm goes on from the first stage of lstm")
    parser.add_argument("--work", type=Path, default=Path("build/taggers"), help="empty it to start afresh")
    arguments = parser.parse_args()
    corpora = Corpora(Path(os.environ.get("ARQAM_CORPORA", "")))
    if not (corpora.root / "common-voice").is_dir():
        parser.error("Set ARQAM_CORPORA to the folder of corpora that docs/corpora.md describes.")
    set_up_tensorflow()
    names = [arguments.only] if arguments.only else TAGGER_NAMES
    with threadpool_limits(1):
        if "lstm" in names:
            write_shared_files(corpora, arguments.work)
        for name in names:
            build(name, corpora, arguments.work)


if __name__ == "__main__":
    main()
