"""The API that docs/library.md describes. What a prediction does not need is imported where it is used."""

import os
from collections.abc import Iterable, Sequence
from io import TextIOBase
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from recognizer.audio import Audio
from recognizer.audio.decoding import MAX_SECONDS, decode, from_samples
from recognizer.audio.headerless import Headerless, decode_as
from recognizer.errors import ModelUnavailable, UnusableAudio
from recognizer.live import USUAL_ENCODING, USUAL_PAUSE_SECONDS
from recognizer.models.bundle import Bundle, load_starter, opening
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.models.model import Model
from recognizer.models.tagger import Tagger
from recognizer.strings.constraints import USUAL_ALTERNATIVES, Constraints, Length
from recognizer.strings.reading import Reading, read_string

if TYPE_CHECKING:
    from recognizer.live.stream import Stream
    from recognizer.segmentation.splitting import Segmentation


@runtime_checkable
class OpenFile(Protocol):
    def read(self) -> bytes: ...


AudioSource = str | os.PathLike[str] | bytes | OpenFile | ArrayLike
_File = str | os.PathLike | bytes | bytearray | memoryview | OpenFile


class Recognizer:
    """A model, ready to run. It may be shared between threads.

    A sound is a file (its path, its bytes, or open), or an array with its `rate`. An array has one or two dimensions,
    and holds floats with a full scale of ±1, or integers. Headerless audio needs its `encoding` and `rate`.
    """

    def __init__(self, bundle: Bundle, *, max_seconds: float = MAX_SECONDS) -> None:
        self._model = _opened(bundle)
        self._max_seconds = max_seconds
        self.name: str = bundle.name
        self.labels: tuple[str, ...] = bundle.labels

    def predict(
        self,
        sound: AudioSource,
        *,
        rate: int | None = None,
        encoding: str | None = None,
        length: Length | None = None,
        checksum: str | None = None,
        prefix: str | None = None,
        allowed: str | Iterable[str] | None = None,
        alternatives: int = USUAL_ALTERNATIVES,
    ) -> Reading:
        """Every word of the vocabulary in the sound, and the string that they make, given what is known of it.

        Raises `UnusableAudio` or `BadSetting`.
        """
        constraints = Constraints(
            self.labels, length=length, checksum=checksum, prefix=prefix, allowed=allowed, alternatives=alternatives
        )
        return read_string(self._model, self._read_as(sound, rate, encoding), constraints)

    def stream(
        self,
        *,
        rate: int,
        encoding: str = USUAL_ENCODING,
        pause: float = USUAL_PAUSE_SECONDS,
        length: Length | None = None,
        checksum: str | None = None,
        prefix: str | None = None,
        allowed: str | Iterable[str] | None = None,
        alternatives: int = USUAL_ALTERNATIVES,
    ) -> "Stream":
        """Opens a stream for live audio. The options for the string are `predict`'s, and apply to each utterance.

        A speaker has finished after `pause` seconds of quiet. Raises `BadSetting` or `NeedsTagger`.
        """
        from recognizer.live.stream import Stream

        constraints = Constraints(
            self.labels, length=length, checksum=checksum, prefix=prefix, allowed=allowed, alternatives=alternatives
        )
        return Stream(self._model, Headerless(encoding, rate), constraints, pause=pause, max_seconds=self._max_seconds)

    def split(
        self, sound: AudioSource, prompt: str | Sequence[str] | None = None, *, rate: int | None = None
    ) -> "Segmentation":
        """Cuts a note into the words of `prompt`, by default the vocabulary. Raises `UnusableAudio` or `BadPrompt`."""
        from recognizer.segmentation.splitting import parse_prompt, split
        from recognizer.text.lexicon import Lexicon

        if prompt is None:
            prompt = self.labels
        elif isinstance(prompt, str):
            prompt = parse_prompt(prompt)
        lexicon = Lexicon(self.labels)
        words = [lexicon.find(word) or word for word in map(str, prompt)]
        return split(self._read(sound, rate), words, self._model)

    def to_onnx(self) -> bytes:
        """A tagger as one ONNX file, from 16 kHz samples to its answer. Raises `NeedsTagger` for other models."""
        from recognizer.portable.tagger import to_onnx

        return to_onnx(self._model.bundle)

    def _read(self, sound: AudioSource, rate: int | None) -> Audio:
        if not isinstance(sound, _File):
            if rate is None:
                raise TypeError("An array needs its sample rate, as in predict(samples, rate=16000).")
            return from_samples(np.asarray(sound), rate=rate, max_seconds=self._max_seconds)
        if rate is not None:
            raise TypeError("A file states its own sample rate. Give `rate` only with an array, or an `encoding`.")
        return decode(_contents(sound), max_seconds=self._max_seconds)

    def _read_as(self, sound: AudioSource, rate: int | None, encoding: str | None) -> Audio:
        """`_read`, for a caller who may give the `encoding` of bare samples."""
        if isinstance(sound, _File) and (encoding is not None or rate is None):
            form = Headerless.stated(encoding, rate)
            return decode_as(_contents(sound), form, max_seconds=self._max_seconds)
        if encoding is not None:
            raise TypeError("An array holds samples already. Give `encoding` only with bytes or a file.")
        return self._read(sound, rate)


def _opened(bundle: Bundle) -> Model:
    # The catalogue searches every installed package for models.
    if bundle.name in TAGGER_NAMES:
        with opening(bundle):
            return Tagger(bundle)
    from recognizer.catalogue import open_model

    return open_model(bundle)


def _contents(file: _File) -> bytes:
    if isinstance(file, str | os.PathLike):
        try:
            return Path(file).read_bytes()
        except OSError as error:
            raise UnusableAudio(f"{error.filename} cannot be read: {error.strerror}.") from error
    if isinstance(file, TextIOBase):
        raise TypeError('The file is open as text. Open it with the mode "rb".')
    return bytes(file) if isinstance(file, bytes | bytearray | memoryview) else file.read()


def load(model: str | os.PathLike[str] | bytes = "lstm", *, max_seconds: float = MAX_SECONDS) -> Recognizer:
    """Opens a model from a starter's name, or a bundle's path or bytes. Raises `ModelUnavailable`."""
    if isinstance(model, str) and (name := model.removesuffix("-starter")) in TAGGER_NAMES:
        return Recognizer(load_starter(name, only_to_run=True), max_seconds=max_seconds)
    try:
        packed = model if isinstance(model, bytes) else Path(model).read_bytes()
    except OSError as error:
        starters = " and ".join(TAGGER_NAMES)
        raise ModelUnavailable(
            f"{error.filename} cannot be read: {error.strerror}. The starters are {starters}."
        ) from error
    return Recognizer(Bundle.from_bytes(packed, only_to_run=True), max_seconds=max_seconds)
