"""Zips of any number of files, in the memory that a few would take."""

import shutil
from collections.abc import Iterator
from typing import IO, Any, Literal
from zipfile import ZipFile, ZipInfo

from arqam.storage.spilling import SpilledDict

_CHUNK_BYTES = 2**20


class _WrittenEntries:
    """Stands in for the list from which `ZipFile` writes its directory. A zip that is only read needs none."""

    def __init__(self, by_name: SpilledDict[ZipInfo], *, is_needed: bool) -> None:
        self._by_name = by_name
        self._is_needed = is_needed
        self._count = 0

    def append(self, _entry: ZipInfo) -> None:
        self._count += self._is_needed

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[ZipInfo]:
        return self._by_name.values() if self._is_needed else iter(())


class LargeZip(ZipFile):
    """A `ZipFile` whose directory waits on disk, in `entries`. That takes the place of `namelist` and `infolist`."""

    def __init__(self, file: IO[bytes], mode: Literal["r", "w"] = "r") -> None:
        self.entries = SpilledDict[ZipInfo]()
        self._written = _WrittenEntries(self.entries, is_needed=mode == "w")
        super().__init__(file, mode)

    def __setattr__(self, name: str, value: Any) -> None:
        # `ZipFile` makes these two and fills them in one call, so they cannot be replaced afterwards.
        if name == "NameToInfo":
            value = self.entries
        elif name == "filelist":
            value = self._written
        super().__setattr__(name, value)

    def add(self, entry: ZipInfo, content: IO[bytes]) -> None:
        """Copy an open file of any size into the zip."""
        entry.file_size = content.seek(0, 2)
        content.seek(0)
        with self.open(entry, "w") as member:
            shutil.copyfileobj(content, member, _CHUNK_BYTES)
