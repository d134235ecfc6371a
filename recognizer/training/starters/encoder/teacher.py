"""What the encoder learns to imitate: middle layers of `openai/whisper-base`, reduced to what tells sounds apart."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from scipy import sparse
from tqdm import tqdm

from recognizer.audio import Audio, Floats
from recognizer.dsp.spectrum import mel_filters, power_spectrum
from recognizer.errors import ModelUnavailable
from recognizer.models.front_ends import MEL_SCALES, Levelling, WhisperFrontEnd
from recognizer.models.runtime import open_session
from recognizer.models.whisper import WEIGHTS, WhisperEncoder
from recognizer.models.whisper_graph import MEL_BANDS, hidden_states
from recognizer.training.starters.encoder.unlabelled_speech import Pieces

REPOSITORY = "openai/whisper-base"
REVISION = "e37978b90ca9030d5170a5c07aadb050351a65bb"
WEIGHTS_SHA256 = "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"
LAYERS = (3, 4, 5)

_LAYER_WIDTH = 512
_PIECES_AT_ONCE = 4
# A turn's mean is mostly its speaker and microphone, and partly what was said.
_TURN_MEAN_REMOVED = 0.7
_SAMPLED_PIECES = 1000
_SILENCE_STRIDE = 5


def load_teacher(*, threads: int) -> WhisperFrontEnd:
    """From power spectra (batch, frames, 201) to the layers side by side, each normalised: (batch, steps, width)."""
    graph, states = hidden_states(_fetch_weights(), max(LAYERS))
    normalised = [graph.op("LayerNormalization", states[layer], np.ones(_LAYER_WIDTH, np.float32)) for layer in LAYERS]
    output = graph.op("Concat", *normalised, axis=2)
    model = graph.model("teacher", {"log_mel": ["batch", "frames", MEL_BANDS]}, {output: ["batch", "steps", None]})
    session = open_session(model.SerializeToString(), threads=threads)
    return WhisperFrontEnd(mel_filters(MEL_SCALES["whisper-lstm"]), Levelling(), WhisperEncoder(session))


def _fetch_weights() -> Path:
    weights = Path(hf_hub_download(REPOSITORY, WEIGHTS, revision=REVISION))
    with weights.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != WEIGHTS_SHA256:
            raise ModelUnavailable(f"{weights} is damaged, or is not the {WEIGHTS} of {REPOSITORY}.")
    return weights


def teacher_states(teacher: WhisperFrontEnd, pieces: Pieces) -> Floats:
    """Shape (pieces, steps, width), in float16: about 550 MB for each hour."""
    states = np.empty((*pieces.turns.shape, len(LAYERS) * _LAYER_WIDTH), np.float16)
    for first in tqdm(range(0, len(states), _PIECES_AT_ONCE), desc="teacher", mininterval=30):
        batch = slice(first, first + _PIECES_AT_ONCE)
        spectra = [power_spectrum(Audio(samples.astype(np.float32)))[:-1] for samples in pieces.samples[batch]]
        states[batch] = teacher(np.stack(spectra))
    return states


@dataclass(frozen=True, eq=False)
class Reduction:
    """Takes Whisper's position signal and most of the speaker out of its states, and keeps their main components."""

    position_means: Floats
    components: Floats

    @classmethod
    def fit(cls, states: Floats, pieces: Pieces, *, width: int) -> "Reduction":
        position_means = states.mean(axis=0, dtype=np.float32)
        sample = slice(None, None, max(1, len(states) // _SAMPLED_PIECES))
        centred = _without_turn_means(states[sample] - position_means, pieces.turns[sample], pieces.speaking[sample])
        speech = centred[pieces.speaking[sample]]
        silence = centred[~pieces.speaking[sample]][::_SILENCE_STRIDE]
        covariance = (speech.T @ speech + silence.T @ silence) / (len(speech) + len(silence))
        variances, directions = np.linalg.eigh(covariance)
        return cls(position_means, directions[:, ::-1][:, :width] / np.sqrt(variances[-width:].mean()))

    def targets(self, states: Floats, pieces: Pieces) -> Floats:
        """Shape (pieces, steps, width), with a mean square near 1."""
        reduced = np.stack([(piece - self.position_means) @ self.components for piece in states])
        return _without_turn_means(reduced, pieces.turns, pieces.speaking).astype(np.float16)


def _without_turn_means(states: Floats, turns: np.ndarray, speaking: np.ndarray) -> Floats:
    """Move each turn's speech towards the mean of all speech, and its silence towards that of all silence."""
    steps = states.reshape(-1, states.shape[-1])
    offsets = _group_means(steps, (2 * turns + speaking).ravel()) - _group_means(steps, speaking.ravel())
    return (steps - _TURN_MEAN_REMOVED * offsets).reshape(states.shape)


def _group_means(steps: Floats, groups: np.ndarray) -> Floats:
    """For each row, the mean of the rows in its group."""
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    averaging = sparse.csr_array((1 / sizes[members], (members, np.arange(len(steps)))), dtype=np.float32)
    return (averaging @ steps)[members]
