"""Make-believe voice notes, assembled from one speaker's clips, so that single words teach whole notes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import soxr
from scipy.ndimage import uniform_filter1d

from recognizer.audio import RATE, Audio, Floats, Ints
from recognizer.dsp.spectrum import HOP, power_spectrum
from recognizer.models.tags import FIRST_WORD, OTHER, POSITIONS, tag_count
from recognizer.training.augmentation import spectra
from recognizer.training.augmentation.non_words import faded, non_word
from recognizer.training.augmentation.surroundings import Noises, knock_or_breath, reverberate, through_opus
from recognizer.training.examples import Utterance, Voices

# Strings in a batch and frames in each: lone words, pairs and short runs, at about 77 seconds a batch.
BATCH_SHAPES = ((64, 120), (32, 240), (20, 384))
_OTHER_SHARE = 0.3
_SMOOTHING = 0.02


@dataclass(frozen=True)
class _Placed:
    tag: int
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class StringMaker:
    labels: Sequence[str]
    voices: Voices
    noises: Noises
    rng: np.random.Generator

    def batch(self, strings: int, frames: int) -> tuple[Floats, Floats]:
        """Power spectra (strings, frames, 201) and targets (strings, frames / 2, tags + positions)."""
        made = [self._string(frames) for _ in range(strings)]
        return np.stack([power for power, _ in made], dtype=np.float32), np.stack([target for _, target in made])

    def _string(self, frames: int) -> tuple[Floats, Floats]:
        rng = self.rng
        pace = spectra.uneven_pace(rng, frames) if rng.random() < 0.7 else np.arange(frames)
        speech, words = self._speech((int(pace[-1]) + 1) * HOP)
        power = power_spectrum(Audio(self._recorded(speech, words)))[pace]
        if rng.random() < 0.6:
            power = spectra.another_voice(rng, power)
        if rng.random() < 0.85:
            power = spectra.another_microphone(rng, power)
        if rng.random() < 0.5:
            power = spectra.with_gaps(rng, power)
        return power, self._targets(words, pace[::2] * HOP + HOP // 2)

    def _speech(self, length: int) -> tuple[Floats, list[_Placed]]:
        rng = self.rng
        samples = np.zeros(length, np.float32)
        words: list[_Placed] = []
        if rng.random() < 0.03:
            return samples, words
        speaker, speed = self.voices.speaker(rng), float(np.exp(rng.normal(0, 0.07)))
        longest_pause = (0.08, 0.3, 0.7, 1.3)[rng.integers(4)]
        at = int(rng.uniform(0.04, 0.45) * RATE)
        while at < length:
            tag, word = self._word(speaker)
            word = self._varied(word, speed * rng.uniform(0.97, 1.03))
            duration = word.end - word.start
            if not words:
                at = max(0, min(at, length - duration - 3 * HOP))
            if at + 0.85 * duration > length:
                break
            _add(samples, word.samples * 10 ** (rng.normal(0, 3) / 20), at - word.start)
            words.append(_Placed(tag, at, at + duration))
            at += duration + int(rng.uniform(-0.01, longest_pause) * RATE)
        return samples, words

    def _word(self, speaker: str) -> tuple[int, Utterance]:
        rng = self.rng
        if rng.random() > _OTHER_SHARE:
            label, word = self.voices.word(rng, speaker)
            return (OTHER if label is None else FIRST_WORD + self.labels.index(label)), word
        recorded = self.voices.other_sound(rng, speaker) if rng.random() < 0.7 else None
        return OTHER, recorded or non_word(rng, [self.voices.word(rng, speaker)[1] for _ in range(3)])

    def _varied(self, word: Utterance, speed: float) -> Utterance:
        """At another speed, with margins of any length, and now and then clipped at one end."""
        rng, duration = self.rng, word.end - word.start
        first = int(word.start * rng.random() ** 2)
        last = len(word.samples) - int((len(word.samples) - word.end) * rng.random() ** 2)
        if rng.random() < 0.08:
            first = word.start + int(rng.uniform(0, 0.14) * duration)
        elif rng.random() < 0.12:
            last = word.end - int(rng.uniform(0, 0.25) * duration)
        start, end = max(0, word.start - first), min(last, word.end) - first
        samples = faded(word.samples[first:last], max(48, start // 2), max(48, (last - first - end) // 2))
        if rng.random() < 0.15 and end - start > RATE // 4:
            samples, end = _with_inner_pause(rng, samples, start, end)
        return Utterance(soxr.resample(samples, RATE * speed, RATE, "LQ"), int(start / speed), int(end / speed))

    def _recorded(self, samples: Floats, words: list[_Placed]) -> Floats:
        rng, length = self.rng, len(samples)
        for _ in range(rng.poisson(0.25 * length / RATE)):
            _add(samples, knock_or_breath(rng), int(rng.integers(length)))
        if rng.random() < 0.4:
            samples = reverberate(rng, samples)
        snr_db = rng.uniform(-3, 14) if rng.random() < 0.4 else rng.uniform(14, 55)
        samples = samples + self.noises.draw(rng, length) * 10 ** (-snr_db / 20)
        if rng.random() < 0.12:
            limit = np.abs(samples).max() * rng.uniform(0.15, 0.8)
            samples = samples.clip(-limit, limit)
        if rng.random() < 0.08:
            samples = through_opus(samples, bit_rate=int(rng.integers(8_000, 20_000)))
        if rng.random() < 0.4:
            # Cropped clips reach the model padded with digital silence.
            start, end = (words[0].start, words[-1].end) if words else (length // 3, length // 2)
            samples[: max(0, start - int(rng.exponential(0.1) * RATE))] = 0
            samples[end + int(rng.exponential(0.12) * RATE) :] = 0
        return samples

    def _targets(self, words: list[_Placed], moments: Ints) -> Floats:
        tags = tag_count(len(self.labels))
        tag_at = np.zeros(len(moments), int)
        targets = np.zeros((len(moments), tags + POSITIONS), np.float32)
        for word in words:
            steps = np.flatnonzero((moments >= word.start) & (moments < word.end))
            tag_at[steps] = word.tag
            targets[steps, tags:] = np.eye(POSITIONS)[np.arange(len(steps)) * POSITIONS // max(1, len(steps))]
        targets[np.arange(len(moments)), tag_at] = 1
        spoken = tag_at >= OTHER
        targets[spoken, OTHER:tags] = targets[spoken, OTHER:tags] * (1 - _SMOOTHING) + _SMOOTHING / (tags - OTHER)
        return targets


def _with_inner_pause(rng: np.random.Generator, samples: Floats, start: int, end: int) -> tuple[Floats, int]:
    """Hold the word's quietest inner moment, as careful speakers do in "sit-ta"."""
    first, last = start + (end - start) // 4, end - (end - start) // 4
    at = first + int(uniform_filter1d(np.abs(samples[first:last]), 2 * HOP).argmin())
    pause = np.zeros(int(rng.uniform(0.04, 0.22) * RATE), np.float32)
    return np.concatenate([faded(samples[:at], 0, HOP), pause, faded(samples[at:], HOP, 0)]), end + len(pause)


def _add(samples: Floats, sound: Floats, at: int) -> None:
    sound = sound[max(0, -at) : len(samples) - at]
    samples[max(0, at) : max(0, at) + len(sound)] += sound
