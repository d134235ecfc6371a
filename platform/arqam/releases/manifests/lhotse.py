"""One split as Lhotse's manifests."""

import json
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from arqam.releases.audio import MFCC_COEFFICIENTS, WrittenClip
from arqam.releases.contents import UNKNOWN
from arqam.releases.folder import ReleaseFolder
from arqam.releases.manifests.table import row_of
from arqam.releases.models import Release
from arqam.storage.spilling import SpilledList
from recognizer.audio import RATE
from recognizer.dsp.spectrum import FRAMES_PER_SECOND

_GZIP_WBITS = 16 + zlib.MAX_WBITS


def write_lhotse(release: Release, folder: ReleaseFolder, split: str, clips: SpilledList[WrittenClip]) -> None:
    """Write the split's recordings, supervisions and cuts. Each clip is one of each."""
    manifests = {
        "recordings": (_recording(clip) for clip in clips),
        "supervisions": (_supervision(release, clip) for clip in clips),
        "cuts": (_cut(release, clip) for clip in clips),
    }
    for name, entries in manifests.items():
        folder.write(f"{split}/{name}.jsonl.gz", _gzipped(f"{json.dumps(entry)}\n" for entry in entries))


def _recording(clip: WrittenClip) -> dict[str, Any]:
    return {
        "id": clip.info.id,
        "sources": [{"type": "file", "channels": [0], "source": clip.info.path}],
        "sampling_rate": RATE,
        "num_samples": clip.samples,
        "duration": clip.seconds,
        "channel_ids": [0],
    }


def _whole_span(clip: WrittenClip) -> dict[str, Any]:
    return {"id": clip.info.id, "start": 0.0, "duration": clip.seconds, "channel": 0}


def _supervision(release: Release, clip: WrittenClip) -> dict[str, Any]:
    row = row_of(clip)
    return {
        **_whole_span(clip),
        "recording_id": clip.info.id,
        "text": clip.info.label,
        "language": release.campaign.language,
        **{name: row[name] for name in ("speaker", "gender") if row[name] != UNKNOWN},
        "custom": {name: row[name] for name in ("dialect", "age_band", "approved_by", "licence")}
        | dict(clip.info.speaker.answers),
    }


def _features(clip: WrittenClip) -> dict[str, Any]:
    return {
        "type": "librosa-mfcc",
        "num_frames": clip.frames,
        "num_features": MFCC_COEFFICIENTS,
        "frame_shift": 1 / FRAMES_PER_SECOND,
        "sampling_rate": RATE,
        "start": 0.0,
        "duration": clip.seconds,
        "storage_type": "numpy_files",
        "storage_path": "mfcc",
        "storage_key": clip.mfcc_key,
        "recording_id": clip.info.id,
        "channels": 0,
    }


def _cut(release: Release, clip: WrittenClip) -> dict[str, Any]:
    cut = {**_whole_span(clip), "supervisions": [_supervision(release, clip)], "recording": _recording(clip)}
    if release.mfcc:
        cut["features"] = _features(clip)
    cut["type"] = "MonoCut"
    return cut


def _gzipped(lines: Iterable[str]) -> Iterator[bytes]:
    """zlib's gzip header holds no time or name, so the same lines give the same bytes."""
    packer = zlib.compressobj(wbits=_GZIP_WBITS)
    yield from (packer.compress(line.encode()) for line in lines)
    yield packer.flush()
