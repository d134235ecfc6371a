"""The MFCCs that are stored with each clip. Frame i is centred on second i / 100."""

import numpy as np

from recognizer.audio import Audio, Floats
from recognizer.dsp.spectrum import MelScale, cepstrum, mel_filters, power_spectrum

_FILTERS = mel_filters(MelScale())
# The defaults of `librosa.power_to_db`.
_LEAST_POWER = 1e-10
_RANGE_DB = 80


def mfcc(audio: Audio) -> Floats:
    """A recording's MFCCs, of shape (frames, 40). Equal to `librosa.feature.mfcc` with `MelScale()`'s settings."""
    log_mel = 10 * np.log10(np.maximum(power_spectrum(audio) @ _FILTERS, _LEAST_POWER))
    return cepstrum(np.maximum(log_mel, log_mel.max() - _RANGE_DB))
