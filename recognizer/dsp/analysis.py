"""The measurements of a recording that several stages need, made once."""

from dataclasses import dataclass

from recognizer.audio import Audio, Floats
from recognizer.dsp.activity import loudness, rise_above_noise
from recognizer.dsp.spectrum import PADDING_FRAMES, power_spectrum


@dataclass(frozen=True, eq=False)
class Analysis:
    """A recording with its spectrum, and each frame's loudness and rise above the noise floor, in decibels.

    `power` has shape (frames, 201). It is the middle of `padded_power`, which is what a tagger hears.
    """

    audio: Audio
    padded_power: Floats
    power: Floats
    level: Floats
    rise: Floats


def analyse(audio: Audio) -> Analysis:
    padded_power = power_spectrum(audio, padding_frames=PADDING_FRAMES)
    power = padded_power[PADDING_FRAMES:-PADDING_FRAMES]
    return Analysis(audio, padded_power, power, level=loudness(power), rise=rise_above_noise(power))
