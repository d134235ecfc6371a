"""A list and a dictionary that wait on disk, so that work on a whole corpus takes no more memory than on a part.

Their files have no name, so only this process reads them, and nothing of them outlasts it.
"""

import os
import pickle
import sqlite3
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import IO, Any, Generic, TypeVar

from django.conf import settings

T = TypeVar("T")
Key = str | bytes | int

_ITEMS_IN_MEMORY = 500
_UPSERT = "INSERT INTO items VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value"


class SpilledList(Generic[T]):
    """Items that are appended, and then read in their order any number of times. They must not change once added."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._batch_sizes: list[int] = []
        self._latest: list[T] = []
        for item in items:
            self.append(item)

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile(dir=settings.SCRATCH_DIR)  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def append(self, item: T) -> None:
        self._latest.append(item)
        if len(self._latest) == _ITEMS_IN_MEMORY:
            self._batch_sizes.append(self._file.write(pickle.dumps(self._latest)))
            self._file.flush()
            self._latest = []

    def __len__(self) -> int:
        return len(self._batch_sizes) * _ITEMS_IN_MEMORY + len(self._latest)

    def __iter__(self) -> Iterator[T]:
        offset = 0
        for size in self._batch_sizes:
            yield from pickle.loads(os.pread(self._file.fileno(), size, offset))
            offset += size
        yield from self._latest


class SpilledDict(Generic[T]):
    """Values by key, in the order in which their keys were first set. Several threads may `get` at once."""

    def __init__(self, items: Iterable[tuple[Key, T]] = ()) -> None:
        # With no name, SQLite makes a file only once its cache is full, and unlinks that at once.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute("CREATE TABLE items (key UNIQUE, value)")
        self._lock = threading.Lock()
        self._database.executemany(_UPSERT, ((key, pickle.dumps(value)) for key, value in items))

    def __setitem__(self, key: Key, value: T) -> None:
        self._database.execute(_UPSERT, (key, pickle.dumps(value)))

    def setdefault(self, key: Key, value: T) -> T:
        if self._database.execute("INSERT OR IGNORE INTO items VALUES (?, ?)", (key, pickle.dumps(value))).rowcount:
            return value
        return pickle.loads(self._row(key)[0])

    def get(self, key: Key) -> T | None:
        row = self._row(key)
        return pickle.loads(row[0]) if row else None

    def __contains__(self, key: object) -> bool:
        return self._row(key) is not None

    def __iter__(self) -> Iterator[Any]:
        return (key for (key,) in self._database.execute("SELECT key FROM items ORDER BY rowid"))

    def items(self) -> Iterator[tuple[Any, T]]:
        return zip(self, self.values(), strict=True)

    def values(self, *, by_key: bool = False) -> Iterator[T]:
        """With `by_key`, in the order of their keys."""
        rows = self._database.execute(f"SELECT value FROM items ORDER BY {'key' if by_key else 'rowid'}")
        return (pickle.loads(value) for (value,) in rows)

    def _row(self, key: object) -> Any:
        with self._lock:
            return self._database.execute("SELECT value FROM items WHERE key = ?", (key,)).fetchone()


def spilled_set(keys: Iterable[Key]) -> SpilledDict[None]:
    return SpilledDict((key, None) for key in keys)
