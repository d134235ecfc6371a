"""Changes to one word before it joins a string: its margins, its ends, a pause inside it, and its speed."""

import numpy as np
import soxr
from scipy.ndimage import uniform_filter1d

from recognizer.audio import RATE
from recognizer.dsp.spectrum import HOP
from recognizer.training.augmentation.signals import faded, random_length
from recognizer.training.examples import Utterance

_LOST_START_CHANCE = 0.08
_LOST_START_SHARE = (0, 0.14)
_LOST_END_CHANCE = 0.12
_LOST_END_SHARE = (0, 0.25)
_SHORTEST_FADE_SAMPLES = 48

_INNER_PAUSE_CHANCE = 0.15
_INNER_PAUSE_SECONDS = (0.04, 0.22)
_SHORTEST_PAUSED_WORD_SAMPLES = RATE // 4


def perturb_word(rng: np.random.Generator, word: Utterance, speed: float) -> Utterance:
    """The word at `speed` times its own, randomly cropped, and now and then with a pause inside."""
    word = _cropped(rng, word)
    if rng.random() < _INNER_PAUSE_CHANCE and word.end - word.start > _SHORTEST_PAUSED_WORD_SAMPLES:
        word = _with_inner_pause(rng, word)
    samples = soxr.resample(word.samples, RATE * speed, RATE, "LQ")
    return Utterance(samples, int(word.start / speed), int(word.end / speed))


def _cropped(rng: np.random.Generator, word: Utterance) -> Utterance:
    """With margins of any length, and now and then with one end of the word itself lost."""
    duration = word.end - word.start
    # Squaring favours long margins.
    first = int(word.start * rng.random() ** 2)
    last = len(word.samples) - int((len(word.samples) - word.end) * rng.random() ** 2)
    if rng.random() < _LOST_START_CHANCE:
        first = word.start + int(rng.uniform(*_LOST_START_SHARE) * duration)
    elif rng.random() < _LOST_END_CHANCE:
        last = word.end - int(rng.uniform(*_LOST_END_SHARE) * duration)
    start = max(0, word.start - first)
    end = min(last, word.end) - first
    rise = max(_SHORTEST_FADE_SAMPLES, start // 2)
    fall = max(_SHORTEST_FADE_SAMPLES, (last - first - end) // 2)
    return Utterance(faded(word.samples[first:last], rise, fall), start, end)


def _with_inner_pause(rng: np.random.Generator, word: Utterance) -> Utterance:
    """Hold the quietest moment of the word's middle half, as careful speakers do in "sit-ta"."""
    quarter = (word.end - word.start) // 4
    middle = word.samples[word.start + quarter : word.end - quarter]
    quietest = word.start + quarter + int(uniform_filter1d(np.abs(middle), 2 * HOP).argmin())
    pause = np.zeros(random_length(rng, _INNER_PAUSE_SECONDS), np.float32)
    before = faded(word.samples[:quietest], 0, HOP)
    after = faded(word.samples[quietest:], HOP, 0)
    return Utterance(np.concatenate([before, pause, after]), word.start, word.end + len(pause))
