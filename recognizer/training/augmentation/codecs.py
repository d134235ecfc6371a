"""The losses of Opus, the codec of voice notes."""

import io

import av
import numpy as np

from recognizer.audio import RATE, Floats
from recognizer.audio.decoding import decode

# Of full scale, which leaves the codec room to overshoot.
_ENCODED_PEAK = 0.7


def to_opus(samples: Floats, *, bit_rate: int, effort: int = 1) -> bytes:
    """An Ogg Opus file. `bit_rate` is in bits a second, and `effort` is the encoder's complexity, from 0 to 10."""
    encoded = io.BytesIO()
    with av.open(encoded, "w", format="ogg") as container:
        options = {"application": "voip", "compression_level": str(effort)}
        stream = container.add_stream("libopus", rate=RATE, options=options, layout="mono", bit_rate=bit_rate)
        frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], format="flt", layout="mono")
        frame.sample_rate = RATE
        container.mux(stream.encode(frame) + stream.encode(None))
    return encoded.getvalue()


def through_opus(samples: Floats, *, bit_rate: int) -> Floats:
    """Encode and decode, keeping the length and the level."""
    scale = _ENCODED_PEAK / (np.abs(samples).max() + 1e-9)
    decoded = decode(to_opus(samples * scale, bit_rate=bit_rate))
    return np.resize(decoded.samples, len(samples)) / scale
