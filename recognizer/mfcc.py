"""The MFCCs that are stored with each clip. Frame i is centred on second i / 100."""

from functools import cache

import numpy as np

from recognizer.audio import Audio, Floats
from recognizer.dsp.spectrum import cepstrum, power_spectrum
from recognizer.models.bundle import load_starter


@cache
def _filters() -> Floats:
    """librosa's, as the starter stores them. Loading librosa itself would cost a worker seconds and 100 MB."""
    return load_starter("lstm").mel_filters


def mfcc(audio: Audio) -> Floats:
    """Shape (frames, 40). Equal to `librosa.feature.mfcc` with the settings of `MelScale()`."""
    log_mel = 10 * np.log10(np.maximum(power_spectrum(audio) @ _filters(), 1e-10))
    return cepstrum(np.maximum(log_mel, log_mel.max() - 80))
