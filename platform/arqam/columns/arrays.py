"""Rows as named arrays of one length, and their compressed form."""

import io
import json
import zipfile
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from recognizer.audio import Ints, Mask

_TEXTS_FILE = "texts.json"
# The quickest. Higher levels take five times as long to write.
_COMPRESSION_LEVEL = 1
# A table with an entry for every id beats a search, while it has at most so many for each id that is looked up.
_TABLE_PER_ROW = 4


@dataclass(frozen=True, eq=False)
class Columns:
    """The array of a column of text holds indexes into its list in `texts`."""

    arrays: dict[str, np.ndarray]
    texts: dict[str, list[str]]

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[name]

    def __len__(self) -> int:
        return len(self["id"])

    def where(self, chosen: Mask | Ints) -> "Columns":
        positions = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return Columns({name: array.take(positions) for name, array in self.arrays.items()}, self.texts)

    def among(self, name: str, values: Iterable[Any]) -> Mask:
        """Which rows have one of these texts, or ids, in a column."""
        if name not in self.texts:
            return _among(self[name], values if isinstance(values, np.ndarray) else np.fromiter(values, np.int64))
        wanted = set(values)
        return self.mapped(name, [text in wanted for text in self.texts[name]], bool)

    def mapped(self, name: str, values: Sequence[Any], dtype: type = int) -> np.ndarray:
        """For each row, the one of `values` that is where its text is in `texts`."""
        return np.array(values, dtype).take(self[name])

    def indexes(self, name: str, texts: Iterable[str]) -> Ints:
        """Where each row's text is among `texts`, or -1."""
        index = {text: number for number, text in enumerate(texts)}
        return self.mapped(name, [index.get(text, -1) for text in self.texts[name]], np.int32)

    def counts(self, name: str, chosen: Mask | slice = slice(None)) -> dict[str, int]:
        """How many of the chosen rows have each text."""
        counts = np.bincount(self[name][chosen], minlength=len(self.texts[name]))
        return {text: count for text, count in zip(self.texts[name], counts.tolist(), strict=True) if count}

    def as_dict(self, name: str) -> dict[int, str]:
        """Each row's text, by its id."""
        return dict(zip(self["id"].tolist(), self.mapped(name, self.texts[name], object).tolist(), strict=True))

    def find(self, ids: Ints) -> tuple[Ints, Mask]:
        """The position of the row with each of these ids, and whether there is one. Where not, it is any row's."""
        own = self["id"]
        if not len(own):
            return np.zeros(len(ids), int), np.zeros(len(ids), bool)
        if own[-1] < _TABLE_PER_ROW * len(ids):
            table = np.zeros(own[-1] + 1, np.int32)
            table[own] = np.arange(len(own), dtype=np.int32)
            positions = table.take(ids, mode="clip")
            return positions, own.take(positions) == ids
        positions = np.searchsorted(own, ids)
        positions[positions == len(own)] = 0
        return positions, own[positions] == ids

    @classmethod
    def joined(cls, parts: Sequence["Columns"]) -> "Columns":
        """The rows of all, in the order of their ids."""
        first, *rest = parts
        texts = {name: list(dict.fromkeys(text for part in parts for text in part.texts[name])) for name in first.texts}
        arrays = {}
        for name, array in first.arrays.items():
            later = [narrowed(part.indexes(name, texts[name])) if name in texts else part[name] for part in rest]
            arrays[name] = np.concatenate([array, *later])
        whole = cls(arrays, texts)
        ids = whole["id"]
        return whole if np.all(ids[:-1] < ids[1:]) else whole.where(np.argsort(ids, kind="stable"))

    def to_bytes(self) -> bytes:
        """A zip with an .npy file for each column. Texts that no row has any longer are left out."""
        # Ids rise in small steps, which compress to almost nothing.
        arrays = self.arrays | {"id": np.diff(self["id"], prepend=0)}
        texts = {}
        for name, known in self.texts.items():
            texts[name] = [known[index] for index in np.flatnonzero(np.bincount(self[name]))]
            arrays[name] = self.indexes(name, texts[name])
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=_COMPRESSION_LEVEL) as archive:
            archive.writestr(_TEXTS_FILE, json.dumps(texts))
            for name, array in arrays.items():
                with archive.open(name, "w") as file:
                    np.save(file, narrowed(array))
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes, names: Collection[str]) -> "Columns":
        """Only `id` and the named columns are decompressed."""
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            texts = json.loads(archive.read(_TEXTS_FILE))
            arrays = {name: np.load(io.BytesIO(archive.read(name))) for name in ("id", *names)}
        arrays["id"] = np.cumsum(arrays["id"], dtype=np.int64)
        return cls(arrays, {name: texts[name] for name in names if name in texts})


def _among(ids: Ints, wanted: Ints) -> Mask:
    """Like `np.isin`, for ids from 0, in a third of its time."""
    if not len(wanted):
        return np.zeros(len(ids), bool)
    if wanted.max() >= _TABLE_PER_ROW * len(ids):
        return np.isin(ids, wanted)
    table = np.zeros(int(wanted.max()) + 2, bool)
    table[wanted] = True
    return table.take(ids, mode="clip")


def narrowed(array: np.ndarray) -> np.ndarray:
    """Whole numbers from 0 in the smallest signed type that holds them. Other numbers stay as they are."""
    if array.dtype.kind != "i":
        return array
    return array.astype(np.min_scalar_type(-int(array.max(initial=0)) - 1), copy=False)
