"""The tagger's layers. Nothing here depends on the Keras backend."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops
from scipy import fft

from recognizer.models.tags import POSITIONS, tag_count

_MFCCS, _WHISPER_WIDTH = 40, 768


def build_network(name: str, words: int) -> keras.Model:
    """Its output has shape (batch, steps, tags + positions): two sets of logits for each 20 ms."""
    features = keras.Input((None, _MFCCS if name == "lstm" else _WHISPER_WIDTH), name="features")
    x = _spectral_stem(features) if name == "lstm" else layers.Dropout(0.15)(features)
    x = layers.Dense(128, use_bias=False)(x)
    x = layers.ReLU()(layers.BatchNormalization(momentum=0.95)(x))
    x = layers.Bidirectional(layers.LSTM(80, return_sequences=True))(layers.Dropout(0.1)(x))
    deeper = layers.Bidirectional(layers.LSTM(80, return_sequences=True))(layers.Dropout(0.1)(x))
    x = layers.Dropout(0.1)(layers.Add()([x, deeper]))
    return keras.Model(features, layers.Dense(tag_count(words) + POSITIONS, name="head")(x))


def _spectral_stem(mfccs: Any) -> Any:
    """Undo the DCT, so that convolutions can share what they learn between high and low voices."""
    inverse_dct = layers.Dense(_MFCCS, trainable=False)
    bands = inverse_dct(mfccs)
    inverse_dct.set_weights([fft.idct(np.eye(_MFCCS), norm="ortho") / 2, np.full(_MFCCS, 1.5)])
    # Taking away each band's running mean removes most of what the microphone and the room added.
    changes = layers.Subtract()([bands, layers.AveragePooling1D(101, strides=1, padding="same")(bands)])
    x = layers.Concatenate()([layers.Reshape((-1, _MFCCS, 1))(view) for view in (bands, changes)])
    for filters, kernel, strides in ((16, 5, (2, 2)), (32, 3, (1, 2)), (32, 3, (1, 1))):
        x = layers.Conv2D(filters, kernel, strides=strides, padding="same", use_bias=False)(x)
        x = layers.ReLU()(layers.BatchNormalization(momentum=0.95)(x))
    return layers.Reshape((-1, x.shape[2] * x.shape[3]))(x)


def tagging_loss(targets: Any, logits: Any) -> Any:
    """Cross-entropy on both outputs. Silence has no position, so its position targets are all zero."""
    tags = targets[..., :-POSITIONS] * ops.log_softmax(logits[..., :-POSITIONS])
    positions = targets[..., -POSITIONS:] * ops.log_softmax(logits[..., -POSITIONS:])
    return -ops.sum(tags, axis=-1) - 0.3 * ops.sum(positions, axis=-1)


def device() -> str:
    """Where training will run, such as "GPU (tensorflow)". The backend picks a GPU by itself when it finds one."""
    weight = keras.Variable(0.0).value
    place = str(getattr(weight, "device", "")).lower()
    return f"{'GPU' if 'gpu' in place or 'cuda' in place else 'CPU'} ({keras.backend.backend()})"
