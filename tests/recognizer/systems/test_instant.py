import numpy as np

import recognizer
from recognizer.catalogue import open_model
from recognizer.models.bundle import DIGITS
from recognizer.progress import Monitor
from recognizer.systems import instant
from recognizer.training.system_fitting import fit_system
from tests import sounds
from tests.recognizer.systems.test_systems import trained
from tests.recognizer.test_light_install import assert_same_answers, run_alone


def test_three_speakers_teach_the_digits_of_others(corpora):
    train = corpora.digits("train")
    teachers = sorted({example.speaker for example in train})[:3]
    taught = [example for example in train if example.speaker in teachers][::10]
    model = open_model(fit_system(instant.Instant(), DIGITS, taught, [], seed=0, monitor=Monitor()))
    asked = corpora.digits("validation")[::5]
    assert np.mean([model.predict(example.load()).label == example.label for example in asked]) > 0.95


def test_a_bundle_answers_without_the_shipped_encoder(monkeypatch):
    bundle = trained(instant.Instant())
    monkeypatch.delattr(instant, "load_encoder")
    assert open_model(bundle).predict(sounds.note(["ee"], voice=9)).label == "ee"


def test_a_bundle_runs_in_the_library_alone(tmp_path):
    (bundle := tmp_path / "instant.arqam").write_bytes(trained(instant.Instant()).to_bytes())
    (note := tmp_path / "note.wav").write_bytes(sounds.wav())
    printed = run_alone("\n    print(recognizer.load(sys.argv[1]).predict(sys.argv[2]))", bundle, note)
    assert_same_answers(printed, f"{recognizer.load(bundle).predict(note)}\n")
