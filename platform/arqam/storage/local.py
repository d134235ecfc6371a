"""Stored files in the data folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage
from werkzeug.wsgi import ClosingIterator

from arqam.storage import scratch

_CHUNK_BYTES = 2**18


class LocalStorage(FileSystemStorage):
    """Django's storage, over the data folder.

    Saving replaces a file in one step. A retried job rewrites its files while others may be reading them.
    """

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def keys_under(self, folder: str) -> Iterator[str]:
        """The key of every file in a folder, at any depth."""
        for directory, _folders, names in os.walk(self.path(folder)):
            inner = Path(directory).relative_to(self.location)
            yield from (f"{inner}/{name}" for name in names)

    def sizes_under(self, folder: str) -> Iterator[tuple[str, int]]:
        """`keys_under`, each with its size in bytes."""
        for key in self.keys_under(folder):
            with suppress(FileNotFoundError):
                yield key, self.size(key)

    def stream(self, name: str, start: int, stop: int) -> ClosingIterator:
        """A stretch of a file's bytes, read as they are wanted. Raises `FileNotFoundError` at once."""
        file = Path(self.path(name)).open("rb")  # noqa: SIM115 (the iterator closes it)
        file.seek(start)
        chunks = iter(lambda: file.read(min(_CHUNK_BYTES, stop - file.tell())), b"")
        return ClosingIterator(chunks, file.close)

    def _save(self, name: str, content: Any) -> str:
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        # Not in the scratch folder, which may be on another disk.
        with scratch.file(Path(self.location)) as partial:
            with partial.open("wb") as file:
                file.writelines(content.chunks())
                # The database row that promises this file must not reach the disk before it.
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        return name
