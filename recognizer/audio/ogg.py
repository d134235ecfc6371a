"""Whether an Ogg file is whole, and where several were joined."""

import re
import zlib
from collections.abc import Iterator

_HEADER_BYTES = 27
# Places in a page's header.
_FLAGS = 5
_STREAM = slice(14, 18)
_PAGE_NUMBER = slice(18, 22)
_CHECKSUM = slice(22, 26)
# Its flags.
_FIRST_PAGE = 2
_LAST_PAGE = 4
# Enough for a stream's first two packets, which describe it.
_OPENING_BYTES = 1024
# The channels and rate in the first packet of an Opus or Vorbis stream.
_SOUND_FORMAT = re.compile(rb"OpusHead.(.)|\x01vorbis....(.....)", re.DOTALL)
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def _pages(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each page and where it starts, until something else is met. The last may be cut."""
    at = 0
    while data.startswith(b"OggS", at) and at + _HEADER_BYTES <= len(data):
        sizes_at = at + _HEADER_BYTES
        body_at = sizes_at + data[sizes_at - 1]
        end = body_at + sum(data[sizes_at:body_at])
        yield at, data[at:end]
        at = end


def joins(data: bytes) -> Iterator[int]:
    """Where a chained stream starts with other channels or another rate, which FFmpeg does not follow."""
    last_format = None
    among_first_pages = True
    for at, page in _pages(data):
        is_first = bool(page[_FLAGS] & _FIRST_PAGE)
        header = _SOUND_FORMAT.search(page) if is_first else None
        if header:
            changed = header.groups() != last_format
            if changed and not among_first_pages:
                yield at
            last_format = header.groups()
        among_first_pages = is_first


def is_incomplete(data: bytes) -> bool:
    """Whether a page is spoiled or lost, or the file stops before its streams do."""
    # For each stream that has not ended, the number of its last page.
    unfinished: dict[bytes, int] = {}
    end = 0
    for at, page in _pages(data):
        if not _checksum_holds(page):
            return True
        stream = page[_STREAM]
        number = int.from_bytes(page[_PAGE_NUMBER], "little")
        # A recording of a broadcast skips from the two opening pages to wherever it tuned in.
        previous = unfinished.get(stream, 0)
        past_the_opening = previous > 1
        if past_the_opening and number > previous + 1:
            return True
        unfinished[stream] = number
        if page[_FLAGS] & _LAST_PAGE:
            del unfinished[stream]
        end = at + len(page)
    if not unfinished:
        return False
    only_padding = not data[end:].strip(b"\0")
    return _marks_its_end(data) or not only_padding


def _marks_its_end(data: bytes) -> bool:
    """Android's recorder and Telegram's write Opus with no end-of-stream page. Nor do they name an encoder."""
    opening = data[:_OPENING_BYTES]
    return b"OpusHead" not in opening or b"encoder=" in opening.lower()


def _checksum_holds(page: bytes) -> bool:
    """Ogg's checksum is zlib's, but with every bit in the other order and no inversions."""
    blanked = page[: _CHECKSUM.start] + bytes(4) + page[_CHECKSUM.stop :]
    checksum = zlib.crc32(blanked.translate(_REVERSED_BITS), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return checksum.to_bytes(4, "big").translate(_REVERSED_BITS) == page[_CHECKSUM]
