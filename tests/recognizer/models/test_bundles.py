import io
import os
import subprocess
import sys
import zipfile

import pytest

from recognizer.errors import ModelUnavailable
from recognizer.models.bundle import Bundle, load_starter
from recognizer.models.encoder import load_encoder
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.starter_files import STARTERS_FOLDER


@pytest.mark.parametrize("name", TAGGER_NAMES)
def test_a_starter_is_small_and_survives_a_round_trip(name):
    shipped = (STARTERS_FOLDER / f"{name}.arqam").read_bytes()
    again = Bundle.from_bytes(load_starter(name).to_bytes())
    assert len(shipped) < 6_000_000
    assert again.labels == tuple("0123456789")
    assert again.onnx == load_starter(name).onnx
    assert again.encoder == load_encoder().onnx
    assert again.heard == load_starter(name).heard


def test_a_damaged_or_newer_bundle_is_refused_with_the_reason():
    with pytest.raises(ModelUnavailable, match="damaged"):
        Bundle.from_bytes(load_starter().to_bytes()[:-100])
    with zipfile.ZipFile(newer := io.BytesIO(), "w") as archive:
        archive.writestr("manifest.json", '{"format": 99}')
    with pytest.raises(ModelUnavailable, match="format 99"):
        Bundle.from_bytes(newer.getvalue())


def test_without_whisper_its_model_explains_and_lstm_works_with_no_heavy_import(tmp_path):
    program = """if True:
        import sys, numpy
        from recognizer.audio import Audio
        from recognizer.models.bundle import load_starter
        from recognizer.models.tagger import Tagger
        from recognizer.mfcc import mfcc
        mfcc(Audio(numpy.ones(8000, "f")))
        print(Tagger(load_starter()).predict(Audio(numpy.zeros(8000, "f"))).label)
        print({"django", "keras", "tensorflow", "librosa"} & set(sys.modules))
        Tagger(load_starter("whisper-lstm"))
    """
    offline = {
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_CACHE": str(tmp_path),
        "ARQAM_CACHE_DIR": str(tmp_path),
        "ARQAM_WHISPER_DIR": "",
    }
    result = subprocess.run([sys.executable, "-c", program], env=os.environ | offline, capture_output=True, text=True)
    assert result.stdout == "None\nset()\n"
    assert "hub could not be reached" in result.stderr
    assert "ARQAM_WHISPER_DIR" in result.stderr
