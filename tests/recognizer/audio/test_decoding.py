import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.audio import RATE, Audio
from recognizer.audio.decoding import decode, file_suffix
from recognizer.errors import NotAudio, TooLong, UnusableAudio
from tests import sounds

VOICE = sounds.note().samples
FORMATS = {
    "wav": ("wav", "pcm_s16le"),
    "aiff": ("aiff", "pcm_s16be"),
    "caf": ("caf", "pcm_s16le"),
    "flac": ("flac", "flac"),
    "ogg": ("ogg", "libopus"),
    "webm": ("webm", "libopus"),
    "mp3": ("mp3", "libmp3lame"),
    "m4a": ("ipod", "aac"),
    "aac": ("adts", "aac"),
}
FILES = {suffix: sounds.encode(VOICE, *how) for suffix, how in FORMATS.items()}


@pytest.mark.parametrize("suffix", FILES)
def test_each_format_keeps_its_length_and_level(suffix):
    audio = decode(FILES[suffix])
    assert audio.seconds == pytest.approx(len(VOICE) / RATE, abs=0.15)
    assert audio.samples.std() == pytest.approx(VOICE.std(), rel=0.1)
    assert file_suffix(FILES[suffix]) == suffix


@pytest.mark.parametrize("channels", [(VOICE, -VOICE), (0 * VOICE, VOICE), (VOICE, VOICE), (VOICE + 0.3,)])
def test_odd_wiring_still_gives_the_voice(channels):
    np.testing.assert_allclose(decode(sounds.encode(np.stack(channels))).samples, VOICE, atol=1e-3)


def test_resampling_does_not_fold_high_sound_into_speech():
    whistle = np.sin(2 * np.pi * 12_000 * np.arange(48_000) / 48_000)
    assert decode(sounds.encode(whistle, rate=48_000)).samples.std() < 0.005
    assert Audio.from_array(whistle, rate=48_000).samples.std() < 0.005


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_s32le", "pcm_f64le"])
def test_every_sample_format_has_the_same_scale(codec):
    np.testing.assert_allclose(decode(sounds.encode(np.stack([VOICE, VOICE]), "wav", codec)).samples, VOICE, atol=0.01)


def test_the_length_limit_is_exact():
    assert decode(sounds.encode(np.ones(2 * RATE)), max_seconds=2).seconds == 2
    with pytest.raises(TooLong):
        decode(sounds.encode(np.ones(2 * RATE + 1)), max_seconds=2)


def test_a_playlist_cannot_read_another_file(tmp_path, monkeypatch):
    (tmp_path / "private.wav").write_bytes(FILES["wav"])
    monkeypatch.chdir(tmp_path)
    with pytest.raises(NotAudio):
        decode(b"ffconcat version 1.0\nfile private.wav\n")


@given(st.sampled_from(sorted(FILES)), st.floats(0, 1), st.integers(0, 30), st.integers(0, 2**16))
def test_a_damaged_file_gives_sound_or_a_clear_error(starter, suffix, kept, flips, seed):
    rng = np.random.default_rng(seed)
    data = np.frombuffer(FILES[suffix], np.uint8)[: 1 + int(kept * len(FILES[suffix]))].copy()
    data[rng.integers(0, min(len(data), 600), flips)] = rng.integers(0, 256, flips)
    try:
        assert 0 <= starter.predict(decode(data.tobytes())).confidence <= 1
    except UnusableAudio as error:
        assert error.code in ("not_audio", "damaged", "too_long")
