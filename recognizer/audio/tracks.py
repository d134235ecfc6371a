"""Read all that can be read of a file's sound track with FFmpeg, and notice what cannot."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import av
import numpy as np
from av.container import InputContainer

from recognizer.audio import Floats, containers, mpeg
from recognizer.audio.samples import Block, block_length
from recognizer.errors import NotAudio

# What PyAV raises on a file that it cannot follow.
READ_ERRORS = (av.FFmpegError, OSError, ValueError)

# Without these, an uploaded playlist or concat list would make FFmpeg read other files.
_ONLY_SELF_CONTAINED = {
    "format_whitelist": "wav,aiff,caf,au,nistsphere,flac,ogg,matroska,webm,mp3,mov,mp4,m4a,3gp,aac,amr,asf",
    "protocol_whitelist": "none",
}
# FFmpeg would search a whole WAV file for surround sound disguised as PCM, at five times the cost of decoding it.
_OPTIONS = _ONLY_SELF_CONTAINED | {"max_probe_packets": "1"}
_BARE_FRAMES = ("mp3", "aac")
# For these, FFmpeg's duration is the header's own count of samples and no estimate.
_COUNTED_IN_SAMPLES = ("flac", "nistsphere")
# Encoders differ on whether the frame that holds the count is counted.
_SLACK_FRAMES = 1
# A longer gap is more likely a damaged timestamp.
_LONGEST_GAP_SECONDS = 30
# AMR's frame types from these on stand for a pause.
_FIRST_PAUSE_TYPE = {"amrnb": 8, "amrwb": 9}
_AMR_FRAMES_A_SECOND = 50


@dataclass
class _Gap:
    """A run of refused packets."""

    first_timestamp: int | None
    # Bare frames have no timestamps of their own, and a ruined stretch of any length arrives as one packet.
    seconds_by_size: float = 0.0

    def seconds_until(self, resumed: av.Packet) -> float:
        """How long the gap was, given the first good packet after it."""
        seconds = self.seconds_by_size
        if self.first_timestamp is not None and resumed.pts is not None:
            seconds = max(seconds, float((resumed.pts - self.first_timestamp) * resumed.time_base))
        return seconds if seconds <= _LONGEST_GAP_SECONDS else 0.0


def open_container(data: bytes) -> InputContainer:
    """Opens a file's bytes with FFmpeg. Raises one of `READ_ERRORS`."""
    return av.open(io.BytesIO(data), "r", options=_OPTIONS, metadata_errors="ignore")


def format_name(container: InputContainer) -> str:
    """FFmpeg's first name for the container's format."""
    return container.format.name.split(",")[0]


