"""A trained model as one immutable zip file. It holds no pickle, so opening one runs no code."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from recognizer.audio import Floats
from recognizer.errors import ModelUnavailable
from recognizer.models.front_ends import TAGGER_NAMES, Levelling
from recognizer.starter_files import STARTERS_FOLDER

# Format 2 adds a tagger's encoder and `context_weight`.
FORMAT = 2
# The vocabulary of the starters.
DIGITS = tuple("0123456789")

_MANIFEST = "manifest.json"
_CARD = "README.md"
_NETWORK = "model.onnx"
_ENCODER = "encoder.onnx"
_MEL_FILTERS = "mel_filters.npy"
_WEIGHTS = "weights/{}.npy"

_MOST_UNPACKED_BYTES = 256 * 2**20
_UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True)
class Calibration:
    """Turns a word's mean scores into probabilities. A negative `other_bias` makes rejection rarer.

    With no prompt, `context_weight` lowers that bias among words of the vocabulary, and raises it amid other talk.
    """

    temperature: float = 1.0
    other_bias: float = 0.0
    context_weight: float = 0.0


@dataclass(frozen=True, eq=False)
class Bundle:
    """All that a model needs to run. `name` is its kind, such as `lstm`, and `labels` its vocabulary."""

    name: str
    labels: tuple[str, ...]
    onnx: bytes
    weights: list[Floats]
    # Taggers only.
    mel_filters: Floats = field(default_factory=lambda: np.zeros(0))
    levelling: Levelling = field(default_factory=Levelling)
    calibration: Calibration = field(default_factory=Calibration)
    # Digests of a starter's training audio: they let an instance recognise speakers it must not be scored on.
    heard: frozenset[str] = frozenset()
    settings: dict[str, Any] = field(default_factory=dict)
    # The model card, in Markdown.
    card: str = ""
    # Of its words, as a language tag. Like the card, it is added when the bundle is downloaded.
    language: str = ""
    # The encoder that a tagger was trained on, as ONNX.
    encoder: bytes = b""

    def to_bytes(self, *, compressed: bool = True) -> bytes:
        """The zip file. It holds no dates, so one bundle always gives the same bytes.

        Without compression it is a quarter larger, and opens several times sooner.
        """
        # In the oldest format that can hold it, since a bundle is known by the digest of these bytes.
        calibration = asdict(self.calibration)
        if not self.encoder:
            del calibration["context_weight"]
        manifest = {
            "format": FORMAT if self.encoder else 1,
            "name": self.name,
            "labels": self.labels,
            "levelling": asdict(self.levelling),
            "calibration": calibration,
            "weights": len(self.weights),
            "heard": sorted(self.heard),
            "settings": self.settings,
        }
        if self.language:
            manifest["language"] = self.language
        members = {_MANIFEST: json.dumps(manifest, ensure_ascii=False).encode()}
        if self.card:
            members[_CARD] = self.card.encode()
        members[_NETWORK] = self.onnx
        if self.encoder:
            members[_ENCODER] = self.encoder
        members[_MEL_FILTERS] = _pack_array(self.mel_filters)
        for index, array in enumerate(self.weights):
            members[_WEIGHTS.format(index)] = _pack_array(array)
        packed = io.BytesIO()
        method = zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, method)
        return packed.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes, *, only_to_run: bool = False) -> "Bundle":
        """Reads the zip file. Raises `ModelUnavailable` if it is damaged, or of a newer format.

        `only_to_run` leaves out a tagger's `weights`, which only training reads.
        """
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                return cls._from_archive(archive, only_to_run=only_to_run)
        except _UNREADABLE as error:
            raise ModelUnavailable(f"The model bundle is damaged: {error}") from error

    @classmethod
    def _from_archive(cls, archive: zipfile.ZipFile, *, only_to_run: bool) -> "Bundle":
        if sum(entry.file_size for entry in archive.infolist()) > _MOST_UNPACKED_BYTES:
            raise ValueError(f"it would unpack to more than {_MOST_UNPACKED_BYTES // 2**20} MB")
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["format"] > FORMAT:
            raise ModelUnavailable(
                f"The bundle has format {manifest['format']}, and this Arqam reads up to {FORMAT}. Upgrade it."
            )
        weight_count = 0 if only_to_run and manifest["name"] in TAGGER_NAMES else manifest["weights"]
        return cls(
            name=str(manifest["name"]),
            labels=tuple(map(str, manifest["labels"])),
            onnx=archive.read(_NETWORK),
            weights=[_read_array(archive, _WEIGHTS.format(index)) for index in range(weight_count)],
            mel_filters=_read_array(archive, _MEL_FILTERS),
            levelling=Levelling(**manifest["levelling"]),
            calibration=Calibration(**manifest["calibration"]),
            heard=frozenset(manifest["heard"]),
            settings=dict(manifest.get("settings", {})),
            card=archive.read(_CARD).decode() if _CARD in archive.namelist() else "",
            language=str(manifest.get("language", "")),
            encoder=archive.read(_ENCODER) if manifest["format"] > 1 else b"",
        )


def load_starter(name: str = "lstm", *, only_to_run: bool = False) -> Bundle:
    """A model for Arabic digits that ships with Arqam."""
    if name not in TAGGER_NAMES:
        raise ModelUnavailable(f"There is no starter named {name!r}. Choose from {', '.join(TAGGER_NAMES)}.")
    return Bundle.from_bytes((STARTERS_FOLDER / f"{name}.arqam").read_bytes(), only_to_run=only_to_run)


@contextmanager
def opening(bundle: Bundle) -> Iterator[None]:
    """Turns whatever goes wrong while a bundle is made ready to run into `ModelUnavailable`."""
    try:
        yield
    except ModelUnavailable:
        raise
    except ImportError as error:
        raise ModelUnavailable(f"{bundle.name} needs a library that cannot be imported: {error}") from error
    # ONNX Runtime's errors have no closer base class.
    except Exception as error:
        raise ModelUnavailable(f"The model bundle is damaged: {error}") from error


def _pack_array(array: Floats) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def _read_array(archive: zipfile.ZipFile, name: str) -> Any:
    return np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
