"""The training worker's side of a run, which itself happens in a process of its own.

TensorFlow is not fork-safe, and never gives memory back.
"""

import signal
import subprocess
import sys

from django.db.models import Exists, OuterRef

from arqam.errors import ErrorCode
from arqam.jobs import leases
from arqam.jobs.models import JobStatus
from arqam.training.models import ModelVersion, Purpose, TrainingRun

_LONGEST_ERROR = 2000


def run_in_a_process(run_id: int) -> None:
    """Claim a run and have it trained. A process that dies fails its own attempt, and no other."""
    with leases.claimed(TrainingRun, run_id) as run:
        if run is None:
            return
        command = [sys.executable, "-P", "-m", "arqam", "train", "--run", str(run.pk), str(run.attempts)]
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        # A run stopped along with the server is left to its lease, and starts again after the next start.
        if result.returncode not in (0, -signal.SIGTERM):
            leases.finish(run, JobStatus.FAILED, error=_cause(run, result), error_code=ErrorCode.CRASHED)


def run_replacements() -> None:
    """Train the waiting runs that replace a live model which learned from a withdrawn voice."""
    tainted = ModelVersion.objects.filter(bundle=OuterRef("campaign__live_bundle"), run__snapshot__tainted=True)
    waiting = TrainingRun.objects.filter(Exists(tainted), status=JobStatus.QUEUED, purpose=Purpose.LIVE)
    for run_id in list(waiting.order_by("pk").values_list("pk", flat=True)):
        run_in_a_process(run_id)


def _cause(run: TrainingRun, result: subprocess.CompletedProcess[str]) -> str:
    if result.returncode < 0:
        return f"The run was killed by signal {-result.returncode}, perhaps for lack of memory."
    # The trainer notes an exception on the row. What a library prints last may be anything.
    noted = TrainingRun.objects.filter(pk=run.pk).values_list("error", flat=True).first()
    return (noted or result.stderr.strip().rpartition("\n")[2])[:_LONGEST_ERROR]
