"""Sounds that are no vocabulary word, made from a speaker's own words, so that rejection needs no extra corpus."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from recognizer.audio import RATE, Floats
from recognizer.training.examples import Utterance, pick


def non_word(rng: np.random.Generator, words: list[Utterance]) -> Utterance:
    return pick(rng, (_backwards, _backwards, _scrambled, _scrambled, _hesitation))(rng, words)


def _backwards(rng: np.random.Generator, words: list[Utterance]) -> Utterance:
    word = pick(rng, words)
    length = len(word.samples)
    return Utterance(word.samples[::-1], length - word.end, length - word.start)


def _scrambled(rng: np.random.Generator, words: list[Utterance]) -> Utterance:
    """Syllable-sized pieces of several words. None starts at an onset, which could pass for a clipped real word."""
    pieces = []
    for _ in range(rng.integers(3, 6)):
        word = pick(rng, words)
        length = int(rng.uniform(0.09, 0.19) * RATE)
        start = word.start + int(rng.uniform(0.15, 1) * max(0, word.end - word.start - length))
        pieces.append(word.samples[start : start + length][:: pick(rng, (1, 1, -1))])
    return _joined(pieces)


def _hesitation(rng: np.random.Generator, words: list[Utterance]) -> Utterance:
    """A held vowel, as in "umm"."""
    word = pick(rng, words)
    loudest = int(uniform_filter1d(np.abs(word.samples, dtype=np.float32), RATE // 12).argmax())
    vowel = word.samples[max(0, loudest - RATE // 25) : loudest + RATE // 25]
    return _joined([vowel[:: (-1) ** turn] for turn in range(rng.integers(4, 12))])


def _joined(pieces: list[Floats]) -> Utterance:
    overlap = min(RATE // 80, *(len(piece) // 2 for piece in pieces))
    samples = np.zeros(sum(len(piece) - overlap for piece in pieces) + overlap, np.float32)
    at = 0
    for piece in pieces:
        samples[at : at + len(piece)] += faded(piece, overlap, overlap)
        at += len(piece) - overlap
    return Utterance(faded(samples, RATE // 40, RATE // 12), 0, len(samples))


def faded(samples: Floats, rise: int, fall: int) -> Floats:
    """A float32 copy with linear ramps of the given number of samples."""
    result = samples.astype(np.float32)
    rise, fall = min(rise, len(result)), min(fall, len(result))
    result[:rise] *= np.linspace(0, 1, rise, dtype=np.float32)
    result[len(result) - fall :] *= np.linspace(1, 0, fall, dtype=np.float32)
    return result
