"""Which word of the prompt each sound stands for, when no model can tell.

The recording page shows one word at a time. It moves on when it hears a word end, or when the speaker asks it to. It
can be wrong, and the speaker then either goes on with the word on show or keeps their own place in the list. The times
do not say which, so nothing after such a moment is labelled from them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from recognizer.audio import Audio, Span
from recognizer.dsp.activity import loudness, runs, to_span
from recognizer.dsp.spectrum import power_spectrum
from recognizer.segmentation.sound_only import BROKEN_WORD_AT_MOST, LONGEST_HESITATION_SECONDS, Sound, pauses_between

# In seconds. The first is WORD_ENDS_AFTER in static/js/visit/voice.js.
_PAGE_WAITS = 0.34
_CLOCK_ERROR = 0.45
_EDGE_ERROR = 0.1
_PAGE_ERROR = 0.2
_TIME_TO_READ = 0.6
_WAITING_FOR_THE_PAGE = 1.2

# A little keener than the page, so as to hear all that it may have heard.
_ABOVE_NOISE_DB = 9.0
_BELOW_VOICE_DB = 30.0
_SHORTEST_NOISE_FRAMES = 8

# A speaker who waits for each word to appear has one short pause, or this share of them, at most.
_SHORT_PAUSES_OF_A_FOLLOWER = 0.03

# A long note has more chances to lose a soft word and repeat another, so none of its words may be soft.
_LONG_NOTE_WORDS = 30
_HARD_TO_MISS_DB = 16.0


def usable_times(shown_at: Sequence[float], audio: Audio, *, words: int) -> list[float]:
    """When each word was shown during `audio`, or nothing if these cannot be the times of this recording."""
    if not isinstance(shown_at, list | tuple | np.ndarray) or len(shown_at) > words:
        return []
    try:
        times = [float(time) for time in shown_at]
    except (TypeError, ValueError, OverflowError):
        return []
    if not all(math.isfinite(time) and time >= -_CLOCK_ERROR for time in times):
        return []
    if times != sorted(times):
        return []
    within = [time for time in times if time <= audio.seconds + _CLOCK_ERROR]
    return within if audio.truncated or within == times else []


def places_by_count(sounds: Sequence[Sound], *, words: int) -> list[int | None]:
    """Each sound's index in the prompt. One slip would shift every later one, so it is all of them or none."""
    if _counted(sounds, words):
        return list(range(words))
    return [None] * len(sounds)


def places_by_time(audio: Audio, sounds: Sequence[Sound], shown_at: Sequence[float], *, words: int) -> list[int | None]:
    """Each sound's index in the prompt, or None where that is in doubt. `shown_at` is from `usable_times`."""
    sounds = _with_hesitations_marked(sounds)
    turns = _turns(audio, sounds, shown_at)
    in_step = _turns_in_step(turns, all_shown=len(turns) == words)
    if in_step < len(turns) and _read_the_list(turns, sounds, words):
        return [place if place < len(turns) else None for place in range(words)]
    places = {turn.word: place for place, turn in enumerate(turns[:in_step])}
    return [places.get(sound) for sound in sounds]


@dataclass(frozen=True)
class _Turn:
    """The time for which one word was on show, and the sounds centred in it."""

    span: Span
    sounds: list[Sound]
    # Whether some noise, a word or not, ended at the right moment to have moved the page on.
    ended_by_noise: bool

    @property
    def clear(self) -> list[Sound]:
        return [sound for sound in self.sounds if not sound.maybe_noise]

    @property
    def word(self) -> Sound | None:
        return self.clear[0] if len(self.clear) == 1 else None

    @property
    def skipped(self) -> bool:
        """The speaker saw the word, said nothing clear, and asked for the next."""
        if self.clear or self.ended_by_noise:
            return False
        return self.span.seconds >= _TIME_TO_READ

    @property
    def tidy(self) -> bool:
        """It holds whole words, so the page did not run ahead."""
        start = self.span.start - _EDGE_ERROR
        end = self.span.end + _EDGE_ERROR
        whole = [sound.one_word and start <= sound.span.start <= sound.span.end <= end for sound in self.clear]
        return bool(whole) and all(whole)

    @property
    def said_again(self) -> bool:
        """The page missed the word, and the speaker waited for it before trying again."""
        pauses = pauses_between(self.clear)
        return bool(pauses) and min(pauses) >= _WAITING_FOR_THE_PAGE


