"""Playable WAV files: levelled, faded at the cuts, and with a true duration in the header."""

import io
import warnings

from recognizer.audio import RATE, Audio

with warnings.catch_warnings():
    # pydub looks for an ffmpeg program, which levelling, fading and writing WAV do not need.
    warnings.simplefilter("ignore")
    from pydub import AudioSegment

_TARGET_PEAK = 10 ** (-3 / 20)
_QUIETEST_PEAK = 1e-6
_FADE_MS = 5


def normalise(audio: Audio) -> Audio:
    """Brings the peak to -3 dBFS. This comes before rounding to 16 bits, which would ruin a very quiet recording."""
    return Audio(audio.samples * (_TARGET_PEAK / max(audio.peak, _QUIETEST_PEAK)))


def to_wav(audio: Audio) -> bytes:
    """A 16-bit WAV file of the sound, normalised, and faded at both ends."""
    segment = AudioSegment(normalise(audio).pcm16(), sample_width=2, frame_rate=RATE, channels=1)
    if len(segment) > 2 * _FADE_MS:
        segment = segment.fade_in(_FADE_MS).fade_out(_FADE_MS)
    return segment.export(io.BytesIO(), format="wav").getvalue()
