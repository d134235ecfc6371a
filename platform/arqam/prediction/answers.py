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

_LONG_SECONDS = 20
# Memory grows with length, so a process hears only one long recording at a time.
_one_long_recording = threading.Lock()


def predict(data: bytes, model: ModelRef) -> dict[str, Any]:
    return recognise(decode(data, max_seconds=settings.MAX_SECONDS), model)


def recognise(audio: Audio, model: ModelRef) -> dict[str, Any]:
    with _one_long_recording if audio.seconds > _LONG_SECONDS else nullcontext():
        return {**asdict(load_model(model).predict(audio)), "model": model.id}


def split(data: bytes, prompt: list[str], model: ModelRef | None) -> dict[str, Any]:
    audio = decode(data, max_seconds=settings.MAX_SECONDS)
    note = process_note(audio, prompt, load_model(model) if model else None)
    clips = [
        {"label": cut.label, **asdict(cut.span), "heard": cut.heard, "confidence": cut.confidence, "flags": cut.flags}
        for cut in (clip.cut for clip in note.clips)
    ]
    found = {"clips": clips, "missing": note.missing, "flags": note.flags, "quality": asdict(note.quality)}
    return {**found, "model": model.id if model else None}
