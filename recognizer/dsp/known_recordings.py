"""A fixed set of recordings that can be recognised in any encoding, such as those that the starters heard."""

import io
from collections.abc import Iterable
from functools import cache

import numpy as np

from recognizer.audio import Audio
from recognizer.dsp.fingerprints import KEYS_PER_LANDMARK, SHORT_SKETCH_BYTES, Query
from recognizer.starter_files import STARTERS_FOLDER

STARTERS_FILE = "heard.npy"

_ROW = np.dtype([("digest", "V8"), ("keys", "<u4", KEYS_PER_LANDMARK), ("sketch", f"V{SHORT_SKETCH_BYTES}")])


class KnownRecordings:
    """A fixed index of recordings. It has a row for each landmark, with the `Audio.digest` of its recording."""

    def __init__(self, rows: np.ndarray) -> None:
        self._rows = rows
        self._order = np.argsort(rows["keys"], axis=None)
        self._sorted_keys = rows["keys"].ravel()[self._order]

    @classmethod
    def of(cls, recordings: Iterable[Audio]) -> "KnownRecordings":
        rows = []
        for audio in recordings:
            digest = bytes.fromhex(audio.digest())
            rows += [(digest, keys, sketch) for keys, sketch in Query(audio).fingerprint().short_landmarks()]
        return cls(np.array(rows, _ROW))

    def to_bytes(self) -> bytes:
        packed = io.BytesIO()
        np.save(packed, self._rows, allow_pickle=False)
        return packed.getvalue()

    def find(self, query: Query) -> str | None:
        """The digest of a recording that this one shares sound with."""
        if not len(self._rows):
            return None
        probes = np.array(query.probes, np.uint32)
        starts = self._sorted_keys.searchsorted(probes)
        is_known = self._sorted_keys.take(starts, mode="clip") == probes
        for probe, start in zip(probes[is_known], starts[is_known], strict=True):
            end = self._sorted_keys.searchsorted(probe, side="right")
            for row in self._rows[self._order[start:end] // KEYS_PER_LANDMARK]:
                if query.holds(int(probe), row["sketch"].tobytes()):
                    return row["digest"].tobytes().hex()
        return None


@cache
def known_to_starters() -> KnownRecordings:
    """The recordings that the starters trained on.

    The index lies beside the bundles, so it serves every model whose `heard` has these digests, however old.
    """
    with (STARTERS_FOLDER / STARTERS_FILE).open("rb") as file:
        return KnownRecordings(np.load(file, allow_pickle=False))
