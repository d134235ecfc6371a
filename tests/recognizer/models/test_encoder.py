import numpy as np
import pytest

from recognizer.audio import Audio
from recognizer.dsp.spectrum import power_spectrum
from recognizer.models import encoder as encoder_module
from recognizer.models.encoder import load_encoder
from recognizer.models.tags import STEP_SECONDS
from tests import sounds


@pytest.fixture(scope="module")
def encoder():
    return load_encoder()


def test_it_is_small_enough_to_ship(encoder):
    assert len(encoder.onnx) < 4_000_000


@pytest.mark.parametrize("samples", [0, 1, 159, 160, 479, 480, 16_000])
def test_digital_silence_of_any_length_has_a_finite_step_for_each_20_ms(encoder, samples):
    encoded = encoder.encode(Audio(np.zeros(samples, np.float32)))
    assert encoded.shape == ((samples + 160) // 320, encoder.width)
    assert np.isfinite(encoded).all()


@pytest.mark.parametrize("gain", [1e-3, 30])
def test_gain_changes_nothing(encoder, gain):
    note = sounds.note()
    np.testing.assert_allclose(encoder.encode(Audio(note.samples * gain)), encoder.encode(note), atol=0.02)


def test_a_step_hears_only_as_far_as_the_encoder_says(encoder):
    power = power_spectrum(sounds.note(sounds.WORDS * 3))[None]
    step = 300
    changed = power.copy()
    changed[:, : 2 * (step - encoder.past_steps)] *= 1000
    changed[:, 2 * (step + 1 + encoder.future_steps) :] *= 1000
    np.testing.assert_allclose(encoder(changed)[0, step], encoder(power)[0, step], atol=1e-3)
    assert encoder.future_steps * STEP_SECONDS < 0.4


def test_pieces_join_to_the_same_answer(encoder, monkeypatch):
    note = sounds.note(sounds.WORDS * 4)
    whole = encoder.encode(note)
    monkeypatch.setattr(encoder_module, "_PIECE_STEPS", 130)
    np.testing.assert_allclose(encoder.encode(note), whole, atol=1e-3)
    np.testing.assert_allclose(encoder(power_spectrum(note)[None])[0], whole, atol=1e-3)
