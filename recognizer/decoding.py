"""Turn the bytes of an audio file into `Audio`, judging by content alone."""

import io
from collections.abc import Iterator

import av
import numpy as np
import soxr
from av.container import InputContainer

from recognizer.audio import RATE, Audio, Floats
from recognizer.errors import Damaged, EmptyFile, NotAudio, TooLong

MAX_SECONDS = 180.0
# What files of the formats that `decode` reads are usually called.
SUFFIXES = (
    ".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".amr", ".3gp", ".webm", ".mp4", ".aif", ".aiff",
    ".caf", ".sph", ".wma", ".au",
)  # fmt: skip

_LOWEST_RATE, _HIGHEST_RATE = 2_000, 384_000
_BLOCK_SAMPLES = 2**16
# Some programs write floats on the scale of 16-bit integers.
_LOUDEST = 1e6
# Without these, an uploaded playlist or concat list would make FFmpeg read other files.
_ONLY_SELF_CONTAINED = {
    "format_whitelist": "wav,aiff,caf,flac,ogg,matroska,webm,mp3,mov,mp4,m4a,3gp,aac,amr",
    "protocol_whitelist": "none",
}
# FFmpeg would search a whole WAV file for surround sound disguised as PCM, at five times the cost of decoding it.
_OPTIONS = _ONLY_SELF_CONTAINED | {"max_probe_packets": "1"}
_CONTAINER_MARKS = (b"ftyp", b"WAVE", b"OggS", b"fLaC", b"AIFF", b"caff", b"#!AMR", b"ID3", b"\x1a\x45\xdf\xa3")
_CUT_SHORT = "The file is truncated or damaged, so its sound cannot be read. Send it again."


def decode(data: bytes, *, max_seconds: float = MAX_SECONDS) -> Audio:
    """Raises an `UnusableAudio` that names the cause. Silence is not an error here."""
    if not data:
        raise EmptyFile("The file is empty.")
    try:
        with _open(data) as container:
            if not container.streams.audio:
                raise NotAudio("The file is not audio: it has no sound track.")
            channels = _read_channels(container, max_seconds)
    except (av.FFmpegError, OSError, ValueError) as error:
        if any(mark in data[:12] for mark in _CONTAINER_MARKS):
            raise Damaged(_CUT_SHORT) from error
        raise NotAudio("The file is not audio in a known format (WAV, MP3, M4A, Ogg, WebM, FLAC, AMR…).") from error
    return _to_audio(channels)


def from_samples(samples: np.ndarray, *, rate: int, max_seconds: float = MAX_SECONDS) -> Audio:
    """The longer of two dimensions is time."""
    if samples.ndim not in (1, 2) or samples.dtype.kind not in "fiu":
        raise NotAudio(f"Expected numbers in one or two dimensions, not {samples.dtype} of shape {samples.shape}.")
    if not _LOWEST_RATE <= rate <= _HIGHEST_RATE:
        raise NotAudio(f"The rate must be from {_LOWEST_RATE} to {_HIGHEST_RATE} samples a second, not {rate}.")
    if max(samples.shape) > max_seconds * rate:
        raise TooLong(f"The recording is too long: the limit is {max_seconds:g} seconds.")
    if not samples.size or max(samples.shape) * RATE < rate:
        raise EmptyFile("The array holds no sound.")
    by_time = samples if samples.ndim == 2 and len(samples) >= samples.shape[1] else np.atleast_2d(samples).T
    floats = np.ascontiguousarray(by_time, np.float32)
    if samples.dtype.kind != "f":
        # The type says little: a list of 16-bit samples arrives as int64.
        floats /= max(2**15, float(np.abs(floats).max()))
    return _to_audio((floats if rate == RATE else soxr.resample(floats, rate, RATE)).T)


def _to_audio(channels: Floats) -> Audio:
    if not np.abs(channels).max() < _LOUDEST:
        raise Damaged("The file is damaged: some of its samples are impossibly large, or are not numbers.")
    mono = _mix_down(channels)
    return Audio(mono - mono.mean())


def _open(data: bytes) -> InputContainer:
    return av.open(io.BytesIO(data), "r", options=_OPTIONS, metadata_errors="ignore")


def _read_channels(container: InputContainer, max_seconds: float) -> Floats:
    """Shape (channels, samples). Headers can lie about duration, so the limit counts decoded samples."""
    resampler, parts, decoded = None, [], 0
    for block in _blocks(_frames(container)):
        if not _LOWEST_RATE <= block.sample_rate <= _HIGHEST_RATE:
            raise Damaged(f"The file is damaged: it claims {block.sample_rate} samples a second.")
        decoded += block.samples
        if decoded > max_seconds * block.sample_rate:
            raise TooLong(f"The recording is too long: the limit is {max_seconds:g} seconds.")
        samples = _as_floats(block)
        if block.sample_rate != RATE:
            resampler = resampler or soxr.ResampleStream(block.sample_rate, RATE, samples.shape[1])
        parts.append(resampler.resample_chunk(samples) if resampler else samples)
    if resampler:
        parts.append(resampler.resample_chunk(parts[0][:0], last=True))
    if not any(map(len, parts)):
        raise Damaged("The file holds no sound: it is empty or truncated after its header.")
    return np.concatenate(parts).T


def _blocks(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Codecs give frames of about 20 ms, and converting each on its own costs more than decoding it."""
    waiting = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        waiting.write(frame)
        if waiting.samples >= _BLOCK_SAMPLES and (block := waiting.read()):
            yield block
    if rest := waiting.read():
        yield rest


def _as_floats(block: av.AudioFrame) -> Floats:
    """Shape (samples, channels), with a full scale of ±1."""
    raw = block.to_ndarray()
    raw = raw.T if block.format.is_planar else raw.reshape(block.samples, -1)
    samples = raw.astype(np.float32, order="C")
    if raw.dtype.kind == "f":
        return samples
    full_scale = 2 ** (block.format.bits - 1)
    return samples / full_scale - (raw.dtype.kind == "u")


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    stream = container.streams.audio[0]
    if stream.codec_context is None:
        raise NotAudio("The file's sound track is in a codec that cannot be read.")
    for packet in container.demux(stream):
        try:
            yield from packet.decode()
        except (av.InvalidDataError, av.error.PatchWelcomeError):
            # AMR sends pauses as tiny packets that FFmpeg refuses. Dropping them would run the words together.
            if not stream.codec_context.name.startswith("amr"):
                raise
            yield _amr_pause(stream)


def _amr_pause(stream: av.AudioStream) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.zeros((1, stream.rate // 50), np.float32), format="fltp", layout="mono")
    frame.sample_rate = stream.rate
    return frame


def _mix_down(channels: Floats) -> Floats:
    """The mean, unless it loses the voice: microphones wired in antiphase cancel out."""
    if len(channels) == 1:
        return channels[0]
    mean, powers = channels.mean(axis=0), channels.var(axis=1)
    return mean if mean.var() > powers.max() / 2 else channels[powers.argmax()]


def file_suffix(data: bytes) -> str:
    """The usual extension for a file that `decode` accepts."""
    with _open(data) as container:
        first_name = container.format.name.split(",")[0]
    return {"matroska": "webm", "mov": "m4a"}.get(first_name, first_name)
