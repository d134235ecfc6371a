"""The short cut for plain WAV files, against FFmpeg."""

import io
import wave
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognizer.audio.decoding import decode
from recognizer.audio.plain_wav import read_plain_wav
from recognizer.errors import UnusableAudio


def wav(length, rate):
    packed = io.BytesIO()
    with wave.open(packed, "wb") as file:
        file.setparams((1, 2, rate, length, "NONE", ""))
        file.writeframes(np.random.default_rng(length).integers(-(2**15), 2**15, length, np.int16).tobytes())
    return packed.getvalue()


def outcome(data):
    try:
        audio = decode(data, max_seconds=20)
    except UnusableAudio as error:
        return error.code
    return audio.samples.tobytes(), audio.truncated


def outcome_by_ffmpeg(data):
    with mock.patch("recognizer.audio.decoding.read_plain_wav", return_value=None):
        return outcome(data)


@pytest.mark.parametrize("rate", [1000, 8000, 11_025, 16_000, 22_050, 44_100, 48_000, 400_000])
@pytest.mark.parametrize("length", [1, 999, 16_000, 200_001])
def test_it_gives_ffmpegs_samples_to_the_bit_and_the_same_refusals(length, rate):
    data = wav(length, rate)
    assert read_plain_wav(data)
    assert outcome(data) == outcome_by_ffmpeg(data)


@settings(max_examples=60)
@given(st.integers(0, 43), st.integers(0, 255), st.integers(-3, 3))
def test_a_changed_header_or_length_is_judged_as_ffmpeg_judges_it(place, byte, more):
    data = bytearray(wav(2000, 16_000) + bytes(3))[: 4044 + more]
    data[place] = byte
    assert outcome(bytes(data)) == outcome_by_ffmpeg(bytes(data))
