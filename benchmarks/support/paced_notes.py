"""Notes recorded against a simulation of the page that shows one word at a time, with its mistakes."""

import math
from collections import deque

import numpy as np
from scipy import signal

from benchmarks.support.made_notes import background, spoken
from recognizer.audio import RATE, Audio, decibels
from recognizer.training.examples import pick

# What the speaker does. After a cough or a hesitation inside a word, the page is one word ahead.
HABITS = (
    "follows the page",
    "skips a word",
    "stops early",
    "hesitates, then follows the page",
    "hesitates, then keeps their place",
    "coughs, then follows the page",
    "coughs, then keeps their place",
    "reads the list at their own pace",
)

# In seconds.
_TICK = 0.02
_LEAD_IN = 0.5
_TAIL = 0.5
_GIVE_UP_AFTER = 8.0
_SILENCE_AFTER_LAST_WORD = 1.3
_HIGH_PASS = signal.butter(2, 120, "highpass", fs=RATE, output="sos")
_ANALYSER_SAMPLES = 2048 * RATE // 48_000
_CLOCK_ERROR = 0.3

_NOISE_WINDOW = 2.5
_WORD_ENDS_AFTER = 0.34
_SHORTEST_WORD = 0.11
_ABOVE_NOISE_DB = 11
_BELOW_LOUDEST_DB = 24
_DECAY_IN_SPEECH_DB_PER_SECOND = 5
_DECAY_IN_SILENCE_DB_PER_SECOND = 2


class VoiceFollower:
    """Hears when a word has ended, as static/js/visit/voice.js does, but in seconds."""

    def __init__(self):
        self.recent = deque(maxlen=round(_NOISE_WINDOW / _TICK))
        self.loudest = -math.inf
        self.last_sound = 0.0
        self.spoken = 0.0

    def word_ended(self, level, now):
        self.recent.append(level)
        noise = sorted(self.recent)[len(self.recent) // 10]
        if level > max(noise + _ABOVE_NOISE_DB, self.loudest - _BELOW_LOUDEST_DB):
            self.spoken += _TICK
            self.loudest = max(self.loudest - _TICK * _DECAY_IN_SPEECH_DB_PER_SECOND, level)
            self.last_sound = now
            return False
        if now - self.last_sound < _WORD_ENDS_AFTER:
            return False
        was_word = self.spoken >= _SHORTEST_WORD
        self.spoken = 0.0
        self.loudest -= _TICK * _DECAY_IN_SILENCE_DB_PER_SECOND
        return was_word


class Visit:
    """The page, as in static/js/visit/pacing.js, and its microphone. Time passes only in `wait`."""

    def __init__(self, prompt, room):
        self.prompt = prompt
        self.samples = room.astype(np.float32)
        self.room = signal.sosfilt(_HIGH_PASS, room)
        self.follower = VoiceFollower()
        self.now = _LEAD_IN
        self.shown_at = [_LEAD_IN]
        self.all_shown = False
        self.ended_at = math.inf
        self.words = []

    @property
    def current(self):
        return len(self.shown_at) - 1

    @property
    def over(self):
        return self.now >= self.ended_at

    def advance(self):
        if len(self.shown_at) < len(self.prompt):
            self.shown_at.append(self.now)
        else:
            self.all_shown = True

    def stop(self):
        self.ended_at = min(self.ended_at, self.now)

    def wait(self, seconds, *, for_the_page=False):
        showing = self.current
        for _ in range(round(seconds / _TICK)):
            self.now += _TICK
            end = round(self.now * RATE)
            level = decibels(np.mean(self.room[end - _ANALYSER_SAMPLES : end] ** 2))
            if not self.over and self.follower.word_ended(level, self.now):
                self.advance()
            patience = _SILENCE_AFTER_LAST_WORD if self.all_shown else _GIVE_UP_AFTER
            if self.now - self.follower.last_sound > patience:
                self.stop()
            moved_on = self.all_shown or self.current > showing
            if for_the_page and moved_on:
                return

    def say(self, samples, label):
        start = round(self.now * RATE)
        self.samples[start : start + len(samples)] += samples
        self.room[start : start + len(samples)] += signal.sosfilt(_HIGH_PASS, samples)
        if label is not None:
            self.words.append({"label": label, "start": self.now, "end": self.now + len(samples) / RATE})
        self.wait(len(samples) / RATE)


def record(rng, voice, prompt, noise, habit, condition="calm"):
    """The audio, where each word lies in it, and the page's times by a clock that is up to 0.3 s off."""
    visit = Visit(prompt, background(rng, noise, (8 * len(prompt) + 10) * RATE, condition))
    slip_at = int(rng.integers(1, len(prompt) - 1))
    ignores_the_page = "keeps their place" in habit or "own pace" in habit
    place = 0
    while place < len(prompt) and not visit.over:
        visit.wait(rng.uniform(0.3, 1.0))
        if not ignores_the_page:
            if visit.all_shown:
                break
            place = visit.current
        slip = ""
        if place >= slip_at:
            slip = habit
            slip_at = math.inf
        _take_a_turn(rng, visit, spoken(rng, pick(rng, voice[prompt[place]])), prompt[place], slip)
        if "own pace" not in habit:
            _wait_for_the_page(rng, visit, voice, place)
        place += 1
    visit.wait(1.0)
    visit.stop()
    end = visit.ended_at + _TAIL
    error = rng.uniform(-_CLOCK_ERROR, _CLOCK_ERROR)
    words = [word for word in visit.words if word["start"] < end]
    return Audio(visit.samples[: round(end * RATE)] / 20), words, [time + error for time in visit.shown_at]


def _take_a_turn(rng, visit, samples, label, slip):
    if slip.startswith("skips"):
        visit.wait(0.5)
        visit.advance()
    elif slip.startswith("stops"):
        visit.stop()
    elif slip.startswith("hesitates"):
        first, second = np.array_split(samples, 2)
        visit.say(np.concatenate([first, np.zeros(int(rng.uniform(0.38, 0.5) * RATE)), second]), label)
    elif slip.startswith("coughs"):
        cough = signal.lfilter([0.5], [1, -0.8], rng.standard_normal(RATE // 4)) * np.linspace(1.5, 0, RATE // 4)
        visit.say(cough, None)
        visit.wait(rng.uniform(0.35, 0.6))
        visit.say(samples, label)
    else:
        visit.say(samples, label)


def _wait_for_the_page(rng, visit, voice, place):
    """When it sticks, the speaker says the word again or taps Next word."""

    def stuck():
        if visit.current == place:
            visit.wait(rng.uniform(1.2, 2.0), for_the_page=True)
        return visit.current == place and not (visit.all_shown or visit.over)

    if stuck() and rng.random() < 0.5:
        word = visit.prompt[place]
        visit.say(spoken(rng, pick(rng, voice[word])), word)
    if stuck():
        visit.follower.last_sound = visit.now
        visit.advance()
