"""Turn the bytes of an audio file into `Audio`, judging by content alone.

FFmpeg is imported for the first file that needs it, so arrays and plain WAV files do without.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import soxr

from recognizer.audio import RATE, Audio, Floats
from recognizer.audio.channels import mix_down, mix_whole
from recognizer.audio.plain_wav import read_plain_wav
from recognizer.audio.samples import PCM16_FULL_SCALE, Block, block_length
from recognizer.errors import Damaged, EmptyFile, NotAudio, TooLong, UnusableAudio

MAX_SECONDS = 180.0
# What files of the formats that `decode` reads are usually called.
SUFFIXES = (
    ".wav",
    ".flac",
    ".mp3",
    ".ogg",
    ".oga",
    ".opus",
    ".m4a",
    ".aac",
    ".amr",
    ".3gp",
    ".webm",
    ".mp4",
    ".aif",
    ".aiff",
    ".caf",
    ".sph",
    ".wma",
    ".au",
)

LOWEST_RATE = 2_000
HIGHEST_RATE = 384_000
# Some programs write floats on the scale of 16-bit integers.
_LARGEST_SAMPLE = 1e6
_CONTAINER_SIGNATURES = (
    b"ftyp",
    b"WAVE",
    b"OggS",
    b"fLaC",
    b"AIFF",
    b"caff",
    b"#!AMR",
    b"ID3",
    b"\x1a\x45\xdf\xa3",
    b"NIST_1A",
    b".snd",
    b"\x30\x26\xb2\x75",
)
SIGNATURE_WITHIN_BYTES = 12
_SUFFIX_OF_FORMAT = {"matroska": "webm", "mov": "m4a", "asf": "wma", "nistsphere": "sph"}


def decode(data: bytes, *, max_seconds: float = MAX_SECONDS) -> Audio:
    """Reads all that can be read, and sets `truncated` if the file had more.

    Raises an `UnusableAudio` that names the cause. Silence is not an error here.
    """
    if not data:
        raise EmptyFile("The file is empty.")
    reader = _Reader(data, max_seconds)
    try:
        parts = _mixed_stretches(reader)
    except ValueError as error:
        raise _unreadable(data) from error
    # FFmpeg takes some other files for MP3, and finds a frame here and there.
    if reader.bad_packets > reader.good_packets and not has_container_signature(data):
        raise _unreadable(data)
    if not any(map(len, parts)):
        raise Damaged("The file holds no sound: it is empty or truncated after its header.")
    mono = np.concatenate(parts) if len(parts) > 1 else parts[0]
    return Audio(mono - mono.mean(), truncated=reader.truncated)


def from_samples(samples: np.ndarray, *, rate: int, max_seconds: float = MAX_SECONDS) -> Audio:
    """`Audio` from an array of numbers, whose longer dimension is time. Raises an `UnusableAudio`."""
    if samples.ndim not in (1, 2) or samples.dtype.kind not in "fiu":
        raise NotAudio(f"Expected numbers in one or two dimensions, not {samples.dtype} of shape {samples.shape}.")
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise NotAudio(f"The rate must be from {LOWEST_RATE} to {HIGHEST_RATE} samples a second, not {rate}.")
    if max(samples.shape) > max_seconds * rate:
        raise _too_long(max_seconds)
    shorter_than_a_sample = max(samples.shape) * RATE < rate
    if not samples.size or shorter_than_a_sample:
        raise EmptyFile("The array holds no sound.")
    time_is_first = samples.ndim == 2 and len(samples) >= samples.shape[1]
    by_time = samples if time_is_first else np.atleast_2d(samples).T
    floats = np.ascontiguousarray(by_time, np.float32)
    if samples.dtype.kind != "f":
        # The type says little: a list of 16-bit samples arrives as int64.
        floats /= max(PCM16_FULL_SCALE, float(np.abs(floats).max()))
    if rate != RATE:
        floats = soxr.resample(floats, rate, RATE)
    mono = mix_whole(checked(floats).T)
    return Audio(mono - mono.mean())


def file_suffix(data: bytes) -> str:
    """The usual extension for a file that `decode` accepts."""
    from recognizer.audio.tracks import format_name, open_container

    with open_container(data) as container:
        name = format_name(container)
    return _SUFFIX_OF_FORMAT.get(name, name)


class _Reader:
    """Reads a file as stretches, each of one rate and one number of channels. Most files have one stretch."""

    def __init__(self, data: bytes, max_seconds: float) -> None:
        self._data = data
        self._max_seconds = max_seconds
        self.truncated = False
        self.good_packets = 0
        self.bad_packets = 0

    def stretches(self) -> Iterator[Iterator[Floats]]:
        """Decode the file, in stretches of one rate and one number of channels.

        Each is a run of chunks at 16 kHz, of shape (samples, channels), to be used before the next is asked for.
        """
        all_blocks = self._within_limits(self._blocks())
        for (rate, channels), blocks in groupby(all_blocks, lambda block: (block.rate, block.channels)):
            yield map(checked, _resampled(blocks, rate, channels))

    def _blocks(self) -> Iterator[Block]:
        if plain := read_plain_wav(self._data):
            yield from _in_blocks(*plain)
            return
        from recognizer.audio.tracks import READ_ERRORS

        try:
            yield from self._blocks_by_ffmpeg()
        except READ_ERRORS as error:
            raise _unreadable(self._data) from error

    def _blocks_by_ffmpeg(self) -> Iterator[Block]:
        from recognizer.audio.containers import separate_parts
        from recognizer.audio.tracks import READ_ERRORS, Track, open_container

        for part in separate_parts(self._data):
            try:
                container = open_container(part)
            except READ_ERRORS:
                if not self.good_packets:
                    raise
                self.truncated = True
                return
            with container:
                track = Track(part, container)
                yield from track.blocks()
                self.truncated |= track.truncated
                self.good_packets += track.good_packets
                self.bad_packets += track.bad_packets

    def _within_limits(self, blocks: Iterator[Block]) -> Iterator[Block]:
        """Headers can lie about duration, so the limit counts decoded samples."""
        samples_at_rate: Counter[int] = Counter()
        for block in blocks:
            if not LOWEST_RATE <= block.rate <= HIGHEST_RATE:
                raise Damaged(f"The file is damaged: it claims {block.rate} samples a second.")
            samples_at_rate[block.rate] += len(block.samples)
            if sum(samples / rate for rate, samples in samples_at_rate.items()) > self._max_seconds:
                raise _too_long(self._max_seconds)
            yield block


def _in_blocks(pcm16: np.ndarray, rate: int) -> Iterator[Block]:
    length = block_length(channels=1)
    for start in range(0, len(pcm16), length):
        yield Block(pcm16[start : start + length, None] / np.float32(PCM16_FULL_SCALE), rate)


def _mixed_stretches(reader: _Reader) -> list[Floats]:
    mixes = [mix_down(chunks) for chunks in reader.stretches()]
    parts = [mix for mix in mixes if not isinstance(mix, int)]
    if len(parts) == len(mixes):
        return parts
    # One channel of many is wanted. Reading again costs less than keeping them all in case.
    parts = []
    for mix, chunks in zip(mixes, reader.stretches(), strict=True):
        if isinstance(mix, int):
            parts.append(np.concatenate([chunk[:, mix].copy() for chunk in chunks]))
        else:
            parts.append(mix)
    return parts


def _resampled(blocks: Iterator[Block], rate: int, channels: int) -> Iterator[Floats]:
    if rate == RATE:
        yield from (block.samples for block in blocks)
        return
    resampler = soxr.ResampleStream(rate, RATE, channels)
    yield from (resampler.resample_chunk(block.samples) for block in blocks)
    yield resampler.resample_chunk(np.zeros((0, channels), np.float32), last=True)


def checked(samples: Floats) -> Floats:
    """The same samples. Raises `Damaged` if any is impossible."""
    # Written this way round, it catches NaN too.
    if not np.abs(samples).max(initial=0) < _LARGEST_SAMPLE:
        raise Damaged("The file is damaged: some of its samples are impossibly large, or are not numbers.")
    return samples


def has_container_signature(data: bytes) -> bool:
    """Whether it begins as a file of a known format does."""
    return any(signature in data[:SIGNATURE_WITHIN_BYTES] for signature in _CONTAINER_SIGNATURES)


def _too_long(max_seconds: float) -> TooLong:
    return TooLong(f"The recording is too long: the limit is {max_seconds:g} seconds.")


def _unreadable(data: bytes) -> UnusableAudio:
    if has_container_signature(data):
        return Damaged("The file is truncated or damaged, so its sound cannot be read. Send it again.")
    return NotAudio("The file is not audio in a known format (WAV, MP3, M4A, Ogg, WebM, FLAC, AMR…).")
