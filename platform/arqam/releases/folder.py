"""Where a release's files are written: a folder or a zip. Every file's checksum goes into SHA256SUMS."""

import hashlib
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZipInfo

from django.conf import settings

from arqam.storage.spilling import SpilledList
from arqam.storage.zips import LargeZip

CHECKSUMS = "SHA256SUMS"

_READABLE_FILE = 0o100644 << 16
_IN_MEMORY_BYTES = 2**20


class ReleaseFolder(ABC):
    @abstractmethod
    def write(self, name: str, content: bytes | Iterable[bytes]) -> str:
        """Write a new file, whole or from its chunks, and return its checksum."""

    @abstractmethod
    def read(self, name: str) -> bytes:
        """A file that has been written."""

    def write_lines(self, name: str, lines: Iterable[str]) -> str:
        return self.write(name, (f"{line}\n".encode() for line in lines))


class WholeRelease(ReleaseFolder):
    """A release's outermost folder."""

    def __init__(self) -> None:
        self._checksum_lines = SpilledList[bytes]()

    def write(self, name: str, content: bytes | Iterable[bytes]) -> str:
        digest = hashlib.sha256()

        def digested(chunk: bytes) -> bytes:
            digest.update(chunk)
            return chunk

        self._store(name, digested(content) if isinstance(content, bytes) else map(digested, content))
        checksum = digest.hexdigest()
        self._checksum_lines.append(f"{checksum}  {name}\n".encode())
        return checksum

    def write_checksums(self) -> None:
        """Call it last."""
        self._store(CHECKSUMS, self._checksum_lines)

    @abstractmethod
    def _store(self, name: str, content: bytes | Iterable[bytes]) -> None: ...


class OnDisk(WholeRelease):
    def __init__(self, root: Path) -> None:
        super().__init__()
        self._root = root

    def read(self, name: str) -> bytes:
        return (self._root / name).read_bytes()

    def _store(self, name: str, content: bytes | Iterable[bytes]) -> None:
        path = self._root / name
        try:
            file = path.open("xb")
        except FileNotFoundError:
            path.parent.mkdir(parents=True)
            file = path.open("xb")
        with file:
            file.writelines([content] if isinstance(content, bytes) else content)


class InZip(WholeRelease):
    def __init__(self, archive: LargeZip) -> None:
        super().__init__()
        self._archive = archive

    def read(self, name: str) -> bytes:
        return self._archive.read(name)

    def _store(self, name: str, content: bytes | Iterable[bytes]) -> None:
        entry = ZipInfo(name)
        entry.external_attr = _READABLE_FILE
        if isinstance(content, bytes):
            self._archive.writestr(entry, content)
            return
        # The chunks may be made from other members, which cannot be read while one is being written.
        with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=str(settings.SCRATCH_DIR)) as whole:
            for chunk in content:
                whole.write(chunk)
            self._archive.add(entry, whole)


class Subfolder(ReleaseFolder):
    """A folder of a release that is laid out like a release itself. Its checksums are with the rest."""

    def __init__(self, parent: ReleaseFolder, name: str) -> None:
        self._parent = parent
        self._name = name

    def write(self, name: str, content: bytes | Iterable[bytes]) -> str:
        return self._parent.write(f"{self._name}/{name}", content)

    def read(self, name: str) -> bytes:
        return self._parent.read(f"{self._name}/{name}")
