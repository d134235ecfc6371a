"""One split as a Kaldi data folder."""

import struct
from collections.abc import Callable, Iterator
from itertools import groupby

from arqam.releases.audio import MFCC_COEFFICIENTS, WrittenClip
from arqam.releases.contents import UNKNOWN
from arqam.releases.folder import ReleaseFolder
from arqam.releases.models import Release
from arqam.storage.spilling import SpilledList

# In an archive, a binary matrix of floats starts with this, and then its rows and columns, each after its own size.
_FLOAT_MATRIX = b"\0BFM "
_INT_BYTES = 4
_FLOAT_BYTES = 4


def _speaker_of(clip: WrittenClip) -> str:
    """By Kaldi's convention, a clip with no known speaker is its own."""
    return clip.info.speaker.pseudonym if clip.info.speaker.known else clip.info.id


_FILES_BY_CLIP: dict[str, Callable[[WrittenClip], object]] = {
    "wav.scp": lambda clip: clip.info.path,
    "text": lambda clip: " ".join(clip.info.label.split()),
    "utt2spk": _speaker_of,
    "utt2dur": lambda clip: clip.seconds,
    "reco2dur": lambda clip: clip.seconds,
    "utt2dialect": lambda clip: "_".join(clip.info.speaker.dialect.split()),
}


def write_kaldi(release: Release, folder: ReleaseFolder, split: str, clips: SpilledList[WrittenClip]) -> None:
    """Write the split's lists, and its feature archive if MFCCs are wanted. `clips` are in the order of their ids."""
    for name, value_of in _FILES_BY_CLIP.items():
        folder.write_lines(f"{split}/{name}", (f"{clip.info.id} {value_of(clip)}" for clip in clips))
    utterance_lines = SpilledList[str]()
    gender_lines = SpilledList[str]()
    for speaker, spoken in groupby(clips, _speaker_of):
        clip_ids, genders = zip(*((clip.info.id, clip.info.speaker.gender) for clip in spoken), strict=True)
        utterance_lines.append(" ".join([speaker, *clip_ids]))
        gender_lines.append(f"{speaker} {genders[0][0]}")
    folder.write_lines(f"{split}/spk2utt", utterance_lines)
    # Kaldi accepts only m and f, and only for every speaker.
    if all(clip.info.speaker.gender != UNKNOWN for clip in clips):
        folder.write_lines(f"{split}/spk2gender", gender_lines)
    if release.mfcc:
        _write_features(folder, split, clips)


def _write_features(folder: ReleaseFolder, split: str, clips: SpilledList[WrittenClip]) -> None:
    archive = f"{split}/feats.ark"
    index_lines = SpilledList[str]()

    def entries() -> Iterator[bytes]:
        position = 0
        for clip in clips:
            key = f"{clip.info.id} ".encode()
            npy = folder.read(clip.mfcc_path)
            # Its numbers come last, as Kaldi wants them.
            matrix = npy[len(npy) - clip.frames * MFCC_COEFFICIENTS * _FLOAT_BYTES :]
            shape = struct.pack("<bibi", _INT_BYTES, clip.frames, _INT_BYTES, MFCC_COEFFICIENTS)
            entry = key + _FLOAT_MATRIX + shape + matrix
            index_lines.append(f"{clip.info.id} {archive}:{position + len(key)}")
            position += len(entry)
            yield entry

    folder.write(archive, entries())
    folder.write_lines(f"{split}/feats.scp", index_lines)
