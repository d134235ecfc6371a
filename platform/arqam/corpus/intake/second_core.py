"""A process that works through takes beside a large import. It ends with its input, even if the import is killed."""

import contextlib
import subprocess
import sys
from collections.abc import Callable, Iterator

import django
from threadpoolctl import threadpool_limits

HandOver = Callable[[object], None]


@contextlib.contextmanager
def second_core() -> Iterator[HandOver]:
    """Start the process, and yield a function that hands it a take's id. The import finishes what it does not."""
    with subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, bufsize=0) as process:

        def hand_over(take_id: object) -> None:
            assert process.stdin
            with contextlib.suppress(BrokenPipeError):
                process.stdin.write(f"{take_id}\n".encode())

        yield hand_over


if __name__ == "__main__":
    django.setup()
    from arqam.corpus.intake.cutting import process_unless_withdrawn

    with threadpool_limits(1), contextlib.suppress(KeyboardInterrupt):
        for line in sys.stdin:
            process_unless_withdrawn(line.strip())
