"""Reading and writing thousands of stored files, without paying a round trip or a flush for each in turn."""

import ctypes
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, TypeVar

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from arqam.jobs.batches import batched
from arqam.jobs.parallel import map_ahead
from arqam.storage import scratch

T = TypeVar("T")
R = TypeVar("R")

_REQUESTS_AT_ONCE = 8
_FILES_PER_FLUSH = 2000

# Opens the content that is to be stored under a key.
Source = Callable[[str], IO[bytes]]


def call_each(call: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map`, for a function that calls storage. A bucket is sent several requests at once."""
    if isinstance(default_storage, FileSystemStorage):
        yield from map(call, items)
        return
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        yield from map_ahead(threads, call, items, ahead=2 * _REQUESTS_AT_ONCE)


def open_each(keys: Iterable[str]) -> Iterator[tuple[str, File | None]]:
    """Each key with its file, which the caller closes, or with None if storage has none."""
    return call_each(_open, keys)


def _open(key: str) -> tuple[str, File | None]:
    try:
        return key, default_storage.open(key)
    except FileNotFoundError:
        return key, None


def save_each(keys: Iterable[str], source: Source) -> Iterator[str]:
    """Store a file under each key, whole or not at all, and yield the key. `source` may be called from any thread."""
    if isinstance(default_storage, FileSystemStorage):
        for batch in batched(keys, _FILES_PER_FLUSH):
            _save_locally(default_storage, batch, source)
            yield from batch
        return

    def save(key: str) -> str:
        with source(key) as content:
            return default_storage.save(key, File(content))

    yield from call_each(save, keys)


def _save_locally(storage: FileSystemStorage, keys: list[str], source: Source) -> None:
    """As `LocalStorage` saves one file, but with one flush for them all."""
    targets = [storage.path(key) for key in keys]
    for parent in set(map(os.path.dirname, targets)):
        Path(parent).mkdir(parents=True, exist_ok=True)
    with scratch.folder(Path(storage.location)) as folder:
        partials = [f"{folder}/{number}" for number in range(len(keys))]
        for key, partial in zip(keys, partials, strict=True):
            with source(key) as content, open(partial, "xb", opener=_privately) as file:
                shutil.copyfileobj(content, file)
        _flush_disk_of(folder)
        for partial, target in zip(partials, targets, strict=True):
            os.replace(partial, target)  # noqa: PTH105 (a Path costs as much as the call)


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _flush_disk_of(folder: Path) -> None:
    library = ctypes.CDLL(None, use_errno=True)
    if not hasattr(library, "syncfs"):
        os.sync()
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        if library.syncfs(descriptor):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    finally:
        os.close(descriptor)
