"""A take's levelled and denoised sound, which is made from its original whenever it is wanted.

Decoding is most of the cost, so whoever wants several clips of a take asks for them together.
"""

import io
import tempfile
import threading
import uuid
import wave
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from django.conf import settings

from arqam.corpus.takes import files
from recognizer.audio import RATE, Audio, Span
from recognizer.audio.samples import PCM16_FULL_SCALE
from recognizer.audio.wav import to_wav
from recognizer.dsp.denoising import denoise

# As `Take.words` has them: the [start, end] of each sound.
Words = Sequence[Sequence[float]]

_SPOOLED_IN_MEMORY_BYTES = 2**24


def levelled(original: Audio) -> bytes:
    """The WAV that people hear, and that models learn from."""
    return to_wav(original)


def denoised(original: Audio, words: Words) -> bytes:
    """The levelled WAV without the steady noise of the pauses between `words`."""
    return to_wav(denoise(original, [Span(*word) for word in words]))


def cut(wav: bytes, span: Span) -> Audio:
    """A stretch of either WAV. It costs no more than the stretch, however long the take."""
    with wave.open(io.BytesIO(wav), "rb") as sound:
        first = min(round(span.start * RATE), sound.getnframes())
        sound.setpos(first)
        return _from_pcm(sound.readframes(round(span.end * RATE) - first))


def read_clips(take_id: uuid.UUID, spans: Iterable[Span]) -> list[Audio]:
    """Stretches of a take's levelled WAV, for one request and one decoding. Raises what `files.read` does."""
    wav = levelled(files.original_audio(take_id))
    return [cut(wav, span) for span in spans]


class ClipSpool:
    """Levelled clips of many takes, to be loaded in any order and many times over.

    A take is decoded when the first of its clips is loaded. They then wait in a scratch file with no name.
    """

    def __init__(self) -> None:
        self._spans: dict[uuid.UUID, list[Span]] = defaultdict(list)
        self._places: dict[tuple[uuid.UUID, Span], tuple[int, int]] = {}
        folder = str(settings.SCRATCH_DIR)
        self._file = tempfile.SpooledTemporaryFile(_SPOOLED_IN_MEMORY_BYTES, dir=folder)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def loader(self, take_id: uuid.UUID, span: Span) -> Callable[[], Audio]:
        """What loads this clip. Ask for all of a take's loaders before calling any."""
        self._spans[take_id].append(span)
        return partial(self._load, take_id, span)

    def _load(self, take_id: uuid.UUID, span: Span) -> Audio:
        with self._lock:
            if (take_id, span) not in self._places:
                self._spool(take_id)
            offset, size = self._places[take_id, span]
            self._file.seek(offset)
            return _from_pcm(self._file.read(size))

    def _spool(self, take_id: uuid.UUID) -> None:
        spans = self._spans[take_id]
        for span, clip in zip(spans, read_clips(take_id, spans), strict=True):
            offset = self._file.seek(0, io.SEEK_END)
            self._places[take_id, span] = (offset, self._file.write(clip.pcm16()))
        del self._spans[take_id]


def _from_pcm(pcm: bytes) -> Audio:
    return Audio(np.frombuffer(pcm, "<i2") / np.float32(PCM16_FULL_SCALE))
