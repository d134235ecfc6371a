"""One live recording, from its chunks to its words and utterances."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import cast

from recognizer.audio import Span
from recognizer.audio.headerless import Headerless
from recognizer.errors import BadSetting
from recognizer.live.chunks import Chunk, ChunkReader
from recognizer.live.recent import RecentSound, shifted
from recognizer.live.spotting import LONGEST_WINDOW_SECONDS, Spotter
from recognizer.models.front_ends import require_tagger
from recognizer.models.model import Model, Sound, Word
from recognizer.models.tagger import Tagger
from recognizer.strings.constraints import Constraints
from recognizer.strings.reading import Reading, read_string

_SHORTEST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 60.0
# Other talk holds an utterance open for only so long after its last word, or a radio in the room would for ever.
_LONGEST_ASIDE_SECONDS = 5.0
# The background that is read with an utterance, on each side.
_MARGIN_SECONDS = 1.0
# A sound that began this recently may not have been noticed yet.
_UNNOTICED_SECONDS = 0.3
_SHORTEST_SOUND_SECONDS = 0.01


@dataclass(frozen=True)
class Utterance(Reading):
    """The speaker has finished, and this is all that they said, read again as a whole."""

    start: float
    end: float


Event = Word | Utterance


@dataclass
class _Turn:
    """An utterance that has begun. `earliest` is where its margin starts."""

    earliest: float
    start: float
    end: float
    last_word_end: float = math.inf


class Stream:
    """Takes one recording in chunks, from one thread at a time. Times are in seconds of sound since its start.

    What it reports depends on the sound alone, and not on how that is cut into chunks or when they come.
    """

    def __init__(
        self,
        model: Model,
        form: Headerless,
        constraints: Constraints,
        *,
        pause: float,
        max_seconds: float,
        retired: Collection[str] = (),
    ) -> None:
        require_tagger(model.bundle.name, "follow live audio")
        assert isinstance(model, Tagger)
        if not (isinstance(pause, int | float) and _SHORTEST_PAUSE_SECONDS <= pause <= _LONGEST_PAUSE_SECONDS):
            raise BadSetting(f"pause: Give from {_SHORTEST_PAUSE_SECONDS:g} to {_LONGEST_PAUSE_SECONDS:g} seconds.")
        self._tagger = model
        self._reader = ChunkReader(form)
        self._constraints = constraints
        self._pause = pause
        self._max_seconds = max_seconds
        self._retired = retired
        self._recent = RecentSound(form.rate)
        self._spotter = Spotter(model, self._recent)
        self._turn: _Turn | None = None
        self._read_until = 0.0
        self._finished = False

    @property
    def seconds(self) -> float:
        """How much sound it has taken."""
        return self._recent.now

    def feed(self, chunk: Chunk) -> list[Event]:
        """The words and utterances that this chunk completes. A chunk that raises `UnusableAudio` changes nothing."""
        if self._finished:
            raise ValueError("The stream has finished. Open another for more sound.")
        samples = self._reader.read(chunk)
        events: list[Event] = []
        while len(samples) >= (wanted := self._samples_to_next_look()):
            self._recent.add(samples[:wanted])
            samples = samples[wanted:]
            events += self._look()
        self._recent.add(samples)
        return events

    def finish(self) -> list[Event]:
        """What is left when the sound ends, as when a caller hangs up."""
        has_more = not self._finished and self.seconds >= _SHORTEST_SOUND_SECONDS
        self._finished = True
        if not has_more:
            return []
        words = self._note(self._spotter.look(last=True))
        return [*words, self._read_turn(self._turn, self.seconds)] if self._turn else words

    def follow(self, chunks: Iterable[Chunk] | bytes) -> Iterator[Event]:
        """Feeds each chunk, and then finishes. Bytes, or an array of one dimension, are one chunk."""
        is_one_chunk = isinstance(chunks, bytes | bytearray | memoryview) or getattr(chunks, "ndim", None) == 1
        for chunk in cast(Iterable[Chunk], [chunks] if is_one_chunk else chunks):
            yield from self.feed(chunk)
        yield from self.finish()

    def _samples_to_next_look(self) -> int:
        time = min(self._spotter.next_look, self._end_of_turn())
        return max(1, math.ceil(time * self._recent.rate) - self._recent.samples_seen)

    def _end_of_turn(self) -> float:
        """When the utterance will be over, unless more is said."""
        if not self._turn:
            return math.inf
        quiet_since = math.inf if self._spotter.unsettled else self._turn.end
        return min(
            quiet_since + self._pause,
            self._turn.last_word_end + max(_LONGEST_ASIDE_SECONDS, 2 * self._pause),
            self._turn.start + self._max_seconds,
        )

    def _look(self) -> list[Event]:
        events = self._note(self._spotter.look())
        if self._turn and self.seconds >= self._end_of_turn():
            next_sound = min([self.seconds - _UNNOTICED_SECONDS, *(span.start for span in self._spotter.unsettled)])
            events.append(self._read_turn(self._turn, max(self._turn.end, next_sound)))
        needed = self.seconds - LONGEST_WINDOW_SECONDS - _MARGIN_SECONDS
        self._recent.forget_before(min(needed, self._turn.earliest) if self._turn else needed)
        return events

    def _note(self, sounds: list[Sound]) -> list[Event]:
        """Counts the sounds into the utterance, and returns those that are words."""
        labels = self._tagger.bundle.labels
        words: list[Event] = []
        for sound in sounds:
            span = sound.span
            if not self._turn:
                earliest = max(self._read_until, span.start - _MARGIN_SECONDS, self._recent.kept_since)
                self._turn = _Turn(earliest, span.start, span.end)
            self._turn.end = span.end
            place = sound.likeliest
            if place is not None and labels[place] not in self._retired:
                self._turn.last_word_end = span.end
                words.append(Word(labels[place], span.start, span.end, float(sound.probabilities[1 + place])))
        return words

    def _read_turn(self, turn: _Turn, latest: float) -> Utterance:
        """Ends the utterance, whose margin may reach as far as `latest`."""
        self._turn = None
        self._read_until = min(latest, turn.end + _MARGIN_SECONDS)
        self._spotter.start_afresh(self._read_until)
        audio = self._recent.cut(Span(turn.earliest, self._read_until))
        reading = read_string(self._tagger, audio, self._constraints, retired=self._retired)
        return replace(
            Utterance(**vars(reading), start=turn.start, end=turn.end),
            words=[shifted(word, turn.earliest) for word in reading.words],
            unrecognised=[shifted(span, turn.earliest) for span in reading.unrecognised],
        )
