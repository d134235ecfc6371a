"""What `predict` and `split` say, in the shape that the commands and the API share."""

import threading
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any

from django.conf import settings

from arqam.corpus.live import ModelRef, load_model
from recognizer.audio import Audio
from recognizer.audio.decoding import decode
from recognizer.segmentation.notes import process_note
from recognizer.segmentation.splitting import Cut

_LONG_SECONDS = 20
# Memory grows with length, so a process hears only one long recording at a time.
_one_long_recording = threading.Lock()


def predict(data: bytes, model: ModelRef) -> dict[str, Any]:
    """The words in an audio file. Raises `UnusableAudio`."""
    return recognise(decode(data, max_seconds=settings.MAX_SECONDS), model)


def recognise(audio: Audio, model: ModelRef) -> dict[str, Any]:
    """The words in a decoded recording."""
    guard = _one_long_recording if audio.seconds > _LONG_SECONDS else nullcontext()
    with guard:
        return {**asdict(load_model(model).predict(audio)), "model": model.id}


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


def _clip_answer(cut: Cut) -> dict[str, Any]:
    return {
        "label": cut.label,
        "start": cut.span.start,
        "end": cut.span.end,
        "heard": cut.heard,
        "confidence": cut.confidence,
        "flags": cut.flags,
    }
