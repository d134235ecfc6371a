"""Files that are cut, spoiled, joined or oddly wired give all their sound, and say when some is lost."""

import io
import struct
import tracemalloc

import av
import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from recognizer.audio import RATE
from recognizer.audio.decoding import decode, file_suffix, from_samples
from recognizer.errors import NotAudio, TooLong
from tests import sounds

VOICE = sounds.note().samples
SECONDS = len(VOICE) / RATE
TIME = np.arange(len(VOICE)) / RATE


def encode(container, codec, *, rate=RATE, layout="mono", options=None, pipe=False):
    """`VOICE` in every channel. Through a `pipe`, the writer cannot go back to fill in sizes."""
    buffer = Pipe() if pipe else io.BytesIO()
    with av.open(buffer, "w", format=container, options=options or {}) as output:
        stream = output.add_stream(codec, rate=rate, layout=layout)
        stream.bit_rate = 48_000
        samples = np.repeat(soxr.resample(VOICE, RATE, rate), av.AudioLayout(layout).nb_channels)
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout=layout)
        frame.sample_rate = rate
        frame.pts = 0
        output.mux(stream.encode(frame) + stream.encode(None))
    return buffer.getvalue()


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def sphere():
    fields = f"sample_count -i {len(VOICE)}\nsample_rate -i {RATE}\nchannel_count -i 1\nsample_n_bytes -i 2\n"
    header = f"NIST_1A\n   1024\n{fields}sample_byte_format -s2 01\nsample_coding -s3 pcm\nend_head\n"
    return header.ljust(1024).encode() + sounds.note().pcm16()


def wav(channels, rate=RATE, stated_size=None):
    body = np.rint(np.stack(channels, axis=1) * 32767).astype("<i2").tobytes()
    size = len(body) if stated_size is None else stated_size
    width = 2 * len(channels)
    form = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, len(channels), rate, rate * width, width, 16)
    return (
        struct.pack("<4sI4s", b"RIFF", (size + 36) % 2**32, b"WAVE") + form + struct.pack("<4sI", b"data", size) + body
    )


def packets(data):
    """Where each packet starts, and its size."""
    with av.open(io.BytesIO(data)) as container:
        return [(packet.pos, packet.size) for packet in container.demux() if packet.size]


def delay(audio):
    """In seconds, how much later than in `VOICE` its last word comes."""
    last_word = np.where(TIME > 2.6, VOICE, 0)
    return (signal.correlate(audio.samples, last_word).argmax() - len(VOICE) + 1) / RATE


