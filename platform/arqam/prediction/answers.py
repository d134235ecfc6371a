"""What `predict` and `split` say, in the shape that the commands and the API share."""

import threading
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any

from django.conf import settings

from arqam.corpus.live import ModelRef, load_model, retired_words
from recognizer.audio import Audio
from recognizer.audio.decoding import decode
from recognizer.audio.headerless import Headerless, decode_as
from recognizer.segmentation.notes import process_note
from recognizer.segmentation.splitting import Cut
from recognizer.strings.constraints import Constraints
from recognizer.strings.reading import Reading, read_string

_LONG_SECONDS = 20
# Memory grows with length, so a process hears only one long recording at a time.
_one_long_recording = threading.Lock()


class Predictor:
    """Answers for recordings with one model and one set of options. Raises `BadSetting` or `ModelUnavailable`.

    `encoding` and `rate` are those of headerless audio, and the other options are those of `Constraints`.
    """

    def __init__(
        self, model: ModelRef, *, encoding: str | None = None, rate: int | None = None, **options: Any
    ) -> None:
        self._form = Headerless.stated(encoding, rate)
        self._id = model.id
        self._model = load_model(model)
        self._retired = retired_words(model)
        self._constraints = Constraints(self._model.bundle.labels, **options)

    def decode(self, data: bytes, *, max_seconds: float | None = None) -> Audio:
        """Raises `UnusableAudio`."""
        return decode_as(data, self._form, max_seconds=settings.MAX_SECONDS if max_seconds is None else max_seconds)

    def recognise(self, audio: Audio) -> dict[str, Any]:
        """The words in a decoded recording, and the string that they make."""
        guard = _one_long_recording if audio.seconds > _LONG_SECONDS else nullcontext()
        with guard:
            reading = read_string(self._model, audio, self._constraints, retired=self._retired)
        return {**_plain(reading), "model": self._id}

    def predict(self, data: bytes) -> dict[str, Any]:
        """`recognise`, for a file's bytes. Raises `UnusableAudio`."""
        return self.recognise(self.decode(data))


def predict(data: bytes, model: ModelRef) -> dict[str, Any]:
    """The words in an audio file, with nothing known about them. Raises `UnusableAudio`."""
    return Predictor(model).recognise(decode(data, max_seconds=settings.MAX_SECONDS))


def split(data: bytes, prompt: list[str], model: ModelRef | None) -> dict[str, Any]:
    """The clips that a worker would cut from an audio file. Raises `UnusableAudio` or `BadPrompt`."""
    audio = decode(data, max_seconds=settings.MAX_SECONDS)
    note = process_note(audio, prompt, load_model(model) if model else None)
    return {
        "clips": [_clip_answer(clip.cut) for clip in note.clips],
        "missing": note.missing,
        "flags": note.flags,
        "quality": asdict(note.quality),
        "model": model.id if model else None,
    }


def _plain(reading: Reading) -> dict[str, Any]:
    """`asdict`, without its slow copy of every number."""
    listed = {name: [*map(vars, getattr(reading, name))] for name in ("words", "alternatives", "unrecognised")}
    return vars(reading) | listed


def _clip_answer(cut: Cut) -> dict[str, Any]:
    return {
        "label": cut.label,
        "start": cut.span.start,
        "end": cut.span.end,
        "heard": cut.heard,
        "confidence": cut.confidence,
        "flags": cut.flags,
    }
