"""What happens to a voice on its way into a file: rooms, noise, knocks and codecs. All samples are at 16 kHz."""

import io
from collections.abc import Sequence

import av
import numpy as np
import soxr
from scipy import fft, signal

from recognizer.audio import RATE, Floats
from recognizer.audio.decoding import decode
from recognizer.training.examples import Voices, pick

_NOISES_OF_EACH_KIND = 40
_NOISE_SAMPLES = 5 * RATE


def coloured_noise(rng: np.random.Generator, length: int) -> Floats:
    """Noise of RMS 1 with a random tilt and random bumps in its spectrum."""
    size = fft.next_fast_len(length, real=True)
    octaves = np.log2(np.maximum(fft.rfftfreq(size, 1 / RATE), 50) / 50)
    bumps = np.interp(octaves, np.linspace(0, 7.4, 9), rng.normal(0, rng.uniform(0, 7), 9))
    gain = 10 ** ((bumps + octaves * rng.uniform(-7, 2)) / 20)
    noise = fft.irfft(fft.rfft(rng.standard_normal(size)) * gain, size)[:length]
    return (noise / noise.std()).astype(np.float32)


def _machine_noise(rng: np.random.Generator) -> Floats:
    """Five seconds of a fan, an engine or a hum: coloured noise that may throb and carry tones."""
    time = np.arange(_NOISE_SAMPLES) / RATE
    noise = coloured_noise(rng, len(time))
    if rng.random() < 0.4:
        points = rng.integers(5, 80)
        noise = noise * np.interp(time, np.linspace(0, 5, points), 10 ** (rng.normal(0, 3.5, points) / 20))
    if rng.random() < 0.4:
        pitch = np.exp(rng.uniform(np.log(45), np.log(1200)))
        for harmonic in range(1, min(12, int(7000 / pitch))):
            noise = noise + rng.exponential(0.7 / harmonic) * np.sin(2 * np.pi * pitch * harmonic * time)
    return noise.astype(np.float32)


def _restless_noise(rng: np.random.Generator) -> Floats:
    """Resonances that swell and fade on their own, as in traffic, running water or rattling dishes."""
    noise = coloured_noise(rng, _NOISE_SAMPLES) * rng.uniform(0.2, 1)
    for _ in range(rng.integers(2, 9)):
        centre = np.exp(rng.uniform(np.log(120), np.log(5000)))
        ringing = signal.lfilter(*signal.iirpeak(centre, rng.uniform(1.5, 25), RATE), rng.standard_normal(len(noise)))
        points = rng.integers(8, 100)
        swell = 10 ** (rng.normal(0, rng.uniform(3, 8), points) / 20)
        ringing *= np.interp(np.arange(len(noise)), np.linspace(0, len(noise), points), swell)
        noise = noise + ringing / ringing.std() * rng.uniform(0.1, 0.7)
    return noise.astype(np.float32)


def _babble(rng: np.random.Generator, voices: Voices) -> Floats:
    """A room full of people. They talk backwards, so that no real word is ever tagged as background."""
    noise = coloured_noise(rng, _NOISE_SAMPLES)
    words = [voices.word(rng, voices.speaker(rng))[1].samples[::-1][:_NOISE_SAMPLES] for _ in range(16)]
    for _ in range(rng.integers(50, 120)):
        word = pick(rng, words)
        noise[(rng.integers(len(noise)) + np.arange(len(word))) % len(noise)] += word * rng.uniform(0.4, 1)
    return reverberate(rng, noise)


class Noises:
    def __init__(self, rng: np.random.Generator, recorded: Sequence[Floats], voices: Voices) -> None:
        self._recorded = [noise for noise in recorded if len(noise) > RATE // 4 and noise.std() > 1e-6]
        self._synthetic = [make(rng) for make in (_machine_noise, _restless_noise) * _NOISES_OF_EACH_KIND]
        self._synthetic += [_babble(rng, voices) for _ in range(_NOISES_OF_EACH_KIND // 2)]

    def draw(self, rng: np.random.Generator, length: int) -> Floats:
        """Noise of RMS 1."""
        kind = rng.random()
        if kind < 0.08:
            return rng.standard_normal(length, np.float32)
        source = pick(rng, self._recorded if self._recorded and kind < 0.42 else self._synthetic)
        speed = rng.uniform(0.7, 1.3)
        start = rng.integers(len(source))
        stretch = np.take(source, np.arange(start, start + int(length * speed) + 64), mode="wrap")
        noise = soxr.resample(stretch, RATE * speed, RATE, "QQ")[:length]
        return noise / (noise.std() + 1e-9)


def knock_or_breath(rng: np.random.Generator) -> Floats:
    if rng.random() < 0.5:
        length = int(rng.uniform(0.02, 0.15) * RATE)
        envelope = np.exp(-np.linspace(0, rng.uniform(4, 12), length)) * 10 ** rng.uniform(-1, 0.7)
    else:
        length = int(rng.uniform(0.15, 0.6) * RATE)
        envelope = np.hanning(length) * 10 ** rng.uniform(-1.6, -0.4)
    return (coloured_noise(rng, length) * envelope).astype(np.float32)


def reverberate(rng: np.random.Generator, samples: Floats) -> Floats:
    length = int(rng.uniform(0.1, 0.7) * RATE)
    time = np.linspace(0, 1, length, dtype=np.float32)
    response = rng.standard_normal(length, np.float32) * 10 ** (-3 * time)
    response[rng.integers(16, 500, 6)] += rng.normal(0, 5, 6)
    damping = rng.uniform(0, 0.7)
    response = signal.lfilter([1], [1, -damping], response).astype(np.float32)
    response *= 10 ** (rng.uniform(-18, 3) / 20) / np.linalg.norm(response)
    response[0] = 1
    return signal.fftconvolve(samples, response / np.linalg.norm(response))[: len(samples)]


def to_opus(samples: Floats, *, bit_rate: int, effort: int = 1) -> bytes:
    encoded = io.BytesIO()
    with av.open(encoded, "w", format="ogg") as container:
        options = {"application": "voip", "compression_level": str(effort)}
        stream = container.add_stream("libopus", rate=RATE, options=options, layout="mono", bit_rate=bit_rate)
        frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], format="flt", layout="mono")
        frame.sample_rate = RATE
        container.mux(stream.encode(frame) + stream.encode(None))
    return encoded.getvalue()


def through_opus(samples: Floats, *, bit_rate: int) -> Floats:
    scale = 0.7 / (np.abs(samples).max() + 1e-9)
    return np.resize(decode(to_opus(samples * scale, bit_rate=bit_rate)).samples, len(samples)) / scale
