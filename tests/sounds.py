"""Generated speech-like audio, for tests that must run without the corpora."""

import io

import av
import numpy as np
import soxr
from scipy import signal

from recognizer.audio import RATE, Audio
from recognizer.audio.wav import to_wav

FORMANTS = {"aa": (750, 1200), "ee": (280, 2300), "oo": (310, 700)}
WORDS = list(FORMANTS)
WORD_SECONDS, PAUSE_SECONDS = 0.45, 0.6


def word(name, voice=0):
    """One recording: two notes that have it share a sound, whatever their noise."""
    rng = np.random.default_rng([voice, WORDS.index(name)])
    time = np.arange(int(WORD_SECONDS * RATE)) / RATE
    # The pitch wanders, or two voices of one pitch would be the same recording.
    turns = np.random.default_rng([voice, *name.encode()]).normal(0, 0.03, 16)
    wander = np.interp(time, np.linspace(0, WORD_SECONDS, len(turns)), turns)
    buzz = signal.sawtooth(2 * np.pi * rng.uniform(100, 220) * np.cumsum(1 - 0.3 * time + wander) / RATE)
    samples = sum(signal.lfilter(*signal.iirpeak(hz * rng.uniform(0.96, 1.04), 8, RATE), buzz) for hz in FORMANTS[name])
    return 0.1 * samples / samples.std() * signal.windows.tukey(len(time), 0.25)


def note(words=WORDS, voice=0, noise=0.001):
    pause = np.zeros(int(PAUSE_SECONDS * RATE))
    samples = np.concatenate([pause, *(part for name in words for part in (word(name, voice), pause))])
    return Audio((samples + np.random.default_rng(voice).normal(0, noise, len(samples))).astype(np.float32))


def wav(words=WORDS, voice=0, noise=0.001):
    return to_wav(note(words, voice, noise))


def encode(samples, container="wav", codec="pcm_f32le", rate=RATE, bit_rate=None):
    """`samples` is (n,) or (channels, n), and is written at its own level."""
    planes = np.atleast_2d(samples).astype(np.float32)
    layout = "mono" if len(planes) == 1 else "stereo"
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container) as output:
        stream = output.add_stream(codec, rate=rate, layout=layout)
        if bit_rate:
            stream.bit_rate = bit_rate
        frame = av.AudioFrame.from_ndarray(planes, format="fltp", layout=layout)
        frame.sample_rate = rate
        output.mux(stream.encode(frame) + stream.encode(None))
    return buffer.getvalue()


def reencoded(audio, container="ogg", codec="libopus", rate=48_000, bit_rate=None):
    """A file of the same sound, at another rate."""
    return encode(soxr.resample(audio.samples, RATE, rate), container, codec, rate, bit_rate)


def unusable():
    """For each error code, a file that earns it and a word of its message."""
    return {
        "empty": (b"", "empty"),
        "not_audio": (b"Just some words.\n" * 50, "not audio"),
        "damaged": (encode(note().samples, "ipod", "aac")[:3000], "truncated"),
        "silent": (encode(np.zeros(RATE)), "silent"),
        "too_long": (encode(np.resize(note().samples, 181 * 8000), "wav", "pcm_u8", rate=8000), "too long"),
    }
