"""Run the benchmarks: `python -m benchmarks [PART ...]`. Each part is a module with a `run(corpora)`."""

import argparse
import importlib
import os
from pathlib import Path

from threadpoolctl import threadpool_limits

from recognizer.training.starters.corpora import Corpora

PARTS = (
    "accuracy",
    "strings",
    "strangers",
    "splitting",
    "denoising",
    "copies",
    "speed",
    "live",
    "retraining",
    "crowd",
    "vocabularies",
    "instant",
    "desk",
    "tuning",
    "leaderboard",
    "perceptrons",
    "zero_shot",
    "uci",
    "starting",
    "prediction",
    "importing",
    "load",
    "ceiling",
    "storage",
    "outages",
    "pages",
    "snapshots",
    "exports",
    "backups",
)

parser = argparse.ArgumentParser()
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
corpora = Corpora(Path(os.environ.get("ARQAM_CORPORA", "../shared/corpora")).resolve())
chosen = parser.parse_args().parts or PARTS
if set(chosen) - set(PARTS):
    parser.error(f"Choose from {', '.join(PARTS)}.")
if not corpora.root.is_dir():
    parser.error("Set ARQAM_CORPORA as docs/corpora.md describes.")
with threadpool_limits(1):
    for part in chosen:
        print(f"\n## {part}\n", flush=True)
        importlib.import_module(f"benchmarks.{part}").run(corpora)
