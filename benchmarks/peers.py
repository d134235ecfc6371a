"""The usual ways of doing Arqam's jobs, written as their own documentation suggests."""

import io
from importlib.metadata import distribution

import librosa
import noisereduce
import numpy as np
import soundfile
from pydub import AudioSegment, effects, silence

from recognizer.audio import RATE
from recognizer.models.runtime import open_session


def _by_position(spans):
    return [{"label": str(n) if n < 10 else None, "start": a, "end": b} for n, (a, b) in enumerate(spans)]


def _segment(samples):
    pcm = (samples.clip(-1, 1) * 32767).astype("<i2").tobytes()
    return effects.normalize(AudioSegment(pcm, sample_width=2, frame_rate=RATE, channels=1))


def _nonsilent(segment, step_ms=10):
    return silence.detect_nonsilent(segment, min_silence_len=250, silence_thresh=segment.dBFS - 10, seek_step=step_ms)


def split_with_pydub(audio):
    return _by_position((start / 1000 - 0.1, end / 1000 + 0.1) for start, end in _nonsilent(_segment(audio.samples)))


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

    def __init__(self):
        model = distribution("silero-vad").locate_file("silero_vad/data/silero_vad.onnx")
        self.session = open_session(str(model), threads=1)

    def split(self, audio):
        samples, state = np.pad(audio.samples, (64, 4096)), np.zeros((2, 1, 128), np.float32)
        spans, speaking = [], False
        for at in range(0, len(samples) - 576, 512):
            inputs = {"input": samples[None, at : at + 576], "state": state, "sr": np.array(RATE)}
            chance, state = self.session.run(None, inputs)
            speaking = chance.item() > (0.35 if speaking else 0.5)
            if speaking and (not spans or at / RATE - spans[-1][1] > 0.1):
                spans.append([at / RATE, 0])
            if speaking:
                spans[-1][1] = (at + 512) / RATE
        return _by_position((start - 0.1, end + 0.1) for start, end in spans if end - start > 0.25)
