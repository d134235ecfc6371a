"""Measures of how well a take, or a clip in it, was recorded."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognizer.audio import Audio, Floats, Span, decibels
from recognizer.dsp.activity import to_frames
from recognizer.dsp.denoising import in_pauses
from recognizer.dsp.spectrum import BIN_HZ, FRAMES_PER_SECOND, power_spectrum
from recognizer.flags import Flag

_EDGE_FRAMES = 3


@dataclass(frozen=True)
class Quality:
    snr_db: float
    level_db: float
    clipped_share: float
    bandwidth_hz: int
    cut_off: bool

    @property
    def flags(self) -> list[Flag]:
        faults = {
            Flag.NOISY: self.snr_db < 12,
            Flag.QUIET: self.level_db < -48,
            Flag.CLIPPED: self.clipped_share > 0.01,
            Flag.MUFFLED: self.bandwidth_hz < 3000,
            Flag.CUT_OFF: self.cut_off,
        }
        return [flag for flag, present in faults.items() if present]


class Meter:
    """Analyses a recording once. `words` tells speech from background."""

    def __init__(self, audio: Audio, words: Sequence[Span]) -> None:
        self._audio, self._peak = audio, audio.peak
        self._power = power_spectrum(audio)
        self._levels = self._power[:, BIN_HZ >= 80].sum(axis=1, dtype=np.float64)
        times = np.arange(len(self._levels)) / FRAMES_PER_SECOND
        self._noise = self._levels[in_pauses(self._levels, times, words)].mean()

    def measure(self, words: Sequence[Span]) -> Quality:
        frames = np.concatenate([to_frames(word, len(self._levels)) for word in words])
        samples = np.concatenate([self._audio.cut(word).samples for word in words] + [np.zeros(1, np.float32)])
        spectrum = decibels(self._power[frames].mean(axis=0) / (self._peak**2 + 1e-20))
        return Quality(
            snr_db=round(float(np.clip(decibels(self._levels[frames].mean() / (self._noise + 1e-20) - 1), -10, 80)), 1),
            level_db=round(float(decibels(np.mean(samples**2))), 1),
            clipped_share=round(_piled_at_the_top(np.abs(samples)), 4),
            bandwidth_hz=int(BIN_HZ[spectrum >= spectrum.max() - 55].max()),
            cut_off=any(self._runs_off_an_end(word) for word in words),
        )

    def _runs_off_an_end(self, word: Span) -> bool:
        frames = to_frames(word, len(self._levels))
        loud = max(self._levels[frames].max() * 10**-1.8, 4 * self._noise)
        at_start = frames[0] <= _EDGE_FRAMES and self._levels[:_EDGE_FRAMES].mean() > loud
        at_end = frames[-1] >= len(self._levels) - 1 - _EDGE_FRAMES and self._levels[-_EDGE_FRAMES:].mean() > loud
        return bool(at_start or at_end)


def _piled_at_the_top(sizes: Floats) -> float:
    """The share of samples that clipping pushed down to a ceiling. A later change of volume does not hide it."""
    ceiling = np.percentile(sizes, 99.9)
    top, below = np.mean(sizes > 0.9 * ceiling), np.mean((sizes > 0.8 * ceiling) & (sizes <= 0.9 * ceiling))
    return max(0.0, float(top - below))
