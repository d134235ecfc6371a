"""Each take's released clips, back at their times in one file, with labels for Audacity or Praat beside it.

Between the clips is silence, and not the take's own sound: nobody approved that.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from arqam.releases import shards
from arqam.releases.audio import WrittenClip
from arqam.releases.cutting import SAMPLE_BYTES, wav_of
from arqam.releases.folder import ReleaseFolder
from arqam.releases.models import Format, Release
from arqam.storage.spilling import SpilledDict
from recognizer.audio import RATE

FOLDER = "notes"

# Each has two files.
_NOTES_PER_FOLDER = shards.MOST_FILES // 2


class _Interval(NamedTuple):
    """In samples."""

    start: int
    end: int
    text: str


def write_notes(release: Release, folder: ReleaseFolder, clips: Iterable[WrittenClip]) -> None:
    """Write them if the release's format has them, in a folder for each speaker, under the id of their first clip."""
    if release.format not in _LABELS:
        return
    suffix, lines_of = _LABELS[release.format]
    by_take = SpilledDict[list[WrittenClip]]()
    for take, run in groupby(clips, lambda clip: clip.info.take):
        by_take[take] = [*(by_take.get(take) or []), *run]
    written: Counter[str] = Counter()
    for of_take in by_take.values():
        of_take.sort(key=lambda clip: clip.info.start)
        first = of_take[0].info
        speaker = first.speaker
        full_folders = written[speaker.pseudonym] // _NOTES_PER_FOLDER
        own_folder = f"{speaker.pseudonym}-{full_folders}" if full_folders else speaker.pseudonym
        written[speaker.pseudonym] += 1
        name = f"{FOLDER}/{speaker.split}/{own_folder}/{first.id}"
        words = list(map(_interval, of_take))
        folder.write(f"{name}.wav", _assembled(folder, of_take, words))
        folder.write(name + suffix, "".join(f"{line}\n" for line in lines_of(words)).encode())


def _interval(clip: WrittenClip) -> _Interval:
    start = max(0, round(clip.info.start * RATE))
    return _Interval(start, start + clip.samples, " ".join(clip.info.label.split()))


def _assembled(folder: ReleaseFolder, clips: list[WrittenClip], words: list[_Interval]) -> bytes:
    samples = bytearray(max(word.end for word in words) * SAMPLE_BYTES)
    for clip, word in zip(clips, words, strict=True):
        size = clip.samples * SAMPLE_BYTES
        wav = folder.read(clip.info.path)
        # Nothing follows the samples.
        samples[word.start * SAMPLE_BYTES : word.end * SAMPLE_BYTES] = wav[len(wav) - size :]
    return wav_of(samples)


def _seconds(samples: int) -> str:
    return f"{samples / RATE:.6f}"


def _audacity(words: list[_Interval]) -> Iterator[str]:
    return (f"{_seconds(word.start)}\t{_seconds(word.end)}\t{word.text}" for word in words)


def _end_to_end(words: list[_Interval]) -> Iterator[_Interval]:
    """A tier has no gap and no overlap. Neighbours that share a margin meet in the middle of it."""
    meetings = [(min(earlier.end, later.end) + later.start) // 2 for earlier, later in pairwise(words)]
    position = 0
    for word, following, meeting in zip(words, [*words[1:], None], [*meetings, 0], strict=True):
        if word.start > position:
            yield _Interval(position, word.start, "")
        start = max(word.start, position)
        end = meeting if following and following.start < word.end else word.end
        position = max(end, start + 1)
        yield _Interval(start, position, word.text)


def _textgrid(words: list[_Interval]) -> Iterator[str]:
    """Praat's long text format, with one tier."""
    intervals = list(_end_to_end(words))
    extent = ("xmin = 0", f"xmax = {_seconds(intervals[-1].end)}")
    yield from ('File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent)
    yield from ("tiers? <exists>", "size = 1", "item []:", "    item [1]:")
    for line in ('class = "IntervalTier"', 'name = "words"', *extent, f"intervals: size = {len(intervals)}"):
        yield f"        {line}"
    for number, interval in enumerate(intervals, start=1):
        escaped = interval.text.replace('"', '""')
        yield f"        intervals [{number}]:"
        yield f"            xmin = {_seconds(interval.start)}"
        yield f"            xmax = {_seconds(interval.end)}"
        yield f'            text = "{escaped}"'


_LABELS: dict[str, tuple[str, Callable[[list[_Interval]], Iterator[str]]]] = {
    Format.AUDACITY: (".txt", _audacity),
    Format.PRAAT: (".TextGrid", _textgrid),
}
