"""Keeping each of a release's folders under the Hugging Face Hub's limit on files."""

from collections import Counter
from collections.abc import Iterable, Iterator

from arqam.releases.contents import ClipInfo
from arqam.storage.spilling import SpilledList

# The Hub takes fewer than 10,000 entries in a folder.
MOST_FILES = 9999


def assign(clips: SpilledList[ClipInfo]) -> Iterator[ClipInfo]:
    """The clips, each with its numbered subfolder wherever one folder would hold too many files."""
    in_split = Counter(clip.speaker.split for clip in clips)
    placed: Counter[str] = Counter()
    for position, clip in enumerate(clips):
        split = clip.speaker.split
        audio_shard = _shard(placed[split], in_split[split])
        yield clip._replace(audio_shard=audio_shard, mfcc_shard=_shard(position, len(clips)))
        placed[split] += 1


def _shard(position: int, total: int) -> str:
    return f"{position // MOST_FILES:03d}/" if total > MOST_FILES else ""


def audio_patterns(clips: Iterable[ClipInfo]) -> dict[str, str]:
    """For each split, the glob that finds its WAVs."""
    is_sharded = {clip.speaker.split: bool(clip.audio_shard) for clip in clips}
    return {split: f"{split}/audio/{'*/' if sharded else ''}*.wav" for split, sharded in is_sharded.items()}
