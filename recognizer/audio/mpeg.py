"""MP3 and raw AAC files have no container: they are frames end to end, with tags among them."""

import re

_TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LYRICSBEGIN")
_ID3_HEADER_BYTES = 10
# The header that counts an MP3 file's frames lies within its first frame, after the side information.
_COUNT_WITHIN_BYTES = 64
_FRAME_COUNT = re.compile(rb"(?:Xing|Info)\0\0\0[\x01\x03\x05\x07\x09\x0b\x0d\x0f](....)|VBRI.{10}(....)", re.DOTALL)

_SYNC_BYTE = 0xFF
_AAC_HEADER_BYTES = 7
_MP3_HEADER_BYTES_READ = 3
_MPEG_1 = 3
_LAYER_3 = 1
_MPEG_1_FRAME_SAMPLES = 1152
_MPEG_2_FRAME_SAMPLES = 576
_MPEG_1_KILOBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
_MPEG_2_KILOBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)


def is_tag_or_padding(packet: bytes) -> bool:
    """Whether the packet was never meant to hold sound."""
    content = packet.lstrip(b"\0")
    return not content or content.startswith(_TAGS)


def stated_frames(data: bytes) -> int:
    """How many frames an MP3 file says that it has, or 0."""
    start = _after_tags(data, 0)
    header = _FRAME_COUNT.search(data, start, start + _COUNT_WITHIN_BYTES)
    return int.from_bytes(header[1] or header[2]) if header else 0


def is_cut_mp3_frame(frame: bytes, rate: int) -> bool:
    """Whether the frame is shorter than its header's bit rate makes it."""
    if len(frame) < _MP3_HEADER_BYTES_READ or frame[0] != _SYNC_BYTE:
        return False
    version = frame[1] >> 3 & 0b11
    layer = frame[1] >> 1 & 0b11
    bit_rate_index = frame[2] >> 4
    if layer != _LAYER_3:
        return False
    if version == _MPEG_1:
        frame_samples = _MPEG_1_FRAME_SAMPLES
        kilobits = _MPEG_1_KILOBITS[bit_rate_index]
    else:
        frame_samples = _MPEG_2_FRAME_SAMPLES
        kilobits = _MPEG_2_KILOBITS[bit_rate_index]
    bytes_a_second = kilobits * 1000 // 8
    return len(frame) < frame_samples * bytes_a_second // rate


def aac_incomplete(data: bytes) -> bool:
    """Whether a raw AAC file is cut or spoiled. In a whole one, the frames' sizes lead exactly to the end."""
    at = 0
    while at < len(data):
        if data[at] == _SYNC_BYTE:
            size = int.from_bytes(data[at + 3 : at + 6]) >> 5 & 0x1FFF
            if size < _AAC_HEADER_BYTES:
                return True
            at += size
        elif data.startswith(b"ID3", at):
            at = _after_tags(data, at)
        else:
            return not is_tag_or_padding(data[at:])
    return at > len(data)


def _after_tags(data: bytes, at: int) -> int:
    while data.startswith(b"ID3", at):
        # The size is written with seven bits to a byte.
        size_digits = data[at + 6 : at + _ID3_HEADER_BYTES]
        at += _ID3_HEADER_BYTES + sum(digit << 7 * place for place, digit in enumerate(reversed(size_digits)))
    return at
