"""The usual ways of doing Arqam's jobs, written as their own documentation suggests."""

import io
from importlib.metadata import distribution

import librosa
import noisereduce
import numpy as np
import soundfile
from pydub import AudioSegment, effects, silence

from recognizer.audio import RATE
from recognizer.models.bundle import DIGITS
from recognizer.models.runtime import open_session

_PADDING_SECONDS = 0.1


def _by_position(spans):
    """Pads each (start, end) in seconds, and labels the first ten by their place."""
    clips = []
    for place, (start, end) in enumerate(spans):
        label = DIGITS[place] if place < len(DIGITS) else None
        clips.append({"label": label, "start": start - _PADDING_SECONDS, "end": end + _PADDING_SECONDS})
    return clips


def _segment(samples):
    pcm = (samples.clip(-1, 1) * 32767).astype("<i2").tobytes()
    return effects.normalize(AudioSegment(pcm, sample_width=2, frame_rate=RATE, channels=1))


def _nonsilent(segment, step_ms=10):
    return silence.detect_nonsilent(segment, min_silence_len=250, silence_thresh=segment.dBFS - 10, seek_step=step_ms)


def split_with_pydub(audio):
    """A note's clips, cut at silences."""
    return _by_position((start / 1000, end / 1000) for start, end in _nonsilent(_segment(audio.samples)))


def plain_script(data):
    """From bytes to clips with MFCCs, with each library at its defaults. pydub decodes by starting ffmpeg."""
    decoded = AudioSegment.from_file(io.BytesIO(data)).set_channels(1).set_sample_width(2).set_frame_rate(RATE)
    return _clips_with_mfccs(np.array(decoded.get_array_of_samples(), np.float32) / 32768, step_ms=1)


def tuned_script(data):
    """The same after profiling: libsndfile decodes in the process, and silence is sought in steps of 10 ms."""
    samples, rate = soundfile.read(io.BytesIO(data), dtype="float32")
    return _clips_with_mfccs(librosa.resample(samples, orig_sr=rate, target_sr=RATE), step_ms=10)


def _clips_with_mfccs(samples, *, step_ms):
    segment = _segment(noisereduce.reduce_noise(samples, RATE))
    clips = [segment[max(0, start - 100) : end + 100] for start, end in _nonsilent(segment, step_ms)]
    return [librosa.feature.mfcc(y=np.array(clip.get_array_of_samples()) / 32768, sr=RATE, n_mfcc=40) for clip in clips]


class Silero:
    """Silero VAD with its default thresholds, and 100 ms of padding."""

    HOP = 512
    CONTEXT_SAMPLES = 64
    STARTS_ABOVE = 0.5
    ENDS_BELOW = 0.35
    SHORTEST_PAUSE_SECONDS = 0.1
    SHORTEST_SPEECH_SECONDS = 0.25

    def __init__(self):
        model = distribution("silero-vad").locate_file("silero_vad/data/silero_vad.onnx")
        self.session = open_session(str(model), threads=1)

    def split(self, audio):
        """A note's clips, cut where the voice stops."""
        samples = np.pad(audio.samples, (self.CONTEXT_SAMPLES, 8 * self.HOP))
        window = self.CONTEXT_SAMPLES + self.HOP
        state = np.zeros((2, 1, 128), np.float32)
        spans = []
        speaking = False
        for at in range(0, len(samples) - window, self.HOP):
            inputs = {"input": samples[None, at : at + window], "state": state, "sr": np.array(RATE)}
            probability, state = self.session.run(None, inputs)
            threshold = self.ENDS_BELOW if speaking else self.STARTS_ABOVE
            speaking = probability.item() > threshold
            if not speaking:
                continue
            if not spans or at / RATE - spans[-1][1] > self.SHORTEST_PAUSE_SECONDS:
                spans.append([at / RATE, 0])
            spans[-1][1] = (at + self.HOP) / RATE
        return _by_position((start, end) for start, end in spans if end - start > self.SHORTEST_SPEECH_SECONDS)
