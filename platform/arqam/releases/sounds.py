"""A release's audio: each clip cut from its original, as a 16 kHz WAV with no tags."""

import hashlib
import io
import uuid
import wave
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from arqam.corpus.takes import files
from arqam.releases.contents import Contents, Item
from arqam.releases.folder import ReleaseFolder
from arqam.releases.models import Release
from recognizer.audio import RATE, Audio, Span
from recognizer.audio.wav import normalise
from recognizer.dsp.spectrum import HOP
from recognizer.mfcc import mfcc

MFCC_COEFFICIENTS = 40

_QUIETEST_PEAK, _LOUDEST_PEAK = 0.003, 1.02


@dataclass(frozen=True, slots=True)
class Written:
    item: Item
    samples: int

    @property
    def seconds(self) -> float:
        return self.samples / RATE

    @property
    def frames(self) -> int:
        """Rounded as Lhotse and Kaldi, without edge snipping, expect."""
        return (self.samples + HOP // 2) // HOP

    @property
    def mfcc_path(self) -> str:
        return f"mfcc/{self.item.id}.npy"


def _original(take_id: uuid.UUID) -> Audio:
    """Its level is changed only where 16 bits would clip it or leave little of it."""
    audio = files.original_audio(take_id)
    return audio if _QUIETEST_PEAK <= audio.peak <= _LOUDEST_PEAK else normalise(audio)


def _wav(audio: Audio) -> bytes:
    with wave.open(packed := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        sound.writeframes(audio.pcm16())
    return packed.getvalue()


def write_sounds(
    release: Release, contents: Contents, folder: ReleaseFolder, on_clip: Callable[[int, int], None]
) -> list[Written]:
    """Of two splits with the very same samples, the first keeps them: a faint sound may have no landmark."""
    original, written = lru_cache(2)(_original), []
    denoised = lru_cache(2)(partial(files.read, kind="denoised.wav"))
    split_of: dict[bytes, str] = {}
    for done, item in enumerate(contents.items, start=1):
        on_clip(done, len(contents.items))
        span = Span(item.start, item.end)
        audio = original(item.take_id).cut(span)
        # Of the differences, since decoding a released clip again shifts all its samples by their mean.
        sound = hashlib.sha256(np.diff(np.frombuffer(audio.pcm16(), "<i2")).tobytes()).digest()[:12]
        if split_of.setdefault(sound, item.voice.split) != item.voice.split:
            contents.left_out["duplicate"] += 1
            continue
        audio = files.cut_wav(io.BytesIO(denoised(item.take_id)), span) if release.denoised else audio
        folder.write(item.path, _wav(audio))
        written.append(clip := Written(item, len(audio.samples)))
        if release.mfcc:
            np.save(features := io.BytesIO(), mfcc(audio)[: clip.frames].astype("<f4"))
            folder.write(clip.mfcc_path, features.getvalue())
    return written
