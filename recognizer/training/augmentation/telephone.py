"""Telephone lines and speech codecs, applied to 16 kHz samples. Each result is as long as its input."""

from functools import cache
from typing import Literal, cast

import av
import numpy as np
import soxr
from scipy import signal

from recognizer.audio import RATE, Floats
from recognizer.training.examples import pick

LINE_RATE = 8000
# By FFmpeg's names, with bit rates. PyAV's wheels cannot write GSM or AMR: G.723.1 and narrow Opus stand in for them.
G711 = (("pcm_mulaw", 64_000), ("pcm_alaw", 64_000))
ADAPTIVE = (("g726", 16_000), ("g726", 24_000), ("g726", 32_000))
MOBILE = (("g723_1", 6300), ("libopus", 6000), ("libopus", 8000), ("libopus", 12_000))

_LOW_EDGES_HZ = (200, 250, 300, 300, 350)
_HIGH_EDGES_HZ = (3200, 3400, 3400, 3600)
_FILTER_ORDERS = (3, 6, 8)
_RIPPLE_DB = 0.5
_STOP_BAND_DB = 70
_CODEC_SHARES = (0.6, 0.2, 0.2)
_LINE_PEAKS = (0.05, 0.9)
_FULL_SCALE = 32767
_OPTIONS = {"libopus": {"application": "voip", "compression_level": "0"}}


def random_line(rng: np.random.Generator, samples: Floats) -> Floats:
    """As heard through a line of random band, codec and level."""
    band_hz = (pick(rng, _LOW_EDGES_HZ), pick(rng, _HIGH_EDGES_HZ))
    codec, bit_rate = pick(rng, (G711, ADAPTIVE, MOBILE)[rng.choice(len(_CODEC_SHARES), p=_CODEC_SHARES)])
    order = pick(rng, _FILTER_ORDERS)
    return telephone_line(samples, codec, bit_rate, band_hz=band_hz, order=order, peak=rng.uniform(*_LINE_PEAKS))


def telephone_line(
    samples: Floats,
    codec: str,
    bit_rate: int,
    *,
    band_hz: tuple[int, int] = (300, 3400),
    order: int = 8,
    peak: float = 0.5,
) -> Floats:
    """As heard through a steep band-pass filter and a codec at 8 kHz."""
    narrow = signal.sosfilt(_band_pass(band_hz, order), soxr.resample(samples, RATE, LINE_RATE))
    return _widened(through_codec(narrow, codec, bit_rate, rate=LINE_RATE, peak=peak), len(samples))


def narrow_band(samples: Floats) -> Floats:
    """As recorded at 8 kHz, with no line."""
    return _widened(soxr.resample(samples, RATE, LINE_RATE), len(samples))


def through_codec(samples: Floats, codec: str, bit_rate: int, *, rate: int, peak: float = 0.5) -> Floats:
    """Encode at that peak level, and decode again. The samples are at `rate`, and keep their own level."""
    gain = peak / (np.abs(samples).max() + 1e-9)
    frame = av.AudioFrame.from_ndarray((samples * gain * _FULL_SCALE).astype(np.int16)[None], "s16", "mono")
    frame.sample_rate = rate
    encoder = _open_codec(codec, "w", rate, bit_rate)
    encoder.format = "s16"
    encoder.options = dict(_OPTIONS.get(codec, {}))
    packets = encoder.encode(frame) + encoder.encode(None)
    decoder = _open_codec(codec, "r", rate, bit_rate)
    decoder.extradata = encoder.extradata
    if codec == "g726":
        # It has no header to say how many bits each sample has.
        decoder.options = {"bits_per_coded_sample": str(bit_rate // rate)}
    frames = [decoded for packet in packets for decoded in decoder.decode(packet)]
    heard = np.concatenate([decoded.to_ndarray()[0] for decoded in frames]).astype(np.float32)
    heard = soxr.resample(heard, frames[0].sample_rate, rate, "LQ") / (gain * _FULL_SCALE)
    return _fitted(heard, len(samples))


def _open_codec(codec: str, mode: Literal["r", "w"], rate: int, bit_rate: int) -> av.AudioCodecContext:
    context = cast(av.AudioCodecContext, av.CodecContext.create(codec, mode))
    context.sample_rate = rate
    context.layout = "mono"
    context.bit_rate = bit_rate
    return context


@cache
def _band_pass(band_hz: tuple[int, int], order: int) -> Floats:
    return signal.ellip(order, _RIPPLE_DB, _STOP_BAND_DB, band_hz, "bandpass", fs=LINE_RATE, output="sos")


def _widened(narrow: Floats, length: int) -> Floats:
    return _fitted(soxr.resample(narrow, LINE_RATE, RATE), length)


def _fitted(samples: Floats, length: int) -> Floats:
    return np.pad(samples[:length], (0, max(0, length - len(samples)))).astype(np.float32)
