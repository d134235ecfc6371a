"""Training in a process where Keras sees a GPU as it exports."""

import sys

import pytest

from recognizer.audio.wav import to_wav
from tests import simulated_gpu
from tests.running import Instance

pytestmark = pytest.mark.full

PLAIN_EXPORT = """
import keras, numpy
network = keras.Sequential([keras.Input((5, 3)), keras.layers.LSTM(2)])
network(numpy.zeros((1, 5, 3)))
network.export("plain.onnx", format="onnx")
"""


def test_the_simulation_makes_keras_choose_cudnn(tmp_path):
    Instance(tmp_path, program=[sys.executable], **simulated_gpu.ENVIRONMENT).output("-c", PLAIN_EXPORT)
    assert b"CudnnRNNV3" in (tmp_path / "plain.onnx").read_bytes()


def test_a_model_trained_beside_a_gpu_predicts(tmp_path, corpora):
    (clips := tmp_path / "clips").mkdir()
    for digit in "0123456789":
        example = next(one for one in corpora.digits("train") if one.label == digit)
        (clips / f"{digit}_one.wav").write_bytes(to_wav(example.load()))
    instance = Instance(tmp_path, **simulated_gpu.ENVIRONMENT).migrated()
    instance.output("import_corpus", clips, "--pattern", "{label}_{speaker}.wav", "--approve")
    instance.output("train", "--model", "lstm", "--set", "steps=3")

    heard = instance.json("predict", "--model", "lstm-v1", corpora.root / "as-sent/counting/plain.MP3")
    assert [word["label"] for word in heard["words"]] == list("0123456789")
