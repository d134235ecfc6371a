"""A folder and a zip look the same from here: a set of names, with nothing reachable outside it."""

import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from django.utils.translation import gettext as _

from arqam.errors import Refused
from recognizer.audio.decoding import SUFFIXES

MAX_ZIP_FILES = 200_000
MAX_ZIP_BYTES = 20 * 2**30


@dataclass(frozen=True)
class Member:
    size: int
    open: Callable[[], IO[bytes]]

    def read(self, limit: int) -> bytes:
        if self.size > limit:
            raise Refused(_("The file is too large: the limit is %(megabytes)d MB.") % {"megabytes": limit // 2**20})
        return self.opening(self.size)

    def opening(self, length: int) -> bytes:
        try:
            with self.open() as file:
                return file.read(length)
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise Refused(_("The file cannot be read: %(cause)s") % {"cause": error}) from error


Folder = dict[str, Member]


def is_audio(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def clean_name(name: str) -> str:
    return str(PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/")))


def _is_clutter(name: str) -> bool:
    """Hidden files, macOS resource forks and Office lock files."""
    return any(part.startswith((".", "__MACOSX", "~$")) for part in PurePosixPath(name).parts)


def _open_binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def open_folder(root: Path) -> Folder:
    root, members = root.resolve(), {}
    for directory, _subfolders, names in os.walk(root):
        for path in (Path(directory) / name for name in names):
            name = clean_name(os.fsencode(path.relative_to(root)).decode(errors="backslashreplace").replace("\\x", "%"))
            if not _is_clutter(name) and path.is_file() and path.resolve().is_relative_to(root):
                members[name] = Member(path.stat().st_size, partial(_open_binary, path))
    return dict(sorted(members.items()))


def open_zip(file: IO[bytes] | Path) -> Folder:
    """Members are read in memory and never extracted, so their names cannot place a file anywhere."""
    try:
        # Zips made on macOS hold UTF-8 names without saying so.
        archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError as error:
        raise Refused(
            _("The zip's file names are not UTF-8. Zip it again with 7-Zip, or import the folder.")
        ) from error
    except (zipfile.BadZipFile, OSError, NotImplementedError) as error:
        raise Refused(_("This is not a folder or a whole zip file.")) from error
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    if len(entries) > MAX_ZIP_FILES or sum(entry.file_size for entry in entries) > MAX_ZIP_BYTES:
        message = _("The zip is too large: the limits are %(files)d files and %(gigabytes)d GB unpacked.")
        raise Refused(message % {"files": MAX_ZIP_FILES, "gigabytes": MAX_ZIP_BYTES // 2**30})
    members = {clean_name(entry.filename): Member(entry.file_size, partial(archive.open, entry)) for entry in entries}
    return {name: member for name, member in sorted(members.items()) if not _is_clutter(name)}


def open_path(path: Path) -> Folder:
    if not path.exists():
        raise Refused(f"There is no folder or zip at {path}.")
    return open_folder(path) if path.is_dir() else open_zip(path)
