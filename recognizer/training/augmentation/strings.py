"""Strings of words assembled from one speaker's clips, so that single words can train a model of whole notes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognizer.audio import RATE, Audio, Floats, Ints
from recognizer.dsp.spectrum import HOP, power_spectrum
from recognizer.models.tags import FIRST_WORD, OTHER, POSITIONS, tag_count
from recognizer.training.augmentation.clipping import clip_peaks
from recognizer.training.augmentation.codecs import through_opus
from recognizer.training.augmentation.masking import mask
from recognizer.training.augmentation.microphones import perturb_microphone
from recognizer.training.augmentation.noise import NoiseBank, knock_or_breath
from recognizer.training.augmentation.non_words import non_word
from recognizer.training.augmentation.rooms import reverberate
from recognizer.training.augmentation.signals import amplitude, mix_in, random_length
from recognizer.training.augmentation.voices import perturb_voice, warp_time
from recognizer.training.augmentation.words import perturb_word
from recognizer.training.examples import ExampleSampler, Utterance, pick

# Strings in a batch and frames in each: lone words, pairs and short runs, at about 77 seconds a batch.
BATCH_SHAPES = ((64, 120), (32, 240), (20, 384))

# What is said.
_NO_SPEECH_CHANCE = 0.03
_OTHER_WORD_CHANCE = 0.3
_RECORDED_OTHER_WORD_CHANCE = 0.7
_WORDS_PER_NON_WORD = 3
_LOG_SPEED_SPREAD = 0.07
_WORD_SPEED = (0.97, 1.03)
_WORD_GAIN_SPREAD_DB = 3
_LEAD_IN_SECONDS = (0.04, 0.45)
_FIRST_WORD_TAIL_SAMPLES = 3 * HOP
# Below zero, words overlap.
_SHORTEST_PAUSE_SECONDS = -0.01
_LONGEST_PAUSE_CHOICES_SECONDS = (0.08, 0.3, 0.7, 1.3)
_LEAST_SHARE_OF_LAST_WORD = 0.85

# What happens to its samples.
_KNOCKS_PER_SECOND = 0.25
_REVERBERATION_CHANCE = 0.4
_LOUD_NOISE_CHANCE = 0.4
_LOUD_NOISE_SNR_DB = (-3, 14)
_QUIET_NOISE_SNR_DB = (14, 55)
_CLIPPING_CHANCE = 0.12
_OPUS_CHANCE = 0.08
_OPUS_BIT_RATE = (8_000, 20_000)
_SILENT_EDGES_CHANCE = 0.4
_MEAN_MARGIN_BEFORE_SECONDS = 0.1
_MEAN_MARGIN_AFTER_SECONDS = 0.12

# What happens to its spectrum.
_TIME_WARP_CHANCE = 0.7
_VOICE_CHANCE = 0.6
_MICROPHONE_CHANCE = 0.85
_MASKING_CHANCE = 0.5

_LABEL_SMOOTHING = 0.02


@dataclass(frozen=True)
class _PlacedWord:
    """A word's tag, and the samples of the string at which it starts and ends."""

    tag: int
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class StringMaker:
    """Makes batches of augmented strings, with a target for each 20 ms step."""

    labels: Sequence[str]
    sampler: ExampleSampler
    noises: NoiseBank
    rng: np.random.Generator

    def batch(self, strings: int, frames: int) -> tuple[Floats, Floats]:
        """Power spectra (strings, frames, 201) and targets (strings, frames / 2, tags + positions)."""
        spectra, targets = zip(*(self._string(frames) for _ in range(strings)), strict=True)
        return np.stack(spectra, dtype=np.float32), np.stack(targets)

    def _string(self, frames: int) -> tuple[Floats, Floats]:
        rng = self.rng
        source_frames = warp_time(rng, frames) if rng.random() < _TIME_WARP_CHANCE else np.arange(frames)
        speech, words = self._speech((int(source_frames[-1]) + 1) * HOP)
        power = power_spectrum(Audio(self._degrade(speech, words)))[source_frames]
        if rng.random() < _VOICE_CHANCE:
            power = perturb_voice(rng, power)
        if rng.random() < _MICROPHONE_CHANCE:
            power = perturb_microphone(rng, power)
        if rng.random() < _MASKING_CHANCE:
            power = mask(rng, power)
        step_centres = source_frames[::2] * HOP + HOP // 2
        return power, self._targets(words, step_centres)

    def _speech(self, length: int) -> tuple[Floats, list[_PlacedWord]]:
        """`length` samples of one speaker's words, with silence between them."""
        rng = self.rng
        samples = np.zeros(length, np.float32)
        words: list[_PlacedWord] = []
        if rng.random() < _NO_SPEECH_CHANCE:
            return samples, words
        speaker = self.sampler.speaker(rng)
        speed = float(np.exp(rng.normal(0, _LOG_SPEED_SPREAD)))
        pause_seconds = (_SHORTEST_PAUSE_SECONDS, pick(rng, _LONGEST_PAUSE_CHOICES_SECONDS))
        start = random_length(rng, _LEAD_IN_SECONDS)
        while start < length:
            tag, word = self._tagged_word(speaker)
            word = perturb_word(rng, word, speed * rng.uniform(*_WORD_SPEED))
            duration = word.end - word.start
            if not words:
                latest_start = length - duration - _FIRST_WORD_TAIL_SAMPLES
                start = max(0, min(start, latest_start))
            if start + _LEAST_SHARE_OF_LAST_WORD * duration > length:
                break
            gain = amplitude(rng.normal(0, _WORD_GAIN_SPREAD_DB))
            mix_in(samples, word.samples * gain, start - word.start)
            words.append(_PlacedWord(tag, start, start + duration))
            start += duration + random_length(rng, pause_seconds)
        return samples, words

    def _tagged_word(self, speaker: str) -> tuple[int, Utterance]:
        if self.rng.random() <= _OTHER_WORD_CHANCE:
            return OTHER, self._other_word(speaker)
        label, word = self.sampler.word(self.rng, speaker)
        if label is None:
            return OTHER, word
        return FIRST_WORD + self.labels.index(label), word

    def _other_word(self, speaker: str) -> Utterance:
        rng = self.rng
        if rng.random() < _RECORDED_OTHER_WORD_CHANCE:
            recorded = self.sampler.other_sound(rng, speaker)
            if recorded is not None:
                return recorded
        labelled = [self.sampler.word(rng, speaker) for _ in range(_WORDS_PER_NON_WORD)]
        return non_word(rng, [word for _, word in labelled])

    def _degrade(self, samples: Floats, words: list[_PlacedWord]) -> Floats:
        """What befalls speech between the mouth and the file."""
        rng = self.rng
        length = len(samples)
        for _ in range(rng.poisson(_KNOCKS_PER_SECOND * length / RATE)):
            mix_in(samples, knock_or_breath(rng), int(rng.integers(length)))
        if rng.random() < _REVERBERATION_CHANCE:
            samples = reverberate(rng, samples)
        snr_range_db = _LOUD_NOISE_SNR_DB if rng.random() < _LOUD_NOISE_CHANCE else _QUIET_NOISE_SNR_DB
        noise_gain = amplitude(-rng.uniform(*snr_range_db))
        samples = samples + self.noises.draw(rng, length) * noise_gain
        if rng.random() < _CLIPPING_CHANCE:
            samples = clip_peaks(rng, samples)
        if rng.random() < _OPUS_CHANCE:
            samples = through_opus(samples, bit_rate=int(rng.integers(*_OPUS_BIT_RATE)))
        if rng.random() < _SILENT_EDGES_CHANCE:
            _silence_edges(rng, samples, words)
        return samples

    def _targets(self, words: list[_PlacedWord], step_centres: Ints) -> Floats:
        """Shape (steps, tags + positions). `step_centres` are in samples."""
        tags = tag_count(len(self.labels))
        tag_of_step = np.zeros(len(step_centres), int)
        targets = np.zeros((len(step_centres), tags + POSITIONS), np.float32)
        for word in words:
            steps = np.flatnonzero((step_centres >= word.start) & (step_centres < word.end))
            tag_of_step[steps] = word.tag
            positions = np.arange(len(steps)) * POSITIONS // max(1, len(steps))
            targets[steps, tags:] = np.eye(POSITIONS)[positions]
        targets[np.arange(len(step_centres)), tag_of_step] = 1
        spoken = tag_of_step >= OTHER
        targets[spoken, OTHER:tags] *= 1 - _LABEL_SMOOTHING
        targets[spoken, OTHER:tags] += _LABEL_SMOOTHING / (tags - OTHER)
        return targets


def _silence_edges(rng: np.random.Generator, samples: Floats, words: list[_PlacedWord]) -> None:
    """Zero the samples around the words, since cropped clips reach the model padded with digital silence."""
    if words:
        start = words[0].start
        end = words[-1].end
    else:
        start = len(samples) // 3
        end = len(samples) // 2
    start -= int(rng.exponential(_MEAN_MARGIN_BEFORE_SECONDS) * RATE)
    end += int(rng.exponential(_MEAN_MARGIN_AFTER_SECONDS) * RATE)
    samples[: max(0, start)] = 0
    samples[end:] = 0
