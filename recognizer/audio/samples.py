"""The one form that sound takes inside Arqam: mono float32 at 16 kHz."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import soxr
from numpy.typing import ArrayLike, NDArray

RATE = 16_000
PCM16_FULL_SCALE = 2**15
# In samples of all channels together.
_BLOCK_SIZE = 2**17

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Span:
    """A stretch of a recording, in seconds from its start."""

    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True, eq=False)
class Audio:
    """A recording. `samples` has shape (n,) and a full scale of ±1. Use `from_array` for any other rate."""

    samples: Floats
    # Its file was cut short, or had parts that could not be read.
    truncated: bool = False
    rate: ClassVar[int] = RATE

    @classmethod
    def from_array(cls, samples: ArrayLike, *, rate: int) -> "Audio":
        """From one channel at any rate."""
        mono = np.asarray(samples, dtype=np.float32)
        if mono.ndim != 1:
            raise ValueError(f"Expected one channel of shape (n,), not {mono.shape}.")
        return cls(mono if rate == RATE else soxr.resample(mono, rate, RATE))

    @property
    def seconds(self) -> float:
        return len(self.samples) / RATE

    @property
    def peak(self) -> float:
        return float(np.abs(self.samples).max(initial=0))

    def cut(self, span: Span) -> "Audio":
        return Audio(self.samples[max(0, round(span.start * RATE)) : round(span.end * RATE)])

    def pcm16(self) -> bytes:
        """The samples as little-endian 16-bit integers."""
        whole = np.rint(self.samples * PCM16_FULL_SCALE)
        return whole.clip(-PCM16_FULL_SCALE, PCM16_FULL_SCALE - 1).astype("<i2").tobytes()

    def digest(self) -> str:
        """A digest of the decoded sound, whatever file name, tags or lossless format it came in."""
        # Here, since it loads OpenSSL, which a program that only predicts has no use for.
        import hashlib

        return hashlib.sha256(self.pcm16()).hexdigest()[:16]


@dataclass(frozen=True)
class Block:
    """Some decoded sound. `samples` has shape (samples, channels), with a full scale of ±1."""

    samples: Floats
    rate: int

    @property
    def channels(self) -> int:
        return self.samples.shape[1]


def block_length(channels: int) -> int:
    """How many samples of each channel make a `Block` that is worth handling, and still small."""
    return _BLOCK_SIZE // max(2, channels)


def decibels(power: Any) -> Any:
    """A power or a ratio of powers in decibels, never below -120."""
    return 10 * np.log10(np.maximum(power, 1e-12))
