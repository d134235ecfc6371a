"""A release's audio: each clip cut from its original, as a 16 kHz WAV with no tags."""

import hashlib
import io
import uuid
import wave
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from arqam.corpus.models import Take
from arqam.corpus.takes import files, wavs
from arqam.releases import shards
from arqam.releases.contents import ClipInfo, Selection
from arqam.releases.folder import ReleaseFolder
from arqam.releases.models import Release
from recognizer.audio import RATE, Audio, Floats, Span
from recognizer.audio.wav import normalise
from recognizer.dsp.spectrum import HOP
from recognizer.mfcc import mfcc

MFCC_COEFFICIENTS = 40

# Of full scale.
_QUIETEST_PEAK = 0.003
_LOUDEST_PEAK = 1.02
_CACHED_TAKES = 2
_DIGEST_BYTES = 12


@dataclass(frozen=True, slots=True)
class WrittenClip:
    """A clip whose audio is in the release's folder."""

    info: ClipInfo
    samples: int

    @property
    def seconds(self) -> float:
        return self.samples / RATE

    @property
    def frames(self) -> int:
        """How many MFCC frames it has, rounded as Lhotse and Kaldi expect without edge snipping."""
        return (self.samples + HOP // 2) // HOP

    @property
    def mfcc_key(self) -> str:
        """Its features' file, from the folder `mfcc`."""
        return f"{self.info.mfcc_shard}{self.info.id}.npy"

    @property
    def mfcc_path(self) -> str:
        return f"mfcc/{self.mfcc_key}"


def _original(take_id: uuid.UUID) -> Audio:
    """A take's audio, with its level changed only where 16 bits would clip it or leave little of it."""
    audio = files.original_audio(take_id)
    return audio if _QUIETEST_PEAK <= audio.peak <= _LOUDEST_PEAK else normalise(audio)


def _denoised(take_id: uuid.UUID) -> bytes:
    words = Take.objects.filter(pk=take_id).values_list("words", flat=True).first()
    return wavs.denoised(files.original_audio(take_id), words or [])


def _wav(audio: Audio) -> bytes:
    packed = io.BytesIO()
    with wave.open(packed, "wb") as sound:
        sound.setnchannels(1)
        sound.setsampwidth(2)
        sound.setframerate(RATE)
        sound.writeframes(audio.pcm16())
    return packed.getvalue()


def _npy(features: Floats) -> bytes:
    packed = io.BytesIO()
    np.save(packed, features.astype("<f4"))
    return packed.getvalue()


def _sound_digest(audio: Audio) -> bytes:
    # Of the differences, since decoding a released clip again shifts all its samples by their mean.
    differences = np.diff(np.frombuffer(audio.pcm16(), "<i2"))
    return hashlib.sha256(differences.tobytes()).digest()[:_DIGEST_BYTES]


def write_audio(
    release: Release, selection: Selection, folder: ReleaseFolder, on_clip: Callable[[int, int], None]
) -> list[WrittenClip]:
    """Write each clip's WAV, and its MFCCs if they are wanted.

    Of two splits with the very same samples, the first keeps them, and `selection.left_out` counts the other. The
    fingerprints can miss such a copy, since a faint sound may have no landmark.
    """
    original = lru_cache(_CACHED_TAKES)(_original)
    denoised = lru_cache(_CACHED_TAKES)(_denoised)
    written = []
    split_of: dict[bytes, str] = {}
    for done, info in enumerate(shards.assign(selection.clips), start=1):
        on_clip(done, len(selection.clips))
        span = Span(info.start, info.end)
        audio = original(info.take_id).cut(span)
        first_split = split_of.setdefault(_sound_digest(audio), info.speaker.split)
        if first_split != info.speaker.split:
            selection.left_out["duplicate"] += 1
            continue
        if release.denoised:
            audio = wavs.cut(denoised(info.take_id), span)
        clip = WrittenClip(info, len(audio.samples))
        folder.write(info.path, _wav(audio))
        if release.mfcc:
            folder.write(clip.mfcc_path, _npy(mfcc(audio)[: clip.frames]))
        written.append(clip)
    return written
