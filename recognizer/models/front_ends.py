"""What the tagger hears. Training and prediction both go through these classes."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from recognizer.audio import Floats
from recognizer.dsp.spectrum import FRAMES_PER_SECOND, MelScale, cepstrum

MEL_SCALES = {"lstm": MelScale(), "whisper-lstm": MelScale(bands=80, low_hz=0, high_hz=8000)}
TAGGER_NAMES = tuple(MEL_SCALES)


@dataclass(frozen=True)
class Levelling:
    """Gain follows the nearby peak, so that one loud bump does not bury the words far from it."""

    window_seconds: float = 3.0
    max_boost_db: float = 15.0
    floor_db: float = -65.0


class FrontEnd(Protocol):
    def __call__(self, power: Floats) -> Floats:
        """From power spectra (batch, frames, 201), with an even number of frames, to the network's input."""


def levelled_log_mel(power: Floats, filters: Floats, levelling: Levelling) -> Floats:
    """Shape (batch, frames, bands), in bels below the nearby peak."""
    mel = power @ filters
    loudness = uniform_filter1d(mel.max(axis=2), 5, axis=1)
    window = round(levelling.window_seconds * FRAMES_PER_SECOND)
    quietest = loudness.max(axis=1, keepdims=True) * 10 ** (-levelling.max_boost_db / 10) + 1e-14
    peak = np.maximum(maximum_filter1d(loudness, window, axis=1), quietest)
    smooth_peak = uniform_filter1d(np.log10(peak), window // 4, axis=1)
    return np.log10(mel / 10 ** smooth_peak[..., None] + 10 ** (levelling.floor_db / 10))


@dataclass(frozen=True, eq=False)
class MfccFrontEnd:
    filters: Floats
    levelling: Levelling

    def __call__(self, power: Floats) -> Floats:
        return cepstrum(levelled_log_mel(power, self.filters, self.levelling))


@dataclass(frozen=True, eq=False)
class WhisperFrontEnd:
    filters: Floats
    levelling: Levelling
    encoder: Any

    def __call__(self, power: Floats) -> Floats:
        # Whisper reads (log10 power + 4) / 4, and speech at an ordinary level peaks near one bel.
        return self.encoder((levelled_log_mel(power, self.filters, self.levelling) + 5) / 4)


def build_front_end(name: str, filters: Floats, levelling: Levelling, *, threads: int) -> FrontEnd:
    if name == "lstm":
        return MfccFrontEnd(filters, levelling)
    from recognizer.models.whisper import load_encoder

    return WhisperFrontEnd(filters, levelling, load_encoder(threads=threads))
