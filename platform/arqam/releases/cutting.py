"""From a take's original to the files of its clips. This is most of a release's work, so every core shares it."""

import hashlib
import io
import wave
from typing import NamedTuple

import numpy as np

from arqam.corpus.takes import wavs
from recognizer.audio import RATE, Audio, Span
from recognizer.audio.decoding import decode
from recognizer.audio.wav import normalise
from recognizer.dsp.spectrum import HOP
from recognizer.mfcc import mfcc

SAMPLE_BYTES = 2

# Of full scale.
_QUIETEST_PEAK = 0.003
_LOUDEST_PEAK = 1.02
_DIGEST_BYTES = 12


class TakeToCut(NamedTuple):
    """`words` is None unless the clips are to be denoised."""

    original: bytes
    spans: list[Span]
    words: wavs.Words | None
    with_mfcc: bool


class CutClip(NamedTuple):
    """`sound_digest` is of the clip before any denoising. `npy` is empty unless MFCCs were wanted."""

    sound_digest: bytes
    samples: int
    wav: bytes
    npy: bytes


def frames_in(samples: int) -> int:
    """How many MFCC frames a clip has, rounded as Lhotse and Kaldi expect without edge snipping."""
    return (samples + HOP // 2) // HOP


def wav_of(pcm: bytes | bytearray) -> bytes:
    """A 16 kHz WAV file with no tags."""
    packed = io.BytesIO()
    with wave.open(packed, "wb") as sound:
        sound.setnchannels(1)
        sound.setsampwidth(SAMPLE_BYTES)
        sound.setframerate(RATE)
        sound.writeframes(pcm)
    return packed.getvalue()


def cut_takes(takes: list[TakeToCut]) -> list[CutClip]:
    """The clips of each take in turn."""
    return [clip for take in takes for clip in _cut(take)]


def _cut(take: TakeToCut) -> list[CutClip]:
    original = decode(take.original, max_seconds=np.inf)
    # The level changes only where 16 bits would clip the sound, or leave little of it.
    plain = original if _QUIETEST_PEAK <= original.peak <= _LOUDEST_PEAK else normalise(original)
    denoised = None if take.words is None else wavs.denoised(original, take.words)
    clips = []
    for span in take.spans:
        audio = plain.cut(span)
        pcm = audio.pcm16()
        sound_digest = _sound_digest(pcm)
        if denoised:
            audio = wavs.cut(denoised, span)
            pcm = audio.pcm16()
        clips.append(CutClip(sound_digest, len(audio.samples), wav_of(pcm), _npy(audio) if take.with_mfcc else b""))
    return clips


def _npy(audio: Audio) -> bytes:
    packed = io.BytesIO()
    np.save(packed, mfcc(audio)[: frames_in(len(audio.samples))].astype("<f4"))
    return packed.getvalue()


def _sound_digest(pcm: bytes) -> bytes:
    # Of the differences, since decoding a released clip again shifts all its samples by their mean.
    differences = np.diff(np.frombuffer(pcm, "<i2"))
    return hashlib.sha256(differences.tobytes()).digest()[:_DIGEST_BYTES]
