"""What a file's container says of its own size, which FFmpeg reads and then keeps to itself."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Literal

from recognizer.audio import mpeg, ogg

ByteOrder = Literal["little", "big"]

# A program that writes to a pipe cannot go back to state the size, and puts 0 or some huge number there.
_PLACEHOLDER_BYTES = 2**29
# Some programs count the header as sound.
_SLACK_BYTES = 128
# Each part is opened on its own, which takes time however little it holds.
_MOST_JOINS = 1000

# In WAV and AIFF.
_FIRST_CHUNK_AT = 12
_CHUNK_HEADER_BYTES = 8

_CAF_FIRST_CHUNK_AT = 8
_CAF_CHUNK_HEADER_BYTES = 12

_MP4_HEADER_BYTES = 8
# In place of a size, it says that one of 64 bits follows.
_MP4_LONG_SIZE = 1

_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
_MATROSKA_CLUSTER = b"\x1f\x43\xb6\x75"
# The first byte of a Matroska name or size gives its width.
_EBML_WIDTHS = [9 - byte.bit_length() for byte in range(256)]

_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_ASF_BROADCAST = 1


def is_incomplete(data: bytes, format_name: str) -> bool:
    """Whether bytes that the container counts on are missing. `format_name` is FFmpeg's."""
    check = _CHECKS.get(format_name)
    return check is not None and check(data)


def separate_parts(data: bytes) -> Iterator[bytes]:
    """`data`, divided wherever FFmpeg would give up: between joined files, and before a cut index. Usually whole."""
    start = 0
    boundaries = chain(_wav_joins(data), ogg.joins(data), _cut_mp4_index(data))
    for boundary in islice(boundaries, _MOST_JOINS):
        yield data[start:boundary]
        start = boundary
    yield data[start:]


def _number(data: bytes, at: int, size: int, order: ByteOrder = "big") -> int:
    return int.from_bytes(data[at : at + size], order)


def _overruns(data: bytes, start: int, size: int) -> bool:
    if size >= _PLACEHOLDER_BYTES:
        return False
    return start + size > len(data) + _SLACK_BYTES


def _find_chunk(data: bytes, name: bytes, order: ByteOrder) -> tuple[int, int]:
    """The start and stated size of a WAV or AIFF chunk's content, or two zeros."""
    at = _FIRST_CHUNK_AT
    while at + _CHUNK_HEADER_BYTES <= len(data):
        size = _number(data, at + 4, 4, order)
        if data.startswith(name, at):
            return at + _CHUNK_HEADER_BYTES, size
        at += _CHUNK_HEADER_BYTES + size + size % 2
    return 0, 0


def _wav_incomplete(data: bytes) -> bool:
    order: ByteOrder = "big" if data.startswith(b"RIFX") else "little"
    start, size = _find_chunk(data, b"data", order)
    # RF64 keeps its sizes in a chunk of their own.
    if data.startswith(b"ds64", _FIRST_CHUNK_AT):
        size = _number(data, 28, 8, "little")
    return _overruns(data, start, size) or any(_wav_joins(data))


def _wav_joins(data: bytes) -> Iterator[int]:
    at = 0
    while data.startswith(b"RIFF", at):
        if at:
            yield at
        at += _CHUNK_HEADER_BYTES + _number(data, at + 4, 4, "little")


def _aiff_incomplete(data: bytes) -> bool:
    return _overruns(data, *_find_chunk(data, b"SSND", "big"))


def _au_incomplete(data: bytes) -> bool:
    return _overruns(data, start=_number(data, 4, 4), size=_number(data, 8, 4))


def _caf_incomplete(data: bytes) -> bool:
    at = _CAF_FIRST_CHUNK_AT
    while at + _CAF_CHUNK_HEADER_BYTES <= len(data):
        size = _number(data, at + 4, 8)
        if data.startswith(b"data", at):
            return _overruns(data, at + _CAF_CHUNK_HEADER_BYTES, size)
        at += _CAF_CHUNK_HEADER_BYTES + size
    return False


def _asf_incomplete(data: bytes) -> bool:
    at = data.find(_ASF_FILE_PROPERTIES)
    if at < 0:
        return False
    file_size = _number(data, at + 40, 8, "little")
    flags = _number(data, at + 88, 4, "little")
    if flags & _ASF_BROADCAST:
        return False
    return _overruns(data, 0, file_size)


def _mp4_boxes(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    """The kind, start and stated end of each outermost box."""
    at = 0
    while at + _MP4_HEADER_BYTES <= len(data):
        size = _number(data, at, 4)
        if size == _MP4_LONG_SIZE:
            size = _number(data, at + _MP4_HEADER_BYTES, 8)
        if size < _MP4_HEADER_BYTES:
            # The box runs to the end of the file, wherever that is.
            return
        yield data[at + 4 : at + 8], at, at + size
        at += size


def _cut_mp4_index(data: bytes) -> Iterator[int]:
    """Where a fragment starts that was cut before its sound. FFmpeg would refuse the whole file for it."""
    if data.startswith(b"ftyp", 4):
        for kind, start, end in _mp4_boxes(data):
            if kind == b"moof" and end + _MP4_HEADER_BYTES > len(data):
                yield start


def _mp4_incomplete(data: bytes) -> bool:
    return any(kind == b"mdat" and end > len(data) for kind, _, end in _mp4_boxes(data))


def _matroska_incomplete(data: bytes) -> bool:
    """Steps into the segment and its clusters, which browsers leave without a size, and over everything else."""
    at = 0
    end = len(data)
    states_its_end = False
    while at < end:
        if not data[at]:
            only_padding = not data[at:].strip(b"\0")
            return states_its_end or not only_padding
        size_at = at + _EBML_WIDTHS[data[at]]
        if size_at >= end:
            return True
        name = data[at:size_at]
        width = _EBML_WIDTHS[data[size_at]]
        at = size_at + width
        unknown = (1 << 7 * width) - 1
        size = int.from_bytes(data[size_at:at]) & unknown
        if size == unknown:
            continue
        if at + size > end:
            return True
        if name == _MATROSKA_SEGMENT:
            end = at + size
            states_its_end = True
        elif name != _MATROSKA_CLUSTER:
            at += size
    return False


_CHECKS: dict[str, Callable[[bytes], bool]] = {
    "aac": mpeg.aac_incomplete,
    "aiff": _aiff_incomplete,
    "asf": _asf_incomplete,
    "au": _au_incomplete,
    "caf": _caf_incomplete,
    "matroska": _matroska_incomplete,
    "mov": _mp4_incomplete,
    "ogg": ogg.is_incomplete,
    "wav": _wav_incomplete,
}
