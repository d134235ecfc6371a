"""Measures of how well a take, or a clip in it, was recorded."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognizer.audio import Floats, Ints, Span, decibels
from recognizer.dsp.activity import to_frames
from recognizer.dsp.analysis import Analysis
from recognizer.dsp.denoising import pause_frames
from recognizer.dsp.percentiles import percentile
from recognizer.dsp.spectrum import BIN_HZ, FRAMES_PER_SECOND, band_between
from recognizer.flags import Flag

_NOISY_BELOW_DB = 12
_QUIET_BELOW_DB = -48
_CLIPPED_ABOVE_SHARE = 0.01
_MUFFLED_BELOW_HZ = 3000

_ABOVE_RUMBLE_BAND = band_between(80)
_LOWEST_SNR_DB = -10
_HIGHEST_SNR_DB = 80
_BANDWIDTH_RANGE_DB = 55

# A word is cut off if the recording's first or last frames are within 18 dB of its peak, and 6 dB above the noise.
_EDGE_FRAMES = 3
_EDGE_TO_PEAK_RATIO = 10**-1.8
_EDGE_TO_NOISE_RATIO = 4

# Clipping leaves more samples in the top tenth under the ceiling than in the tenth below that.
_CEILING_PERCENTILE = 99.9
_TOP_TENTH = 0.9
_SECOND_TENTH = 0.8


@dataclass(frozen=True)
class Quality:
    """How well some words were recorded. `level_db` is relative to full scale."""

    snr_db: float
    level_db: float
    clipped_share: float
    bandwidth_hz: int
    cut_off: bool

    @property
    def flags(self) -> list[Flag]:
        faults = {
            Flag.NOISY: self.snr_db < _NOISY_BELOW_DB,
            Flag.QUIET: self.level_db < _QUIET_BELOW_DB,
            Flag.CLIPPED: self.clipped_share > _CLIPPED_ABOVE_SHARE,
            Flag.MUFFLED: self.bandwidth_hz < _MUFFLED_BELOW_HZ,
            Flag.CUT_OFF: self.cut_off,
        }
        return [flag for flag, present in faults.items() if present]


class QualityMeter:
    """Measures any of a recording's `words` against the noise in the pauses between them all."""

    def __init__(self, analysis: Analysis, words: Sequence[Span]) -> None:
        self._audio = analysis.audio
        self._peak = analysis.audio.peak
        self._power = analysis.power
        self._frame_powers = analysis.power[:, _ABOVE_RUMBLE_BAND].sum(axis=1, dtype=np.float64)
        times = np.arange(len(self._frame_powers)) / FRAMES_PER_SECOND
        self._noise_power = self._frame_powers[pause_frames(self._frame_powers, times, words)].mean()

    def measure(self, words: Sequence[Span]) -> Quality:
        """The quality of these words, taken together."""
        frames = np.concatenate([to_frames(word, len(self._power)) for word in words])
        pieces = [self._audio.cut(word).samples for word in words]
        # The zero gives even a word of no length something to measure.
        samples = np.concatenate([*pieces, np.zeros(1, np.float32)])
        return Quality(
            snr_db=round(self._snr_db(frames), 1),
            level_db=round(float(decibels(np.mean(samples**2))), 1),
            clipped_share=round(_clipped_share(samples), 4),
            bandwidth_hz=self._bandwidth_hz(frames),
            cut_off=any(self._is_cut_off(word) for word in words),
        )

    def _snr_db(self, frames: Ints) -> float:
        # The frames hold the noise as well as the voice.
        ratio = self._frame_powers[frames].mean() / (self._noise_power + 1e-20) - 1
        return float(min(max(decibels(ratio), _LOWEST_SNR_DB), _HIGHEST_SNR_DB))

    def _bandwidth_hz(self, frames: Ints) -> int:
        spectrum = decibels(self._power[frames].mean(axis=0) / (self._peak**2 + 1e-20))
        return int(BIN_HZ[spectrum >= spectrum.max() - _BANDWIDTH_RANGE_DB].max())

    def _is_cut_off(self, word: Span) -> bool:
        powers = self._frame_powers
        frames = to_frames(word, len(powers))
        threshold = max(powers[frames].max() * _EDGE_TO_PEAK_RATIO, _EDGE_TO_NOISE_RATIO * self._noise_power)
        reaches_start = frames[0] <= _EDGE_FRAMES
        if reaches_start and powers[:_EDGE_FRAMES].mean() > threshold:
            return True
        reaches_end = frames[-1] >= len(powers) - 1 - _EDGE_FRAMES
        return bool(reaches_end and powers[-_EDGE_FRAMES:].mean() > threshold)


def _clipped_share(samples: Floats) -> float:
    """The share of samples that clipping pushed down to a ceiling. A later change of volume does not hide it."""
    magnitudes = np.abs(samples)
    ceiling = percentile(magnitudes, _CEILING_PERCENTILE)
    in_top_tenth = np.count_nonzero(magnitudes > _TOP_TENTH * ceiling)
    in_second_tenth = np.count_nonzero(magnitudes > _SECOND_TENTH * ceiling) - in_top_tenth
    return max(0.0, float(in_top_tenth / len(samples) - in_second_tenth / len(samples)))
