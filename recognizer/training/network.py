"""The tagger's layers. Nothing here depends on the Keras backend."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops
from scipy import fft

from recognizer.models.tags import POSITIONS, tag_count

_MFCCS = 40
_WHISPER_WIDTH = 768
_PROJECTION_UNITS = 128
_LSTM_UNITS = 80
_DROPOUT = 0.1
_WHISPER_DROPOUT = 0.15
_BATCH_NORM_MOMENTUM = 0.95
# These bring the levelled log-mel bands, in bels, to about -2 to 2.
_BAND_DIVISOR = 2
_BAND_OFFSET = 1.5
_RUNNING_MEAN_FRAMES = 101
# Filters, kernel size, and strides in time and frequency.
_CONVOLUTIONS = ((16, 5, (2, 2)), (32, 3, (1, 2)), (32, 3, (1, 1)))
_POSITION_LOSS_WEIGHT = 0.3


def build_network(name: str, words: int) -> keras.Model:
    """An untrained tagger. Its output is (batch, steps, tags + positions): two sets of logits for each 20 ms."""
    if name == "lstm":
        features = keras.Input((None, _MFCCS), name="features")
        hidden = _spectral_stem(features)
    else:
        features = keras.Input((None, _WHISPER_WIDTH), name="features")
        hidden = layers.Dropout(_WHISPER_DROPOUT)(features)
    hidden = _normalised_relu(layers.Dense(_PROJECTION_UNITS, use_bias=False)(hidden))
    first = _bidirectional_lstm(hidden)
    second = _bidirectional_lstm(first)
    hidden = layers.Dropout(_DROPOUT)(layers.Add()([first, second]))
    return keras.Model(features, layers.Dense(tag_count(words) + POSITIONS, name="head")(hidden))


def _normalised_relu(hidden: Any) -> Any:
    return layers.ReLU()(layers.BatchNormalization(momentum=_BATCH_NORM_MOMENTUM)(hidden))


def _bidirectional_lstm(hidden: Any) -> Any:
    lstm = layers.Bidirectional(layers.LSTM(_LSTM_UNITS, return_sequences=True))
    return lstm(layers.Dropout(_DROPOUT)(hidden))


def _spectral_stem(mfccs: Any) -> Any:
    """Undo the DCT, so that convolutions can share what they learn between high and low voices."""
    inverse_dct = layers.Dense(_MFCCS, trainable=False)
    bands = inverse_dct(mfccs)
    inverse_dct.set_weights([fft.idct(np.eye(_MFCCS), norm="ortho") / _BAND_DIVISOR, np.full(_MFCCS, _BAND_OFFSET)])
    # Taking away each band's running mean removes most of what the microphone and the room added.
    running_mean = layers.AveragePooling1D(_RUNNING_MEAN_FRAMES, strides=1, padding="same")(bands)
    changes = layers.Subtract()([bands, running_mean])
    hidden = layers.Concatenate()([layers.Reshape((-1, _MFCCS, 1))(view) for view in (bands, changes)])
    for filters, kernel, strides in _CONVOLUTIONS:
        hidden = layers.Conv2D(filters, kernel, strides=strides, padding="same", use_bias=False)(hidden)
        hidden = _normalised_relu(hidden)
    return layers.Reshape((-1, hidden.shape[2] * hidden.shape[3]))(hidden)


def tagging_loss(targets: Any, logits: Any) -> Any:
    """Cross-entropy on both outputs. Silence has no position, so its position targets are all zero."""
    tags = targets[..., :-POSITIONS] * ops.log_softmax(logits[..., :-POSITIONS])
    positions = targets[..., -POSITIONS:] * ops.log_softmax(logits[..., -POSITIONS:])
    return -ops.sum(tags, axis=-1) - _POSITION_LOSS_WEIGHT * ops.sum(positions, axis=-1)


def device() -> str:
    """Where training will run, such as "GPU (tensorflow)". The backend picks a GPU by itself when it finds one."""
    weight = keras.Variable(0.0).value
    place = str(getattr(weight, "device", "")).lower()
    processor = "GPU" if "gpu" in place or "cuda" in place else "CPU"
    return f"{processor} ({keras.backend.backend()})"
