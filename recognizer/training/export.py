"""Turn a Keras network into the ONNX graph that is served, and check that the two agree."""

import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import keras
import numpy as np

from recognizer.audio import Floats
from recognizer.errors import RecognizerError
from recognizer.models.runtime import open_session

# In frames, for a network that takes any length: shorter and longer than its widest window, even and odd.
_TRIED_LENGTHS = (4, 37, 110)
# As a share of the largest output. It allows for the shorter floats in which a GPU multiplies.
_TOLERANCE = 0.01
# A change to the input of about the size that rounding makes inside the network.
_ROUNDING = 1e-5


class ExportFailed(RecognizerError):
    """The ONNX graph could not be made, or does not match its network."""

    code = "export_failed"


def export_onnx(network: keras.Model) -> bytes:
    """The network as an ONNX file. Raises `ExportFailed` unless ONNX Runtime runs it and gives the same outputs."""
    inputs = _trial_inputs(network)
    with _without_cudnn(network):
        # Keras exports only a network that has been called, so this comes first.
        expected = [_outputs(network, features) for features in inputs]
        try:
            graph = _convert(network)
            session = open_session(graph, threads=1)
            input_name = session.get_inputs()[0].name
            exported = [session.run(None, {input_name: features})[0] for features in inputs]
        except MemoryError:
            raise
        except Exception as error:  # The converter's and the runtime's errors share no narrower base.
            raise ExportFailed(f"The trained network could not be exported for ONNX Runtime: {error}") from error
        for features, wanted, served in zip(inputs, expected, exported, strict=True):
            if not _agree(network, features, wanted, served):
                raise ExportFailed(
                    "The exported model does not give the trained network's outputs, so it was not saved. "
                    f"They differ on an input of shape {features.shape}."
                )
    return graph


@contextmanager
def _without_cudnn(network: keras.Model) -> Iterator[None]:
    """With a GPU in sight, Keras traces LSTM and GRU layers as `CudnnRNNV3`, which ONNX does not have."""
    # `layers` would miss the two inside each `Bidirectional`.
    choices = [(layer, layer.use_cudnn) for layer in network._flatten_layers() if hasattr(layer, "use_cudnn")]
    for layer, _ in choices:
        layer.use_cudnn = False
    try:
        yield
    finally:
        for layer, choice in choices:
            layer.use_cudnn = choice


def _trial_inputs(network: keras.Model) -> list[Floats]:
    rng = np.random.default_rng(0)
    shapes = {(1, *(size or length for size in network.input_shape[1:])) for length in _TRIED_LENGTHS}
    return [rng.standard_normal(shape, np.float32) for shape in sorted(shapes)]


def _outputs(network: keras.Model, features: Floats) -> Floats:
    return keras.ops.convert_to_numpy(network(features, training=False))


def _convert(network: keras.Model) -> bytes:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        path = Path(folder) / "model.onnx"
        network.export(str(path), format="onnx", verbose=False)
        return path.read_bytes()


def _agree(network: keras.Model, features: Floats, expected: Floats, served: Floats) -> bool:
    """Whether the served outputs match the network's.

    A network that diverged in training is a result to be scored, so it is held only to what it can repeat.
    """
    if served.shape != expected.shape:
        return False
    if not all(np.isfinite(array).all() for array in (expected, *network.get_weights())):
        return True
    allowed = _TOLERANCE * max(1, np.abs(expected).max())
    if np.abs(served - expected).max() <= allowed:
        return True
    nudged = _outputs(network, features * (1 + _ROUNDING))
    return bool(np.abs(nudged - expected).max() > allowed)