def _counted(sounds: Sequence[Sound], words: int) -> bool:
    if len(sounds) != words or not all(sound.one_word for sound in sounds):
        return False
    return words <= _LONG_NOTE_WORDS or min(sound.peak_db for sound in sounds) >= _HARD_TO_MISS_DB


def _with_hesitations_marked(sounds: Sequence[Sound]) -> list[Sound]:
    """A sound that comes too soon for the speaker to have read a new word may be the rest of the word before."""
    pauses = pauses_between(sounds)
    too_soon = [index for index, pause in enumerate(pauses) if pause <= LONGEST_HESITATION_SECONDS]
    if not too_soon:
        return list(sounds)
    waits_for_each_word = len(too_soon) <= max(1, _SHORT_PAUSES_OF_A_FOLLOWER * len(pauses))
    longest_word = BROKEN_WORD_AT_MOST * np.median([sound.span.seconds for sound in sounds])
    marked = list(sounds)
    for index in too_soon:
        pair = sounds[index : index + 2]
        if any(sound.maybe_noise for sound in pair):
            continue
        if waits_for_each_word or sum(sound.span.seconds for sound in pair) < longest_word:
            marked[index : index + 2] = [replace(sound, misshapen=True) for sound in pair]
    return marked


def _turns(audio: Audio, sounds: Sequence[Sound], shown_at: Sequence[float]) -> list[_Turn]:
    noises = _noise_ends(audio)
    changes = np.array(shown_at[1:]) - _clock_offset(sounds, shown_at)
    turns = []
    for start, end in pairwise([-math.inf, *changes.tolist(), math.inf]):
        inside = [sound for sound in sounds if start <= (sound.span.start + sound.span.end) / 2 < end]
        ended_by_noise = any(abs(end - _PAGE_WAITS - noise) < _PAGE_ERROR for noise in noises)
        turns.append(_Turn(Span(start, end), inside, ended_by_noise))
    return turns


def _clock_offset(sounds: Sequence[Sound], shown_at: Sequence[float]) -> float:
    """How far the page's clock is ahead of the recording's, judged by how soon after each word it moved on."""
    ends = [sound.span.end for sound in sounds if not sound.maybe_noise]
    offsets = np.subtract.outer(shown_at[1:], ends).ravel() - _PAGE_WAITS
    plausible = offsets[np.abs(offsets) <= _CLOCK_ERROR]
    return float(np.median(plausible)) if len(plausible) else 0.0


def _noise_ends(audio: Audio) -> list[float]:
    level = loudness(power_spectrum(audio))
    noise_db, voice_db = np.percentile(level, [10, 99])
    loud = level > max(noise_db + _ABOVE_NOISE_DB, voice_db - _BELOW_VOICE_DB)
    return [to_span(frames).end for frames in runs(loud, bridge=20) if loud[frames].sum() >= _SHORTEST_NOISE_FRAMES]


def _turns_in_step(turns: list[_Turn], *, all_shown: bool) -> int:
    """How many turns pass before the speaker and the page may have parted."""
    last = turns[-1]
    orderly = [turn.skipped or turn.tidy for turn in turns]
    if not last.sounds:
        orderly[-1] = True
    word_left_over = all_shown and len(last.clear) > 1 and not last.said_again
    if word_left_over and not _shows_where_the_page_ran_ahead(turns, orderly):
        return 0
    # A speaker who got ahead of the page would have nothing left to say in its last turn.
    ended_in_step = all(orderly) and last.tidy
    for index, turn in enumerate(turns):
        if not orderly[index]:
            return index
        if len(turn.clear) > 1 and not (turn.said_again and ended_in_step):
            return index
        if len(turn.sounds) > len(turn.clear) and not ended_in_step:
            return index
    return len(turns)


def _shows_where_the_page_ran_ahead(turns: list[_Turn], orderly: list[bool]) -> bool:
    if all(orderly):
        return False
    return not any(sound.one_word for sound in turns[orderly.index(False)].sounds)


def _read_the_list(turns: list[_Turn], sounds: Sequence[Sound], words: int) -> bool:
    """Whether the speaker said each word once, at their own pace, whatever the page did."""
    followed_the_page = any(turn.skipped or turn.said_again for turn in turns[:-1])
    return _counted(sounds, words) and not followed_the_page
