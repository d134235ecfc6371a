"""What a file's container says of its own size, which FFmpeg reads and then keeps to itself."""

import re
import zlib
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Literal

from recognizer.audio import mpeg

ByteOrder = Literal["little", "big"]

# A program that writes to a pipe cannot go back to state the size, and puts 0 or some huge number there.
_PLACEHOLDER_BYTES = 2**29
# Some programs count the header as sound.
_SLACK_BYTES = 128
# Each part is opened on its own, which takes time however little it holds.
_MOST_JOINS = 1000

_OGG_HEADER_BYTES = 27
_OGG_FIRST_PAGE = 2
_OGG_LAST_PAGE = 4
# Enough for a stream's first two packets, which describe it.
_OGG_OPENING_BYTES = 1024
# The channels and rate in the first packet of an Opus or Vorbis stream.
_OGG_SOUND_FORMAT = re.compile(rb"OpusHead.(.)|\x01vorbis....(.....)", re.DOTALL)
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))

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
    boundaries = chain(_wav_joins(data), _ogg_joins(data), _cut_mp4_index(data))
    for boundary in islice(boundaries, _MOST_JOINS):
        yield data[start:boundary]
        start = boundary
    yield data[start:]


def _number(data: bytes, at: int, size: int, order: ByteOrder = "big") -> int:
    return int.from_bytes(data[at : at + size], order)


def _overruns(data: bytes, start: int, size: int) -> bool:
    return size < _PLACEHOLDER_BYTES and start + size > len(data) + _SLACK_BYTES


def _only_padding(data: bytes, start: int) -> bool:
    return not data[start:].strip(b"\0")


def _find_chunk(data: bytes, name: bytes, order: ByteOrder) -> tuple[int, int]:
    """The start and stated size of a WAV or AIFF chunk's content, or two zeros."""
    at = 12
    while at + 8 <= len(data):
        size = _number(data, at + 4, 4, order)
        if data.startswith(name, at):
            return at + 8, size
        at += 8 + size + size % 2
    return 0, 0


def _wav_incomplete(data: bytes) -> bool:
    start, size = _find_chunk(data, b"data", "big" if data.startswith(b"RIFX") else "little")
    if data.startswith(b"ds64", 12):
        size = _number(data, 28, 8, "little")
    return _overruns(data, start, size) or any(_wav_joins(data))


def _wav_joins(data: bytes) -> Iterator[int]:
    at = 0
    while data.startswith(b"RIFF", at):
        if at:
            yield at
        at += 8 + _number(data, at + 4, 4, "little")


def _aiff_incomplete(data: bytes) -> bool:
    return _overruns(data, *_find_chunk(data, b"SSND", "big"))


def _au_incomplete(data: bytes) -> bool:
    return _overruns(data, start=_number(data, 4, 4), size=_number(data, 8, 4))


def _caf_incomplete(data: bytes) -> bool:
    at = 8
    while at + 12 <= len(data):
        size = _number(data, at + 4, 8)
        if data.startswith(b"data", at):
            return _overruns(data, at + 12, size)
        at += 12 + size
    return False


def _asf_incomplete(data: bytes) -> bool:
    at = data.find(_ASF_FILE_PROPERTIES)
    if at < 0 or _number(data, at + 88, 4, "little") & _ASF_BROADCAST:
        return False
    return _overruns(data, 0, _number(data, at + 40, 8, "little"))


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
            return states_its_end or not _only_padding(data, at)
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


def _ogg_pages(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each page and where it starts, until something else is met. The last may be cut."""
    at = 0
    while data.startswith(b"OggS", at) and at + _OGG_HEADER_BYTES <= len(data):
        sizes_at = at + _OGG_HEADER_BYTES
        body_at = sizes_at + data[sizes_at - 1]
        end = body_at + sum(data[sizes_at:body_at])
        yield at, data[at:end]
        at = end


def _ogg_joins(data: bytes) -> Iterator[int]:
    """FFmpeg follows a chain of streams only while their channels and rate stay the same."""
    formats = []
    among_first_pages = True
    for at, page in _ogg_pages(data):
        is_first = bool(page[5] & _OGG_FIRST_PAGE)
        if is_first and (found := _OGG_SOUND_FORMAT.search(page)):
            formats.append(found.groups())
            if not among_first_pages and formats[-2:-1] != formats[-1:]:
                yield at
        among_first_pages = is_first


def _ogg_incomplete(data: bytes) -> bool:
    # For each stream that has not ended, the number of its last page.
    unfinished: dict[bytes, int] = {}
    end = 0
    for at, page in _ogg_pages(data):
        if not _checksum_holds(page):
            return True
        stream = page[14:18]
        number = _number(page, 18, 4, "little")
        # A recording of a broadcast skips from the two opening pages to wherever it tuned in.
        if 1 < unfinished.get(stream, 0) < number - 1:
            return True
        unfinished[stream] = number
        if page[5] & _OGG_LAST_PAGE:
            del unfinished[stream]
        end = at + len(page)
    if not unfinished:
        return False
    return _marks_its_end(data) or not _only_padding(data, end)


def _marks_its_end(data: bytes) -> bool:
    """Android's recorder and Telegram's write Opus with no end-of-stream page. Nor do they name an encoder."""
    opening = data[:_OGG_OPENING_BYTES]
    return b"OpusHead" not in opening or b"encoder=" in opening.lower()


def _checksum_holds(page: bytes) -> bool:
    """Ogg's checksum is zlib's, but with every bit in the other order and no inversions."""
    blanked = page[:22] + bytes(4) + page[26:]
    checksum = zlib.crc32(blanked.translate(_REVERSED_BITS), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return checksum.to_bytes(4, "big").translate(_REVERSED_BITS) == page[22:26]


_CHECKS: dict[str, Callable[[bytes], bool]] = {
    "aac": mpeg.aac_incomplete,
    "aiff": _aiff_incomplete,
    "asf": _asf_incomplete,
    "au": _au_incomplete,
    "caf": _caf_incomplete,
    "matroska": _matroska_incomplete,
    "mov": _mp4_incomplete,
    "ogg": _ogg_incomplete,
    "wav": _wav_incomplete,
}
