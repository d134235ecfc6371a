"""How each format lists one split's clips. Paths start at the release's folder, so that it can be moved."""

import csv
import io
import json
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from typing import Any

import numpy as np

from arqam.corpus.spreadsheets import inert
from arqam.releases.contents import UNKNOWN
from arqam.releases.folder import ReleaseFolder
from arqam.releases.models import Format, Release
from arqam.releases.sounds import MFCC_COEFFICIENTS, Written
from recognizer.audio import RATE
from recognizer.dsp.spectrum import FRAMES_PER_SECOND

COLUMNS = {
    "file_name": "The audio, from the table's folder.",
    "id": "A withdrawal is announced by these. They change only if two speakers are found to be one.",
    "label": "The word that was said.",
    "speaker": "A pseudonym, or unknown.",
    "dialect": "As the speaker or the source gave it. For Arabic, an ISO 639-3 code, with a country where needed.",
    "gender": "As given, or unknown.",
    "age_band": "As given, or unknown.",
    "split": "train, validation or test.",
    "seconds": "The clip's length.",
    "approved_by": "reviewer: a person here. import: the label came with the recording. machine: a model alone.",
    "licence": "The terms for this clip.",
}


def _facts(clip: Written) -> dict[str, Any]:
    item, voice = clip.item, clip.item.voice
    values = (
        item.path.partition("/")[2], item.id, item.label, voice.pseudonym if voice.known else UNKNOWN, voice.dialect,
        voice.gender, voice.age_band, voice.split, clip.seconds, item.approved_by, item.licence,
    )  # fmt: skip
    return dict(zip(COLUMNS, values, strict=True))


def write_table(folder: ReleaseFolder, split: str, clips: list[Written]) -> str:
    """Every format has this table. Returns its checksum."""

    def line(cells: Iterable[object]) -> bytes:
        csv.writer(text := io.StringIO()).writerow(map(inert, cells))
        return text.getvalue().encode()

    return folder.write(f"{split}/metadata.csv", map(line, chain([COLUMNS], (_facts(one).values() for one in clips))))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _kaldi_speaker(clip: Written) -> str:
    """By Kaldi's convention, a clip with no known speaker is its own."""
    return clip.item.voice.pseudonym if clip.item.voice.known else clip.item.id


def _kaldi(release: Release, folder: ReleaseFolder, split: str, clips: list[Written]) -> None:
    by_clip: dict[str, Callable[[Written], object]] = {
        "wav.scp": lambda clip: clip.item.path,
        "text": lambda clip: _one_line(clip.item.label),
        "utt2spk": _kaldi_speaker,
        "utt2dur": lambda clip: clip.seconds,
        "reco2dur": lambda clip: clip.seconds,
        "utt2dialect": lambda clip: "_".join(clip.item.voice.dialect.split()),
    }
    for name, value in by_clip.items():
        folder.write_lines(f"{split}/{name}", (f"{clip.item.id} {value(clip)}" for clip in clips))
    spoken = (" ".join([speaker, *(clip.item.id for clip in own)]) for speaker, own in groupby(clips, _kaldi_speaker))
    folder.write_lines(f"{split}/spk2utt", spoken)
    # Kaldi accepts only m and f, and only for every speaker.
    if all(clip.item.voice.gender != UNKNOWN for clip in clips):
        genders = (f"{speaker} {next(own).item.voice.gender[0]}" for speaker, own in groupby(clips, _kaldi_speaker))
        folder.write_lines(f"{split}/spk2gender", genders)
    if release.mfcc:
        _kaldi_features(folder, split, clips)


def _kaldi_features(folder: ReleaseFolder, split: str, clips: list[Written]) -> None:
    offsets = []

    def matrices() -> Iterator[bytes]:
        written = 0
        for clip in clips:
            key, matrix = f"{clip.item.id} ".encode(), np.load(folder.root / clip.mfcc_path)
            entry = key + b"\0BFM " + struct.pack("<bibi", 4, len(matrix), 4, MFCC_COEFFICIENTS) + matrix.tobytes()
            offsets.append(written + len(key))
            written += len(entry)
            yield entry

    folder.write(f"{split}/feats.ark", matrices())
    places = zip(clips, offsets, strict=True)
    folder.write_lines(f"{split}/feats.scp", (f"{clip.item.id} {split}/feats.ark:{at}" for clip, at in places))


def _lhotse(release: Release, folder: ReleaseFolder, split: str, clips: list[Written]) -> None:
    def recording(clip: Written) -> dict[str, Any]:
        source = {"type": "file", "channels": [0], "source": clip.item.path}
        length = {"sampling_rate": RATE, "num_samples": clip.samples, "duration": clip.seconds}
        return {"id": clip.item.id, "sources": [source], **length, "channel_ids": [0]}

    def whole(clip: Written) -> dict[str, Any]:
        return {"id": clip.item.id, "start": 0.0, "duration": clip.seconds, "channel": 0}

    def supervision(clip: Written) -> dict[str, Any]:
        facts = _facts(clip)
        given = {name: facts[name] for name in ("speaker", "gender") if facts[name] != UNKNOWN}
        custom = {name: facts[name] for name in ("dialect", "age_band", "approved_by", "licence")}
        said = {"text": clip.item.label, "language": release.campaign.language}
        return {**whole(clip), "recording_id": clip.item.id, **said, **given, "custom": custom}

    def cut(clip: Written) -> dict[str, Any]:
        features = {
            "type": "librosa-mfcc", "num_frames": clip.frames, "num_features": MFCC_COEFFICIENTS,
            "frame_shift": 1 / FRAMES_PER_SECOND, "sampling_rate": RATE, "start": 0.0, "duration": clip.seconds,
            "storage_type": "numpy_files", "storage_path": "mfcc", "storage_key": f"{clip.item.id}.npy",
            "recording_id": clip.item.id, "channels": 0,
        }  # fmt: skip
        parts = {"supervisions": [supervision(clip)], "recording": recording(clip)}
        return {**whole(clip), **parts, **({"features": features} if release.mfcc else {}), "type": "MonoCut"}

    for name, describe in (("recordings", recording), ("supervisions", supervision), ("cuts", cut)):
        folder.write(f"{split}/{name}.jsonl.gz", _gzipped(f"{json.dumps(describe(clip))}\n" for clip in clips))


def _gzipped(lines: Iterable[str]) -> Iterator[bytes]:
    """zlib's gzip header holds no time or name, so the same lines give the same bytes."""
    packer = zlib.compressobj(wbits=31)
    yield from (packer.compress(line.encode()) for line in lines)
    yield packer.flush()


def write_manifests(release: Release, folder: ReleaseFolder, split: str, clips: list[Written]) -> None:
    if release.format != Format.AUDIOFOLDER:
        (_kaldi if release.format == Format.KALDI else _lhotse)(release, folder, split, clips)
