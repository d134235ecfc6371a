"""The encoder's layers in Keras. They read what `features_graph` gives."""

import keras
import numpy as np
from keras import initializers, layers

from recognizer.audio import Audio, Floats
from recognizer.dsp.spectrum import power_spectrum
from recognizer.models.encoder import Encoder
from recognizer.models.runtime import open_session
from recognizer.models.tags import FRAMES_PER_STEP
from recognizer.training.starters.encoder.graph import (
    FEATURES,
    STEM_FRAMES,
    STEM_PADDING,
    Architecture,
    features_graph,
    read_weights,
)

# With no normalisation between them, blocks must start close to doing nothing.
_BLOCK_START_VARIANCE = 0.05
_TOLERANCE = 1e-3


def build_encoder(architecture: Architecture, *, dtype: str = "float32") -> keras.Model:
    """From (batch, frames, 80) to (batch, frames / 2, outputs). `dtype` is a Keras policy."""
    features = keras.Input((None, FEATURES), name="features")
    x = layers.ZeroPadding1D(STEM_PADDING, dtype=dtype)(features)
    x = layers.Conv1D(architecture.width, STEM_FRAMES, strides=2, name="stem", dtype=dtype)(x)
    for block in range(architecture.blocks):
        even = initializers.RandomNormal(stddev=architecture.kernel**-0.5)
        small = initializers.VarianceScaling(_BLOCK_START_VARIANCE)
        y = layers.ZeroPadding1D(architecture.block_padding, dtype=dtype)(x)
        mix = layers.DepthwiseConv1D(architecture.kernel, depthwise_initializer=even, name=f"mix{block}", dtype=dtype)
        y = mix(y)
        y = layers.Dense(architecture.hidden, activation="relu", name=f"expand{block}", dtype=dtype)(y)
        y = layers.Dense(architecture.width, kernel_initializer=small, name=f"project{block}", dtype=dtype)(y)
        x = layers.Add(dtype=dtype)([x, y])
    return keras.Model(features, layers.Dense(architecture.outputs, name="output", dtype=dtype)(x))


def named_weights(network: keras.Model) -> dict[str, Floats]:
    return {variable.path: variable.numpy() for variable in network.weights}


def check_against_keras(encoder: bytes, audio: Audio) -> None:
    """Raise `AssertionError` unless the ONNX file and these layers, given its weights, agree on a recording."""
    power = power_spectrum(audio)
    even = power[None, : len(power) // FRAMES_PER_STEP * FRAMES_PER_STEP]
    features = open_session(features_graph(), threads=1).run(None, {"power": even})[0]
    np.testing.assert_allclose(Encoder(encoder)(even), _network_from_onnx(encoder)(features), atol=_TOLERANCE)


def _network_from_onnx(encoder: bytes) -> keras.Model:
    weights, architecture = read_weights(encoder)
    network = build_encoder(architecture)
    network.set_weights([weights[variable.path].astype(np.float32) for variable in network.weights])
    return network
