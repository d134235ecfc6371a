"""A release's audio: each clip cut from its original, as a 16 kHz WAV with no tags."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from arqam.corpus.models import Take
from arqam.corpus.takes import files, wavs
from arqam.jobs import parallel
from arqam.jobs.batches import batched
from arqam.releases import cutting, shards
from arqam.releases.contents import ClipInfo, Selection
from arqam.releases.cutting import TakeToCut
from arqam.releases.folder import ReleaseFolder
from arqam.releases.models import Release
from arqam.storage import many
from arqam.storage.spilling import SpilledDict, SpilledList
from recognizer.audio import RATE, Span

MFCC_COEFFICIENTS = 40

# With fewer, other processes would take longer to start than they would save.
_CLIPS_WORTH_EVERY_CORE = 1500
# A process is handed about so many clips at a time, or fewer if their takes are large.
_CLIPS_IN_A_BATCH = 50
_BYTES_IN_A_BATCH = 2**22
_TAKES_PER_QUERY = 500

# A take's id, and the spans of some of its clips.
_Spans = tuple[uuid.UUID, list[Span]]


class WrittenClip(NamedTuple):
    """A clip whose audio is in the release's folder."""

    info: ClipInfo
    samples: int

    @property
    def seconds(self) -> float:
        return self.samples / RATE

    @property
    def frames(self) -> int:
        return cutting.frames_in(self.samples)

    @property
    def mfcc_key(self) -> str:
        """Its features' file, from the folder `mfcc`."""
        return f"{self.info.mfcc_shard}{self.info.id}.npy"

    @property
    def mfcc_path(self) -> str:
        return f"mfcc/{self.mfcc_key}"


class WrittenClips:
    """A release's clips in their order, all together or by split."""

    def __init__(self) -> None:
        self.by_split: dict[str, SpilledList[WrittenClip]] = {}

    def append(self, clip: WrittenClip) -> None:
        split = clip.info.speaker.split
        if split not in self.by_split:
            self.by_split[split] = SpilledList()
        self.by_split[split].append(clip)

    def __len__(self) -> int:
        return sum(map(len, self.by_split.values()))

    def __iter__(self) -> Iterator[WrittenClip]:
        return chain.from_iterable(self.by_split.values())


def write_audio(
    release: Release, selection: Selection, folder: ReleaseFolder, on_clip: Callable[[int, int], None]
) -> WrittenClips:
    """Write each clip's WAV, and its MFCCs if they are wanted.

    Of two splits with the very same samples, the first keeps them, and `selection.left_out` counts the other. The
    fingerprints can miss such a copy, since a faint sound may have no landmark.
    """
    written = WrittenClips()
    split_of = SpilledDict[str]()
    total = len(selection.clips)
    with parallel.on_every_core(is_worthwhile=total >= _CLIPS_WORTH_EVERY_CORE) as map_batches:
        cuts = chain.from_iterable(map_batches(cutting.cut_takes, _batches(_takes(release, selection.clips))))
        for done, (info, cut) in enumerate(zip(shards.assign(selection.clips), cuts, strict=True), start=1):
            on_clip(done, total)
            if split_of.setdefault(cut.sound_digest, info.speaker.split) != info.speaker.split:
                selection.left_out["duplicate"] += 1
                continue
            clip = WrittenClip(info, cut.samples)
            folder.write(info.path, cut.wav)
            if release.mfcc:
                folder.write(clip.mfcc_path, cut.npy)
            written.append(clip)
    return written


def _takes(release: Release, clips: Iterable[ClipInfo]) -> Iterator[TakeToCut]:
    """One for each run of clips that share a take."""
    runs = (
        (uuid.UUID(bytes=take), [Span(clip.start, clip.end) for clip in of_take])
        for take, of_take in groupby(clips, attrgetter("take"))
    )

    def fetch(wanted: tuple[_Spans, wavs.Words | None]) -> TakeToCut:
        (take_id, spans), words = wanted
        return TakeToCut(files.read(take_id), spans, words, release.mfcc)

    return many.call_each(fetch, _with_words(runs) if release.denoised else ((run, None) for run in runs))


def _with_words(runs: Iterable[_Spans]) -> Iterator[tuple[_Spans, wavs.Words | None]]:
    for batch in batched(runs, _TAKES_PER_QUERY):
        words = dict(Take.objects.filter(pk__in=dict(batch)).values_list("pk", "words"))
        yield from ((run, words.get(run[0], [])) for run in batch)


def _batches(takes: Iterable[TakeToCut]) -> Iterator[list[TakeToCut]]:
    batch = []
    clips = 0
    size = 0
    for take in takes:
        batch.append(take)
        clips += len(take.spans)
        size += len(take.original)
        if clips >= _CLIPS_IN_A_BATCH or size >= _BYTES_IN_A_BATCH:
            yield batch
            batch = []
            clips = 0
            size = 0
    yield batch
