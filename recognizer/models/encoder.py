"""Our own speech encoder, distilled from Whisper. It knows no word list, and runs without TensorFlow."""

from functools import cache

import numpy as np

from recognizer.audio import Audio, Floats
from recognizer.dsp.spectrum import FFT_SIZE, HOP, power_spectrum
from recognizer.models.runtime import open_session
from recognizer.models.tags import FRAMES_PER_STEP, STEP_SAMPLES
from recognizer.starter_files import STARTERS_FOLDER

FILE_NAME = "encoder.onnx"
# The file states its own reach under these names.
PAST_STEPS_KEY = "past_steps"
FUTURE_STEPS_KEY = "future_steps"

_WINDOW_STEPS = -(-FFT_SIZE // STEP_SAMPLES)
_PIECE_STEPS = 1500


class Encoder:
    """Gives `width` numbers for each 20 ms. Step i is centred on second i / 50, whatever the recording's gain.

    A step depends on at most `past_steps` before it and `future_steps` after it, so long recordings run in pieces
    with the same result. One instance may be shared between threads.
    """

    def __init__(self, onnx: bytes) -> None:
        self.onnx = onnx
        # The network is too small to gain from a second thread.
        self._session = open_session(onnx, threads=1)
        properties = self._session.get_modelmeta().custom_metadata_map
        self.past_steps = int(properties[PAST_STEPS_KEY])
        self.future_steps = int(properties[FUTURE_STEPS_KEY])
        self.width: int = self._session.get_outputs()[0].shape[-1]

    def __call__(self, power: Floats) -> Floats:
        """From power spectra (batch, frames, 201) to (batch, frames // 2, width)."""
        steps = power.shape[1] // FRAMES_PER_STEP
        encoded = np.empty((len(power), steps, self.width), np.float32)
        for start in range(0, steps, _PIECE_STEPS):
            first = max(0, start - self.past_steps)
            last = min(steps, start + _PIECE_STEPS + self.future_steps)
            piece = self._run(power[:, first * FRAMES_PER_STEP : last * FRAMES_PER_STEP])
            encoded[:, start : start + _PIECE_STEPS] = piece[:, start - first :][:, :_PIECE_STEPS]
        return encoded

    def encode(self, audio: Audio) -> Floats:
        """Shape (steps, width). The spectrum of a long recording is never held whole."""
        steps = (1 + len(audio.samples) // HOP) // FRAMES_PER_STEP
        if steps <= _PIECE_STEPS:
            return self(power_spectrum(audio)[None])[0]
        encoded = np.empty((steps, self.width), np.float32)
        for start in range(0, steps, _PIECE_STEPS):
            first = max(0, start - self.past_steps - _WINDOW_STEPS)
            last = start + _PIECE_STEPS + self.future_steps + _WINDOW_STEPS
            part = Audio(audio.samples[first * STEP_SAMPLES : last * STEP_SAMPLES])
            piece = self._run(power_spectrum(part)[None])[0]
            encoded[start : start + _PIECE_STEPS] = piece[start - first :][:_PIECE_STEPS]
        return encoded

    def _run(self, power: Floats) -> Floats:
        even = power[:, : power.shape[1] // FRAMES_PER_STEP * FRAMES_PER_STEP]
        return self._session.run(None, {"power": np.ascontiguousarray(even, np.float32)})[0]


@cache
def load_encoder() -> Encoder:
    """The encoder that ships with Arqam."""
    return Encoder((STARTERS_FOLDER / FILE_NAME).read_bytes())
