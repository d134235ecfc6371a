"""Keep a set of child processes running, and take them all down together."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field

_GRACE_SECONDS = 5
_POLL_SECONDS = 0.2
# A child that stops sooner than this is started again after a longer wait each time.
_SETTLED_SECONDS = 20
_FIRST_BACKOFF_SECONDS = 0.5
_LONGEST_BACKOFF_SECONDS = 30


@dataclass
class Child:
    name: str
    command: list[str]
    inherited_files: tuple[int, ...] = ()
    process: subprocess.Popen[bytes] | None = None
    started_at: float = 0.0
    start_after: float = 0.0
    backoff: float = _FIRST_BACKOFF_SECONDS

    def signal_group(self, number: int) -> None:
        if self.process:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, number)


@dataclass
class Supervisor:
    children: list[Child]
    report: Callable[[str], None]
    _stopping: bool = field(default=False, init=False)

    def run(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._stop)
        try:
            while not self._stopping:
                for child in self.children:
                    self._tend(child)
                time.sleep(_POLL_SECONDS)
        finally:
            self._take_down()

    def _stop(self, *_: object) -> None:
        self._stopping = True

    def _tend(self, child: Child) -> None:
        now = time.monotonic()
        if child.process and child.process.poll() is not None:
            # Its own children would otherwise live on beside the replacement's.
            child.signal_group(signal.SIGKILL)
            crashed_early = now - child.started_at < _SETTLED_SECONDS
            child.backoff = (
                min(child.backoff * 2, _LONGEST_BACKOFF_SECONDS) if crashed_early else _FIRST_BACKOFF_SECONDS
            )
            self.report(f"{child.name} stopped with status {child.process.returncode}; starting it again.")
            child.process = None
            child.start_after = now + child.backoff
        if child.process is None and now >= child.start_after:
            # The pipe on standard input closes if this process is killed outright, which ends the child too.
            child.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "arqam.server.tethered", *child.command],
                stdin=subprocess.PIPE,
                pass_fds=child.inherited_files,
                start_new_session=True,
            )
            child.started_at = now

    def _take_down(self) -> None:
        """A job cut short here is taken up again after the next start."""
        for child in self.children:
            child.signal_group(signal.SIGTERM)
        deadline = time.monotonic() + _GRACE_SECONDS
        for child in self.children:
            if child.process:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.process.wait(max(0, deadline - time.monotonic()))
                child.signal_group(signal.SIGKILL)
                child.process.wait()
