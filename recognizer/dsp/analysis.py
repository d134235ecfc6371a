"""The measurements of a recording that several stages need, made once."""

from dataclasses import dataclass
from functools import cached_property

from recognizer.audio import Audio, Floats
from recognizer.dsp.activity import loudness, rise_above_noise
from recognizer.dsp.spectrum import power_spectrum

# The silence that a tagger hears before and after a recording.
PADDING_FRAMES = 8


@dataclass(frozen=True, eq=False)
class Analysis:
    """A recording with its spectrum, and each frame's `rise` above the noise floor, in decibels.

    `power` has shape (frames, 201). It is the middle of `padded_power`, which is what a tagger hears.
    """

    audio: Audio
    padded_power: Floats
    power: Floats
    rise: Floats

    @cached_property
    def level(self) -> Floats:
        """Each frame's loudness, in decibels. Splitting needs it, and a tagger's prediction does not."""
        return loudness(self.power)


def analyse(audio: Audio) -> Analysis:
    """Computes a recording's spectrum and noise floor."""
    padded_power = power_spectrum(audio, padding_frames=PADDING_FRAMES)
    power = padded_power[PADDING_FRAMES:-PADDING_FRAMES]
    return Analysis(audio, padded_power, power, rise_above_noise(power))
