"""Decoding, fingerprinting and cutting the recordings of a plan's entries, on every core if there are many."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from django.utils import translation

from arqam.corpus.intake.inputs.recordings import Recordings, fitted_spans
from arqam.corpus.intake.plans import PlanEntry
from arqam.corpus.models import Take
from arqam.corpus.takes import copies
from arqam.corpus.takes.cuts import CutNote, Cutter
from arqam.corpus.takes.fingerprint_index import Identity
from arqam.corpus.takes.refusals import explain
from arqam.corpus.takes.submission import usable_audio
from arqam.errors import Refused
from arqam.jobs import parallel
from recognizer.errors import UnusableAudio

# Fewer are done before another process could start.
_WORDS_WORTH_EVERY_CORE = 500
# A process is handed this much at once. The bytes bound the memory of what comes back.
_SHARE_ENTRIES = 16
_SHARE_BYTES = 2**18
# Another encoding of a whole recording differs in length by less. A part of it differs by more.
_SAME_LENGTH_SECONDS = 0.1


@dataclass(frozen=True)
class Decoded:
    """An entry's recording. The entry's spans have been fitted to it.

    `cut` is None if none was asked for, or if it failed. The take's own job then meets the same fault, and records it.
    """

    entry: PlanEntry
    content: bytes
    seconds: float
    truncated: bool
    identity: Identity
    cut: CutNote | None

    def is_all_of(self, take: Take) -> bool:
        """Given a take that holds this sound, whether it holds no more."""
        return abs(take.seconds - self.seconds) < _SAME_LENGTH_SECONDS


@dataclass(frozen=True)
class Unusable:
    """An entry whose recording cannot be imported, and why."""

    entry: PlanEntry
    cause: str


_Read = tuple[PlanEntry, bytes] | Unusable


@contextmanager
def decoding(
    recordings: Recordings, entries: Sequence[PlanEntry], cutter: Callable[[], Cutter | None] = lambda: None
) -> Iterator[Iterator[Decoded | Unusable]]:
    """Yields what each entry's recording is, in order. `cutter` is asked every few entries. Hold no lock meanwhile."""
    words = sum(len(entry.prompt) for entry in entries)
    shares = ((share, cutter()) for share in _shares(_read(recordings, entry) for entry in entries))
    with parallel.on_every_core(is_worthwhile=words >= _WORDS_WORTH_EVERY_CORE) as map_shares:
        yield chain.from_iterable(map_shares(partial(_decode_share, translation.get_language()), shares))


def _read(recordings: Recordings, entry: PlanEntry) -> _Read:
    try:
        return entry, recordings.read(entry)
    except Refused as error:
        return Unusable(entry, str(error))


def _shares(reads: Iterable[_Read]) -> Iterator[list[_Read]]:
    share: list[_Read] = []
    size = 0
    for read in reads:
        share.append(read)
        size += 0 if isinstance(read, Unusable) else len(read[1])
        if len(share) >= _SHARE_ENTRIES or size >= _SHARE_BYTES:
            yield share
            share = []
            size = 0
    yield share


def _decode_share(language: str, work: tuple[list[_Read], Cutter | None]) -> list[Decoded | Unusable]:
    share, cutter = work
    with translation.override(language):
        return [read if isinstance(read, Unusable) else _decode(*read, cutter) for read in share]


def _decode(entry: PlanEntry, content: bytes, cutter: Cutter | None) -> Decoded | Unusable:
    try:
        audio = usable_audio(content)
        entry = replace(entry, spans=fitted_spans(entry, audio))
    except UnusableAudio as error:
        return Unusable(entry, explain(error.code))
    except Refused as error:
        return Unusable(entry, str(error))
    cut = None
    if cutter:
        with suppress(Exception):
            cut = cutter.cut(Take(prompt=entry.prompt, given_spans=entry.spans, already_cut=entry.already_cut), audio)
    return Decoded(entry, content, audio.seconds, audio.truncated, copies.identify(audio), cut)
