"""Sounds that are no vocabulary word, made from a speaker's own words, so that rejection needs no extra corpus."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from recognizer.audio import RATE, Floats
from recognizer.training.augmentation.signals import faded, random_length
from recognizer.training.examples import Utterance, pick

_PIECES = (3, 6)
_PIECE_SECONDS = (0.09, 0.19)
# As a share of the latest start at which the piece fits in its word.
_PIECE_START = (0.15, 1)
# One piece in three is played backwards.
_PIECE_DIRECTIONS = (1, 1, -1)

_LOUDNESS_WINDOW_SAMPLES = RATE // 12
_HALF_VOWEL_SAMPLES = RATE // 25
_VOWEL_REPEATS = (4, 12)

_CROSSFADE_SAMPLES = RATE // 80
_FADE_IN_SAMPLES = RATE // 40
_FADE_OUT_SAMPLES = RATE // 12


def non_word(rng: np.random.Generator, words: list[Utterance]) -> Utterance:
    """One of `words` backwards, pieces of several, or, half as often as either, a hesitation."""
    make = pick(rng, (_backwards, _backwards, _scrambled, _scrambled, _hesitation))
    return make(rng, words)


def _backwards(rng: np.random.Generator, words: list[Utterance]) -> Utterance:
    word = pick(rng, words)
    length = len(word.samples)
    return Utterance(word.samples[::-1], length - word.end, length - word.start)


def _scrambled(rng: np.random.Generator, words: list[Utterance]) -> Utterance:
    """Syllable-sized pieces of several words. None starts at an onset, which could pass for a clipped real word."""
    pieces = []
    for _ in range(rng.integers(*_PIECES)):
        word = pick(rng, words)
        length = random_length(rng, _PIECE_SECONDS)
        start = word.start + int(rng.uniform(*_PIECE_START) * max(0, word.end - word.start - length))
        direction = pick(rng, _PIECE_DIRECTIONS)
        pieces.append(word.samples[start : start + length][::direction])
    return _joined(pieces)


def _hesitation(rng: np.random.Generator, words: list[Utterance]) -> Utterance:
    """A held vowel, as in "umm": a word's loudest moment, played forwards and backwards in turn."""
    word = pick(rng, words)
    loudest = int(uniform_filter1d(np.abs(word.samples, dtype=np.float32), _LOUDNESS_WINDOW_SAMPLES).argmax())
    vowel = word.samples[max(0, loudest - _HALF_VOWEL_SAMPLES) : loudest + _HALF_VOWEL_SAMPLES]
    return _joined([vowel[::-1] if turn % 2 else vowel for turn in range(rng.integers(*_VOWEL_REPEATS))])


def _joined(pieces: list[Floats]) -> Utterance:
    overlap = min(_CROSSFADE_SAMPLES, *(len(piece) // 2 for piece in pieces))
    samples = np.zeros(sum(len(piece) - overlap for piece in pieces) + overlap, np.float32)
    start = 0
    for piece in pieces:
        samples[start : start + len(piece)] += faded(piece, overlap, overlap)
        start += len(piece) - overlap
    return Utterance(faded(samples, _FADE_IN_SAMPLES, _FADE_OUT_SAMPLES), 0, len(samples))
