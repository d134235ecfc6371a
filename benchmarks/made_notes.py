"""Voice notes assembled from any speakers' clips, with known word positions, in the form `score_split.py` reads.

The splitter is tuned on these, made from validation speakers, so that `voice-notes/` stays a test set. Their
noise is a little louder, since validation speakers are few and clear.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from recognizer.audio import RATE, Audio
from recognizer.dsp.activity import loudness
from recognizer.dsp.spectrum import HOP, power_spectrum
from recognizer.models.bundle import DIGITS
from recognizer.training.augmentation.non_words import faded
from recognizer.training.augmentation.surroundings import through_opus
from recognizer.training.examples import pick, trim

CONDITIONS = ("calm", "fast", "noisy", "messy")


def make_notes(examples, noise, *, each: int, seed: int = 0) -> Iterator[tuple[str, Audio, dict]]:
    rng = np.random.default_rng(seed)
    clips = by_speaker(examples)
    for condition in CONDITIONS:
        for number in range(each):
            voice = clips[pick(rng, list(clips))]
            said = _with_a_slip(rng, strays=None in voice) if condition == "messy" else DIGITS
            audio, words = make_note(rng, voice, said, noise, condition)
            yield f"{condition}-{number}", audio, {"condition": condition, "words": words}


def by_speaker(examples):
    """{speaker: {label: examples}}. The inner mapping is a voice."""
    clips = defaultdict(lambda: defaultdict(list))
    for example in examples:
        clips[example.speaker][example.label].append(example)
    return clips


def make_note(rng, voice, said, noise, condition="calm"):
    """The audio of these words in this voice, and where each lies."""
    pauses = (0.02, 0.15) if condition == "fast" else (0.3, 1.1)
    samples, words = _join(rng, [pick(rng, voice[label]) for label in said], pauses)
    samples += background(rng, noise, len(samples), condition)
    return Audio(through_opus(samples, bit_rate=16_000).astype(np.float32) / 20), words


def background(rng, noise, length, condition):
    samples = np.resize(np.roll(noise, rng.integers(len(noise))), length)
    return samples / samples.std() * 10 ** (-(7 if condition == "noisy" else 28) / 20)


def spoken(rng, example):
    """The example's word with little around it, at a level near 1."""
    word = trim(example)
    return faded(word.samples[max(0, word.start - 1200) : word.end + 1200], 160, 160) * 10 ** rng.normal(0, 0.2)


def _with_a_slip(rng, *, strays):
    said, at = list(DIGITS), int(rng.integers(10))
    slip = rng.integers(4 if strays else 3)
    if slip == 0:
        return said[1:] + said[:1]
    said[at : at + 1] = ([said[at]] * 2, [], [None, said[at]])[slip - 1]
    return said


def _join(rng, examples, pauses):
    parts, words = [np.zeros(RATE // 2, np.float32)], []
    for example in examples:
        samples = spoken(rng, example)
        level = loudness(power_spectrum(Audio(samples)))
        # Tight and loose in turn, since a clip must suit anyone's idea of where a word ends.
        core = np.flatnonzero(level > level.max() - rng.choice([10, 22])) * HOP + sum(map(len, parts))
        words.append({"label": example.label, "start": core[0] / RATE, "end": core[-1] / RATE})
        parts += [samples, np.zeros(int(rng.uniform(*pauses) * RATE), np.float32)]
    return np.concatenate([*parts, parts[0]]), words
