"""Mapping a function over a long stream, several items at once, with the answers in order and few of them held."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import django
from threadpoolctl import threadpool_limits

T = TypeVar("T")
R = TypeVar("R")

# Beyond these, the one process that hands out the work could not keep them busy.
_MOST_PROCESSES = 8
_ITEMS_PER_PROCESS = 3

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


def map_ahead(executor: Executor, function: Callable[[T], R], items: Iterable[T], *, ahead: int) -> Iterator[R]:
    """Like `executor.map`, which would read every item before its first answer."""
    waiting: deque[Future[R]] = deque()
    for item in items:
        waiting.append(executor.submit(function, item))
        if len(waiting) >= ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def on_every_core(*, is_worthwhile: bool) -> Iterator[Map]:
    """Yields a `map` that runs in a process for each core, for work that holds Python's lock too much for threads.

    They take about a second to start. The function must be importable, and leave the database alone.
    """
    processes = min(cores(), _MOST_PROCESSES)
    if not is_worthwhile or processes == 1:
        yield map
        return
    # Or a file in the working folder could stand in for one of Python's own modules.
    os.environ["PYTHONSAFEPATH"] = "1"
    # A fork would inherit locks that other threads hold.
    executor = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start)
    try:
        yield partial(map_ahead, executor, ahead=processes * _ITEMS_PER_PROCESS)
    finally:
        executor.shutdown(cancel_futures=True)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # For the numerical libraries that are yet to be loaded, and then for those that are.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threadpool_limits(1)
    django.setup()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
