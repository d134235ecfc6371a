"""What a run reports while it trains: to its row, for the site, and to TensorBoard."""

import hashlib
import time
from dataclasses import asdict
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from django.conf import settings

import recognizer
from arqam.jobs import leases
from arqam.jobs.progress import ProgressReporter
from arqam.training.models import TrainingRun
from recognizer.progress import Check, Monitor

_PERCENT_FOR_FITTING = 90
_PERCENT_WHILE_SCORING = 95
# JSON has no way to write the loss of a run that diverged.
_LARGEST_STORED_VALUE = 1e30
_SCALARS = {
    "loss": "loss/training",
    "accuracy": "accuracy/training",
    "validation_loss": "loss/validation",
    "validation_accuracy": "accuracy/validation",
}


class RunMonitor(Monitor):
    """Stores a run's progress, curves and notes, and passes its steps and checks on to `also`."""

    def __init__(self, run: TrainingRun, also: Monitor) -> None:
        self._run = run
        self._also = also
        self._progress = ProgressReporter(run)
        run.curves = []
        run.notes = {}

    def step(self, done: int, total: int) -> None:
        self._also.step(done, total)
        self.still_wanted(percent=_PERCENT_FOR_FITTING * done // total)

    def still_wanted(self, percent: int = _PERCENT_WHILE_SCORING) -> None:
        """Report progress. Raises `Abandoned` if the run was cancelled or taken over."""
        self._progress.report(percent=percent)

    def check(self, check: Check) -> None:
        self._also.check(check)
        point = {name: _storable(value) for name, value in asdict(check).items()}
        self._run.curves.append(point)
        leases.update(self._run, curves=self._run.curves)
        write_logs(log_folder(self._run), [point])

    def note(self, **facts: object) -> None:
        self._run.device = str(facts.pop("device", self._run.device))
        self._run.notes |= facts
        leases.update(self._run, device=self._run.device, notes=self._run.notes)


def _storable(value: float | None) -> float | None:
    if value is None:
        return None
    return value if abs(value) < _LARGEST_STORED_VALUE else None


def log_folder(run: TrainingRun) -> Path:
    return settings.DATA_DIR / "tensorboard" / f"run-{run.pk}-{run.model_name}"


def write_logs(folder: Path, points: list[dict[str, Any]]) -> None:
    """Add points of a run's curves to a TensorBoard folder."""
    from tensorboardX import SummaryWriter

    # The suffix keeps two writers within one second from sharing a file.
    with SummaryWriter(str(folder), filename_suffix=f".{time.time_ns()}") as writer:
        for point in points:
            for name, tag in _SCALARS.items():
                if point[name] is not None:
                    writer.add_scalar(tag, point[name], point["step"])


@cache
def code_version() -> str:
    """The release, and a digest of the recogniser's source and starters, which also tells checkouts apart."""
    root = Path(recognizer.__file__).parent
    digest = hashlib.sha256()
    for file in sorted(file for pattern in ("*.py", "*.arqam", "*.zip") for file in root.rglob(pattern)):
        digest.update(file.read_bytes())
    return f"{metadata.version('arqam')}+{digest.hexdigest()[:10]}"
