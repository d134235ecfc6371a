"""The phases of the spectra around a landmark, which prove that two recordings hold the same waveform.

A poor codec blurs magnitudes more than phases, and nobody can say a word twice with the same phases. They are part of
the sound, so they must be deleted with their recording.
"""

import numpy as np
import scipy  # It loads each of its parts on first use, which most commands never come to.
from numpy.typing import NDArray

from recognizer.audio import Floats, Ints
from recognizer.dsp.landmarks import BIN_COUNT, HOP, WINDOW_LENGTH, Spectrogram

# Seven spectra that overlap by half.
_PATCH = np.arange(-24, 25, 8)
# Two bits to a cell: the signs of its real and imaginary parts.
_BITS = 2 * len(_PATCH) * BIN_COUNT
PHASE_BYTES = -(-_BITS // 8)

# `coherence` tries every delay of up to a frame and a half, so it need only be asked about every third frame.
FRAME_STEP = 3
_DELAYS = np.arange(-HOP * FRAME_STEP // 2, HOP * FRAME_STEP // 2 + 1)

_ENVELOPE_BINS = 15
_FLOOR = 0.0003
_BACKGROUND_MARGIN = 1.4
_SPARSENESS_POWER = 0.25
_TINY = 1e-12


def packed_phases(spectrogram: Spectrogram, frames: Ints) -> NDArray[np.uint8]:
    """Of shape (frames, PHASE_BYTES)."""
    parts = spectrogram.spectra_at(frames[:, None] + _PATCH).view(np.float32)
    return np.packbits(parts.reshape(len(frames), _BITS) > 0, axis=1)


def coherence(
    spectrogram: Spectrogram, frames: Ints, stored_frames: Ints, stored_phases: NDArray[np.uint8], stored_length: int
) -> tuple[Floats, Ints]:
    """How well the phases near each frame agree with a stored landmark's, from 0 to 1, and the frame that fits best."""
    stored_places = stored_frames[:, None] + _PATCH
    is_stored = (stored_places >= 0) & (stored_places < stored_length)
    patches = spectrogram.spectra_at(frames[:, None] + _PATCH) * is_stored[..., None]
    own = _whitened(patches, spectrogram.background)
    products = (own * _unpacked(stored_phases).conj()).sum(axis=1)
    by_delay = np.abs(scipy.fft.ifft(products, WINDOW_LENGTH, norm="forward")[:, _DELAYS])
    weights = np.abs(own)
    agreement = by_delay.max(axis=1) / (weights.sum(axis=(1, 2)) + _TINY)
    # The fewer the cells that count, as in a short or noisy word, the better they agree by chance.
    share_counted = np.square(weights.mean(axis=(1, 2))) / (np.square(weights).mean(axis=(1, 2)) + _TINY)
    agreement *= share_counted**_SPARSENESS_POWER
    return agreement, frames + np.round(_DELAYS[by_delay.argmax(axis=1)] / HOP).astype(int)


def _whitened(patches: NDArray[np.complex64], background: Floats) -> NDArray[np.complex64]:
    """Quiet bands count as much as loud ones, harmonics more than the gaps between them, and hum not at all."""
    power = np.square(np.abs(patches))
    envelope = np.sqrt(scipy.ndimage.uniform_filter1d(power, _ENVELOPE_BINS).clip(min=0))
    level = np.sqrt(power.mean(axis=(1, 2), keepdims=True))
    above_background = 1 - np.square(_BACKGROUND_MARGIN * background) / (power + _TINY)
    return patches * (above_background.clip(min=0) / (envelope + _FLOOR * level + _TINY))


def _unpacked(phases: NDArray[np.uint8]) -> NDArray[np.complex64]:
    signs = np.unpackbits(phases, axis=-1, count=_BITS).astype(np.float32) * 2 - 1
    return (signs * np.float32(np.sqrt(1 / 2))).view(np.complex64).reshape(-1, len(_PATCH), BIN_COUNT)
