"""Features, denoising and quality, against known answers."""

import librosa
import numpy as np
import pytest
from scipy import signal

from recognizer.audio import RATE, Audio, Span
from recognizer.dsp.analysis import PADDING_FRAMES, analyse
from recognizer.dsp.denoising import denoise
from recognizer.dsp.spectrum import mel_filters, power_spectrum
from recognizer.mfcc import mfcc
from recognizer.models.front_ends import MEL_SCALES
from recognizer.segmentation.notes import process_note, process_word
from tests import sounds

WORDS = [Span(0.6 + 1.05 * n, 1.05 + 1.05 * n) for n in range(3)]


def test_mfccs_equal_librosas():
    audio = sounds.note()
    settings = {"n_mfcc": 40, "n_fft": 400, "hop_length": 160, "n_mels": 40, "fmin": 60, "fmax": 7600}
    np.testing.assert_allclose(mfcc(audio), librosa.feature.mfcc(y=audio.samples, sr=RATE, **settings).T, atol=0.01)


@pytest.mark.parametrize("scale", MEL_SCALES.values())
def test_mel_filters_equal_librosas(scale):
    expected = librosa.filters.mel(sr=RATE, n_fft=400, n_mels=scale.bands, fmin=scale.low_hz, fmax=scale.high_hz)
    np.testing.assert_allclose(mel_filters(scale), expected.T, rtol=1e-6, atol=1e-12, strict=True)


@pytest.mark.parametrize("length", [1, 159, 160, 161, 20_000])
def test_one_spectrum_serves_both_a_note_and_its_tagger(length):
    audio = Audio(sounds.note().samples[:length])
    padded = Audio(np.pad(audio.samples, PADDING_FRAMES * 160))
    analysis = analyse(audio)
    assert analysis.power.shape == (1 + length // 160, 201)
    np.testing.assert_allclose(analysis.power, power_spectrum(audio), rtol=1e-4, atol=1e-8, strict=True)
    np.testing.assert_allclose(analysis.padded_power, power_spectrum(padded), rtol=1e-4, atol=1e-8, strict=True)


def test_denoising_removes_noise_and_keeps_the_voice():
    clean = sounds.note(noise=0).samples
    noisy = sounds.note(noise=0.03)
    left = denoise(noisy, WORDS).samples - clean
    assert 20 * np.log10(left.std() / 0.03) < -7


@pytest.mark.parametrize("length", [1, 255, 256, 257, 4000])
def test_denoising_keeps_any_length(length):
    assert len(denoise(Audio(sounds.note().samples[:length]), [Span(0, 1)]).samples) == length


@pytest.mark.parametrize("snr_db", [10, 20, 35])
def test_snr_and_level_are_measured(snr_db):
    quality = process_note(sounds.note(noise=0.093 * 10 ** (-snr_db / 20)), sounds.WORDS, None).quality
    assert quality.snr_db == pytest.approx(snr_db, abs=2)
    assert quality.level_db == pytest.approx(-21, abs=2)


@pytest.mark.parametrize(
    ("spoil", "flags"),
    [
        (lambda x: x, []),
        (lambda x: x / 100, ["quiet"]),
        (lambda x: x.clip(-0.08, 0.08), ["clipped"]),
        (lambda x: signal.sosfilt(signal.butter(16, 1500, fs=RATE, output="sos"), x), ["muffled"]),
        (lambda x: x[: int(0.9 * RATE)], ["cut_off"]),
        (lambda x: x[int(0.75 * RATE) :], ["cut_off"]),
        (lambda x: x + np.random.default_rng(1).normal(0, 0.04, len(x)), ["noisy"]),
    ],
)
def test_each_fault_raises_its_flag_alone(spoil, flags):
    assert process_word(Audio(spoil(sounds.note(["aa"]).samples).astype(np.float32)), "aa", None).flags == flags