FILES = {
    "wav": encode("wav", "pcm_s16le"),
    "rf64": encode("wav", "pcm_s16le", options={"rf64": "always"}),
    "adpcm": encode("wav", "adpcm_ima_wav"),
    "aiff": encode("aiff", "pcm_s16be"),
    "caf": encode("caf", "pcm_s16le"),
    "au": encode("au", "pcm_s16be"),
    "sph": sphere(),
    "flac": encode("flac", "flac"),
    "mp3": encode("mp3", "libmp3lame"),
    "mp3 at 44.1 kHz": encode("mp3", "libmp3lame", rate=44_100),
    "mp3 with no count": encode("mp3", "libmp3lame", options={"write_xing": "0", "id3v2_version": "0"}),
    "ogg": encode("ogg", "libopus"),
    "webm": encode("webm", "libopus"),
    "streamed webm": encode("webm", "libopus", pipe=True),
    "fragmented mp4": encode("mp4", "aac", options={"movflags": "empty_moov+skip_trailer", "frag_duration": "500000"}),
    "aac": encode("adts", "aac"),
    "wma": encode("asf", "wmav2"),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("padding", [b"", bytes(2048)], ids=["bare", "zeros after"])
def test_a_whole_file_is_read_and_not_flagged(name, padding):
    audio = decode(FILES[name] + padding)
    assert audio.seconds >= SECONDS - 0.07
    assert abs(delay(audio)) < 0.08
    assert not audio.truncated


@pytest.mark.parametrize("name", ["au", "sph", "wma"])
def test_an_original_is_named_for_its_format(name):
    assert file_suffix(FILES[name]) == name


@pytest.mark.parametrize("name", FILES)
@given(kept=st.floats(0.6, 0.9))
def test_a_cut_file_gives_its_start_and_is_flagged(name, kept):
    size = int(kept * len(FILES[name]))
    audio = decode(FILES[name][:size])
    np.testing.assert_allclose(audio.samples[:RATE], decode(FILES[name]).samples[:RATE], atol=0.002)
    # With no count and no container, a file that stops between two frames is a whole file.
    stops_between_frames = any(0 <= size - start < 7 for start, _ in packets(FILES[name]))
    assert audio.truncated or (stops_between_frames and name in ("mp3 with no count", "aac"))


@pytest.mark.parametrize("name", ["mp3", "flac", "ogg", "webm"])
def test_a_file_that_states_its_end_is_flagged_when_cut_between_packets(name):
    start, _ = packets(FILES[name])[-10]
    assert decode(FILES[name][:start]).truncated


@pytest.mark.parametrize("size", [0, 0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 2 * len(VOICE) + 44])
def test_a_wav_with_a_placeholder_for_its_size_is_whole(size):
    audio = decode(wav([VOICE], stated_size=size))
    assert (audio.seconds, audio.truncated) == (SECONDS, False)


@pytest.mark.parametrize("how", [("wav", "pcm_s16le"), ("au", "pcm_s16be"), ("caf", "pcm_s16le"), ("flac", "flac")])
def test_a_file_written_to_a_pipe_is_whole(how):
    audio = decode(encode(*how, pipe=True))
    assert (audio.seconds, audio.truncated) == (SECONDS, False)


def test_a_phones_ogg_needs_no_last_page_but_must_end_with_a_whole_one():
    data = FILES["ogg"]
    tags_at = data.index(b"OggS", 1)
    sound_at = data.index(b"OggS", tags_at + 1)
    tags = bytearray(data[tags_at:sound_at].replace(b"encoder=", b"comment="))
    tags[22:26] = bytes(4)
    checksum = 0
    for byte in tags:
        checksum ^= byte << 24
        for _ in range(8):
            checksum = checksum << 1 ^ (0x104C11DB7 if checksum >> 31 else 0)
    tags[22:26] = checksum.to_bytes(4, "little")
    from_a_phone = data[:tags_at] + tags + data[sound_at : data.rindex(b"OggS")]
    assert not decode(from_a_phone).truncated
    assert decode(from_a_phone[:-100]).truncated


@pytest.mark.parametrize("name", ["mp3", "mp3 with no count", "aac", "fragmented mp4"])
def test_what_follows_a_ruined_packet_keeps_its_time(name):
    data = bytearray(FILES[name])
    start, size = packets(data)[15]
    kept_header = 7 if name == "aac" else 0
    data[start + kept_header : start + size] = b"\x55" * (size - kept_header)
    audio = decode(bytes(data))
    assert audio.truncated
    assert delay(audio) == pytest.approx(delay(decode(FILES[name])), abs=0.001)


def test_a_page_that_ffmpeg_skips_moves_no_stored_clip():
    data = bytearray(FILES["ogg"])
    data[len(data) // 3] ^= 1
    audio = decode(bytes(data))
    assert (audio.seconds, audio.truncated) == (pytest.approx(SECONDS - 1, abs=0.02), True)


def test_an_mp4_cut_within_a_fragments_index_gives_the_fragments_before():
    data = FILES["fragmented mp4"]
    audio = decode(data[: data.rindex(b"moof") + 60])
    assert (audio.seconds, audio.truncated) == (pytest.approx(SECONDS, abs=0.5), True)


def test_what_follows_a_ruined_stretch_of_mp3_keeps_its_time():
    data = FILES["mp3 with no count"]
    audio = decode(data[:4000] + b"\x55" * 3000 + data[7000:])
    assert audio.truncated
    assert delay(audio) == pytest.approx(delay(decode(data)), abs=0.04)


@pytest.mark.parametrize("name", ["ogg", "webm", "streamed webm", "flac", "mp3", "mp3 with no count", "aac"])
def test_a_hole_is_flagged_and_the_rest_is_read(name):
    data = FILES[name]
    at = len(data) // 3
    audio = decode(data[:at] + bytes(2000) + data[at + 2000 :])
    assert audio.truncated
    assert audio.seconds > 1


@pytest.mark.parametrize("how", [("mp3", "libmp3lame"), ("adts", "aac"), ("ogg", "libopus"), ("wav", "pcm_s16le")])
@pytest.mark.parametrize("second", [{}, {"rate": 48_000}, {"layout": "stereo"}], ids=["same", "rate", "channels"])
def test_joined_files_are_both_read(how, second):
    data = encode(*how) + encode(*how, **second)
    audio = decode(data)
    assert audio.seconds == pytest.approx(2 * SECONDS, abs=0.3)
    assert delay(from_samples(audio.samples[-len(VOICE) :], rate=RATE)) == pytest.approx(0, abs=0.1)
    assert not audio.truncated
    with pytest.raises(TooLong):
        decode(data, max_seconds=1.5 * SECONDS)


def test_a_few_frames_in_another_kind_of_file_are_not_audio():
    start, size = packets(FILES["mp3 with no count"])[3]
    with pytest.raises(NotAudio):
        decode(FILES["mp3 with no count"][start : start + size] + np.random.default_rng(0).bytes(200_000))


@pytest.mark.parametrize("hertz", [50, 60])
@pytest.mark.parametrize("others", [0, 4])
def test_loud_hum_on_one_channel_does_not_hide_the_voice(hertz, others):
    hum = 0.6 * np.sin(2 * np.pi * hertz * TIME) + 0.2 * np.sin(6 * np.pi * hertz * TIME) + 0.05 * VOICE
    channels = [hum, *[0 * VOICE] * others, VOICE]
    np.testing.assert_allclose(decode(wav(channels)).samples, VOICE, atol=1e-3)
    np.testing.assert_allclose(from_samples(np.stack(channels), rate=RATE).samples, VOICE, atol=1e-3)


def test_the_louder_of_two_voiced_channels_is_kept_even_if_noisier():
    noisy = VOICE + np.random.default_rng(1).normal(0, 0.05, len(VOICE))
    np.testing.assert_allclose(decode(wav([0.1 * VOICE, noisy])).samples, noisy, atol=1e-3)


@pytest.mark.parametrize("codec", [("wav", "pcm_s16le"), ("adts", "aac")])
@pytest.mark.parametrize("layout", ["5.1", "7.1"])
def test_surround_sound_gives_the_voice(codec, layout):
    assert abs(delay(decode(encode(*codec, rate=48_000, layout=layout)))) < 0.08


@pytest.mark.parametrize("dead", [0, 1], ids=["all live", "one live"])
def test_memory_does_not_grow_with_the_channels(dead):
    voice = np.tile(VOICE[::2], 5)

    def peak_bytes(count):
        data = wav([voice, *[(1 - dead) * voice] * (count - 1)], rate=8000)
        tracemalloc.start()
        audio = decode(data)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert audio.samples.std() == pytest.approx(voice.std(), rel=0.05)
        return peak

    assert peak_bytes(64) < 1.5 * peak_bytes(2)


def test_ordinary_recordings_are_not_flagged(corpora):
    paths = [*(corpora.root / "as-sent/counting").iterdir(), *(corpora.root / "as-sent/three").iterdir()]
    for folder in ("voice-notes", "common-voice", "arabic-digits-wild"):
        found = sorted(path for path in (corpora.root / folder).rglob("*") if path.suffix in (".opus", ".flac"))
        paths += found[:: len(found) // 10]
    assert [path.name for path in paths if decode(path.read_bytes()).truncated] == []


def test_amr_pauses_are_no_loss_but_half_a_frame_is():
    speech = b"\x3c" + bytes(31)
    comfort_noise = b"\x44" + bytes(5)
    nothing = b"\x7c"
    data = b"#!AMR\n" + (20 * speech + comfort_noise + 9 * nothing) * 2
    whole = decode(data)
    assert (whole.seconds, whole.truncated) == (1.2, False)
    assert decode(data + speech[:6]).truncated
