"""Folders and files for work in progress.

Each is locked for as long as its process lives, so one that is not locked was left by a stop, and can go at once.
"""

import contextlib
import fcntl
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from django.conf import settings

PREFIX = ".partial-"

# A link to work that has to be on another disk.
_ELSEWHERE = ".elsewhere"


@contextlib.contextmanager
def folder(parent: Path | None = None) -> Iterator[Path]:
    """A private, empty folder under `parent`, which is the scratch folder or another that is swept."""
    path, lock = _make_locked(parent or settings.SCRATCH_DIR, partial(Path.mkdir, mode=0o700))
    try:
        yield path
    finally:
        _remove(path)
        os.close(lock)


@contextlib.contextmanager
def file(parent: Path) -> Iterator[Path]:
    """Like `folder`, for one empty file."""
    path, lock = _make_locked(parent, partial(Path.touch, mode=0o600, exist_ok=False))
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)
        os.close(lock)


@contextlib.contextmanager
def folder_outside(parent: Path) -> Iterator[Path]:
    """A private, empty folder beside a user's own file, which sweeping the scratch folder also finds."""
    with folder() as record:
        path = parent.resolve() / record.name
        (record / _ELSEWHERE).symlink_to(path)
        path.mkdir(mode=0o700)
        yield path


def sweep(parent: Path, pattern: str = "*") -> None:
    """Remove whatever no living process is working in."""
    for path in parent.glob(pattern):
        with contextlib.suppress(FileNotFoundError, BlockingIOError):
            lock = _lock(path)
            try:
                _remove(path)
            finally:
                os.close(lock)


def _make_locked(parent: Path, make: Callable[[Path], None]) -> tuple[Path, int]:
    while True:
        path = parent / f"{PREFIX}{secrets.token_hex(8)}"
        make(path)
        # A sweep may take it in the moment before it is locked.
        with contextlib.suppress(FileNotFoundError, BlockingIOError):
            lock = _lock(path)
            if path.exists():
                return path, lock
            os.close(lock)


def _lock(path: Path) -> int:
    lock = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(lock)
        raise
    return lock


def _remove(path: Path) -> None:
    if not path.is_dir():
        path.unlink(missing_ok=True)
        return
    link = path / _ELSEWHERE
    if link.is_symlink() and link.readlink().name == path.name:
        shutil.rmtree(link.readlink(), ignore_errors=True)
    shutil.rmtree(path, ignore_errors=True)
