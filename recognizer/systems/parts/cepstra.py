"""Textbook MFCCs, with each paper's rate and frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from recognizer.audio import Audio, Floats
from recognizer.systems.parts.waveforms import word_samples

_POWER_FLOOR = 1e-8


@dataclass(frozen=True)
class Cepstra:
    """A front end that turns a clip into MFCCs. `frame`, `hop` and `fft_size` are in samples."""

    rate: int
    pre_emphasis: float
    frame: int
    hop: int
    fft_size: int
    bands: int

    @cached_property
    def _filters(self) -> Floats:
        import librosa

        return librosa.filters.mel(sr=self.rate, n_fft=self.fft_size, n_mels=self.bands, htk=True, norm=None).T

    def __call__(self, audio: Audio) -> tuple[Floats, Floats]:
        """Coefficients from the zeroth on, of shape (frames, bands), and log energy, of shape (frames, 1)."""
        samples = word_samples(audio, self.rate)
        emphasised = np.append(samples[0], samples[1:] - self.pre_emphasis * samples[:-1])
        frames = sliding_window_view(emphasised, self.frame)[:: self.hop] * np.hamming(self.frame)
        mel = np.abs(fft.rfft(frames, self.fft_size)) ** 2 @ self._filters
        energy = np.log((frames**2).sum(axis=1, keepdims=True) + _POWER_FLOOR)
        return fft.dct(np.log(mel + _POWER_FLOOR), norm="ortho").astype(np.float32), energy.astype(np.float32)


def deltas(frames: Floats) -> Floats:
    """The slope over five frames."""
    padded = np.pad(frames, ((2, 2), (0, 0)), mode="edge")
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10


def scaling(frames: Floats) -> Floats:
    """The mean and spread of each feature, as two rows, for `standardised`."""
    return np.stack([frames.mean(axis=0), frames.std(axis=0) + 1e-6])


def standardised(frames: Floats, scale: Floats) -> Floats:
    """Each feature less its mean, over its spread."""
    return (frames - scale[0]) / scale[1]
