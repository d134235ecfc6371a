"""The simplest WAV file, which is what programs usually send. FFmpeg takes longer to open one than to read it."""

import struct

import numpy as np
from numpy.typing import NDArray

_HEADER = struct.Struct("<4sI8sIHHIIHH4sI")
_RATE_AT = slice(24, 28)
_FORMAT_CHUNK_BYTES = 16
_PCM = 1
_SAMPLE_BYTES = 2


def read_plain_wav(data: bytes) -> tuple[NDArray[np.int16], int] | None:
    """The samples and their rate, if the file is one whole channel of 16-bit PCM and has nothing else in it."""
    sound_bytes = len(data) - _HEADER.size
    if sound_bytes <= 0 or sound_bytes % _SAMPLE_BYTES:
        return None
    rate = int.from_bytes(data[_RATE_AT], "little")
    riff = (b"RIFF", len(data) - 8, b"WAVEfmt ", _FORMAT_CHUNK_BYTES)
    mono_pcm16 = (_PCM, 1, rate, rate * _SAMPLE_BYTES, _SAMPLE_BYTES, 8 * _SAMPLE_BYTES)
    if _HEADER.unpack_from(data) != (*riff, *mono_pcm16, b"data", sound_bytes):
        return None
    return np.frombuffer(data, "<i2", offset=_HEADER.size), rate