class Track:
    """The first sound track of one file. Its counts and `truncated` are known once `blocks` has run out."""

    def __init__(self, data: bytes, container: InputContainer) -> None:
        if not container.streams.audio:
            raise NotAudio("The file is not audio: it has no sound track.")
        self._stream = container.streams.audio[0]
        if self._stream.codec_context is None:
            raise NotAudio("The file's sound track is in a codec that cannot be read.")
        self._data = data
        self._container = container
        self._format = format_name(container)
        self._bit_rate = self._stream.codec_context.bit_rate
        self._last_good: av.Packet | None = None
        self._gap: _Gap | None = None
        self._samples = 0
        self._lost_sound = False
        self.good_packets = 0
        self.bad_packets = 0

    def blocks(self) -> Iterator[Block]:
        """The track's sound, in large blocks: converting each 20 ms frame on its own costs more than decoding it."""
        waiting = av.AudioFifo()
        block_samples = 0
        for frame in self._frames():
            frame.pts = None
            try:
                waiting.write(frame)
            except ValueError:
                # The rate, the channels or the type of sample has changed.
                yield from self._drain(waiting)
                waiting = av.AudioFifo()
                waiting.write(frame)
                block_samples = 0
            if not block_samples:
                block_samples = block_length(frame.layout.nb_channels)
            if waiting.samples >= block_samples:
                yield from self._drain(waiting)
        yield from self._drain(waiting)

    @property
    def truncated(self) -> bool:
        """Whether the file had sound that could not be read."""
        if self._lost_sound:
            return True
        if self._format == "mp3":
            return self._mp3_incomplete()
        if self._format in _COUNTED_IN_SAMPLES:
            return self._samples < (self._stream.duration or 0)
        return containers.is_incomplete(self._data, self._format)

    def _drain(self, waiting: av.AudioFifo) -> Iterator[Block]:
        if frame := waiting.read():
            self._samples += frame.samples
            yield Block(_as_floats(frame), frame.sample_rate)

    def _frames(self) -> Iterator[av.AudioFrame]:
        """The decoded frames, with silence for packets that the decoder refuses, so that what follows keeps its time.

        What FFmpeg skips by itself, such as a spoiled Ogg page, stays closed up: stored clips are spans of that sound.
        """
        decoder = self._stream.codec_context
        try:
            for packet in self._container.demux(self._stream):
                try:
                    frames = decoder.decode(packet)
                except READ_ERRORS:
                    yield from self._instead_of(packet)
                    continue
                if self._gap and frames:
                    yield from _silence(self._gap.seconds_until(packet), like=frames[0])
                    self._gap = None
                if packet.size:
                    self.good_packets += 1
                    self._last_good = packet
                yield from frames
        # PyAV raises the last of these when damage looks like the start of another track.
        except (*READ_ERRORS, IndexError):
            self._lost_sound = True

    def _instead_of(self, refused: av.Packet) -> Iterator[av.AudioFrame]:
        if self._stream.codec_context.name in _FIRST_PAUSE_TYPE:
            yield self._amr_pause(refused)
        elif self._holds_sound(refused):
            self._lost_sound = True
            self.bad_packets += 1
            if self._gap is None:
                self._gap = _Gap(refused.pts)
            if self._format in _BARE_FRAMES and self._bit_rate:
                self._gap.seconds_by_size += 8 * refused.size / self._bit_rate

    def _holds_sound(self, packet: av.Packet) -> bool:
        if self._format in _BARE_FRAMES:
            return not mpeg.is_tag_or_padding(bytes(packet))
        # Less than one sample, as the padding of a WAV file that was written to a pipe.
        return not self._stream.codec_context.name.startswith("pcm")

    def _amr_pause(self, packet: av.Packet) -> av.AudioFrame:
        """AMR sends pauses as tiny packets that FFmpeg refuses. Dropping them would run the words together."""
        frame_type = int.from_bytes(bytes(packet)[:1]) >> 3 & 0xF
        if frame_type < _FIRST_PAUSE_TYPE[self._stream.codec_context.name]:
            self._lost_sound = True
        samples = np.zeros((1, self._stream.rate // _AMR_FRAMES_A_SECOND), np.float32)
        frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout="mono")
        frame.sample_rate = self._stream.rate
        return frame

    def _mp3_incomplete(self) -> bool:
        # The decoder makes up the rest of a cut frame, with no error.
        if self._last_good is not None and mpeg.is_cut_mp3_frame(bytes(self._last_good), self._stream.rate):
            return True
        return self.good_packets + _SLACK_FRAMES < mpeg.stated_frames(self._data)


def _silence(seconds: float, *, like: av.AudioFrame) -> Iterator[av.AudioFrame]:
    """A whole number of frames such as `like`."""
    for _ in range(round(seconds * like.sample_rate / like.samples)):
        frame = av.AudioFrame(like.format.name, like.layout.name, like.samples)
        frame.sample_rate = like.sample_rate
        for plane in frame.planes:
            plane.update(bytes(plane.buffer_size))
        yield frame


def _as_floats(frame: av.AudioFrame) -> Floats:
    raw = frame.to_ndarray()
    raw = raw.T if frame.format.is_planar else raw.reshape(frame.samples, -1)
    samples = raw.astype(np.float32, order="C")
    if raw.dtype.kind != "f":
        samples /= 2 ** (frame.format.bits - 1)
    if raw.dtype.kind == "u":
        samples -= 1
    return samples
