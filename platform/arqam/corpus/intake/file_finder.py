"""Finding the file that each row of a table names, and never somebody else's."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from arqam.corpus.intake.folders import Folder, clean_name, is_audio
from arqam.corpus.intake.tables import Row
from arqam.corpus.spelling import fold, tidy
from arqam.errors import Refused


class FileIndex:
    """A folder's files, by each way that a table may spell them: in any letter case, with or without a suffix."""

    def __init__(self, folder: Folder, tables: Collection[str]) -> None:
        self.folder = folder
        self.by_path: dict[str, set[str]] = defaultdict(set)
        self.by_name: dict[str, set[str]] = defaultdict(set)
        self.table_folders = {PurePosixPath(table).parent for table in tables}
        self.audio_folders: set[PurePosixPath] = set()
        for name in folder:
            path = PurePosixPath(name)
            spellings = [path]
            if is_audio(name):
                spellings.append(path.with_suffix(""))
                self.audio_folders.update(path.parents)
            for spelling in spellings:
                self.by_path[_loosely(str(spelling))].add(name)
                self.by_name[_loosely(spelling.name)].add(name)


class FileFinder:
    """Paths start at the table. Only where none of a table's paths does are its files searched for by name."""

    def __init__(self, index: FileIndex, table: str, rows: Sequence[Row]) -> None:
        self._index = index
        self._home = PurePosixPath(table).parent
        self._searches = not any(self._at_path(row.cells["file"]) for row in rows)
        self._subjects = {subject for row in rows for subject in _subjects(row)}
        self._folder_names = {fold(path.name) for path in index.audio_folders if self._may_search(path)}
        self._claims: dict[str, set[frozenset[str]]] = defaultdict(set)
        for row in rows if self._searches else ():
            for name in self._search(row):
                self._claims[name].add(_subjects(row))

    def find(self, row: Row) -> str:
        """The name of the row's file in the folder. Raises `Refused` if there is none, or any doubt."""
        cell = row.cells["file"]
        quoted = {"file": cell[:200]}
        if not cell:
            raise Refused(_("The file name is empty."))
        if self._path(cell).startswith(("/", "../")) or cell[1:3] in (":\\", ":/"):
            raise Refused(_("“%(file)s” is outside the folder. Give its path from the table.") % quoted)
        found = self._search(row) if self._searches else self._at_path(cell)
        if not found:
            raise Refused(_("There is no file “%(file)s”.") % quoted)
        if len(found) > 1:
            raise Refused(_("More than one file is named “%(file)s”.") % quoted)
        (name,) = found
        if len(self._claims[name]) > 1:
            raise Refused(_("Rows that disagree name “%(file)s”. Give its path from the table.") % quoted)
        return name

    def _path(self, cell: str) -> str:
        return posixpath.normpath(self._home / clean_name(cell))

    def _at_path(self, cell: str) -> set[str]:
        path = self._path(cell)
        return {path} if path in self._index.folder else self._index.by_path.get(_loosely(path), set())

    def _search(self, row: Row) -> set[str]:
        spelling = _loosely(clean_name(row.cells["file"]))
        if "/" in spelling:
            return self._index.by_path.get(spelling, set())
        named = self._index.by_name.get(spelling, set())
        return {name for name in named if self._may_hold(PurePosixPath(name).parent, row)}

    def _may_search(self, folder: PurePosixPath) -> bool:
        """A table that has recordings below it looks no further, and none looks in another table's folder."""
        if self._home in self._index.audio_folders and not folder.is_relative_to(self._home):
            return False
        described = self._index.table_folders.intersection([folder, *folder.parents])
        return all(self._home.is_relative_to(other) for other in described)

    def _may_hold(self, folder: PurePosixPath, row: Row) -> bool:
        """Where folders are named after speakers or labels, a row's file is in one of its own."""
        if not self._may_search(folder):
            return False
        parts = {fold(part) for part in folder.parts}
        own = _subjects(row)
        if not parts.isdisjoint(own):
            return True
        return parts.isdisjoint(self._subjects) and own.isdisjoint(self._folder_names)


def _loosely(name: str) -> str:
    return tidy(name).casefold()


def _subjects(row: Row) -> frozenset[str]:
    """The row's speaker and label, as a folder named after either would spell it."""
    return frozenset(fold(row.cells.get(column, "")) for column in ("speaker", "label")) - {""}
