"""Keeping a hung service from taking every thread that the site has."""

import contextlib
import threading
import time
from collections.abc import Iterator

from arqam.jobs.faults import Unavailable, is_passing_fault

# After a call has timed out, so that the requests which queued meanwhile do not each wait as long again.
_REST_SECONDS = 2
_NO_ANSWER = "The bucket is not answering."


class Bulkhead:
    """Lets a few calls through at once. The rest wait while the service answers, and are refused once it does not."""

    def __init__(self, calls: int, patience_seconds: float) -> None:
        self._free = calls
        self._patience_seconds = patience_seconds
        self._changed = threading.Condition()
        # When a call first had to wait, since the service last answered.
        self._unanswered_since: float | None = None
        self._rest_until = 0.0

    @contextlib.contextmanager
    def guard(self) -> Iterator[None]:
        """Wraps one call. Raises `Unavailable` in place of making it."""
        self._enter()
        began = time.monotonic()
        answered = True
        try:
            yield
        except Exception as error:
            answered = not is_passing_fault(error)
            if not answered and time.monotonic() - began > self._patience_seconds:
                self._rest_until = time.monotonic() + _REST_SECONDS
            raise
        finally:
            self._leave(answered=answered)

    def _enter(self) -> None:
        with self._changed:
            while not self._free:
                self._unanswered_since = self._unanswered_since or time.monotonic()
                seconds_left = self._unanswered_since + self._patience_seconds - time.monotonic()
                if seconds_left <= 0:
                    raise Unavailable(_NO_ANSWER)
                self._changed.wait(seconds_left)
            if time.monotonic() < self._rest_until:
                raise Unavailable(_NO_ANSWER)
            self._free -= 1

    def _leave(self, *, answered: bool) -> None:
        with self._changed:
            self._free += 1
            if answered:
                self._unanswered_since = None
            self._changed.notify_all()
