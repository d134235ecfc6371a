"""The WAVs of the takes that wait for review, and the samples of those that wait to be cut.

They lie in a folder of bounded size on this machine.
Nothing depends on them: one that is absent, half written or out of date is made again from the original. So they need
no row and no fsync, and no backup holds them.
"""

import logging
import os
import time
import uuid
import zlib
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from django.conf import settings
from django.db.models import Q

from arqam.corpus.models import Take
from arqam.corpus.takes import wavs
from arqam.jobs.batches import batched
from arqam.jobs.models import UNFINISHED
from recognizer.audio import Audio

Kind = Literal["levelled", "denoised"]
_Content = Literal[Kind, "decoded"]

# One for each first digit of an id, with an equal share of the room, so that a worker counts only one's files.
_FOLDERS = 16
# The rest stays free for uploads' samples, however many takes wait for review.
_SHARE_FOR_WAVS = 0.5
# So that a campaign which nobody reviews does not keep the room for ever.
_LIFETIME = timedelta(days=7)
_CHECKSUM_BYTES = 4
_HEADER_BYTES = 44
_BYTES_PER_SAMPLE = 2
_IDS_AT_ONCE = 900
_WAITS = Q(needs_review=True) | Q(status__in=UNFINISHED)

log = logging.getLogger(__name__)


def enable() -> None:
    """Have the workers that share this data folder fill the cache. The site calls this, as its only reader."""
    settings.CACHE_DIR.mkdir(mode=0o700, exist_ok=True)


def fill(take: Take, original: Audio) -> None:
    """Level and denoise a take, if it waits for review and there is room. Call once its clips have been committed.

    A full cache keeps what it has, since the desk takes the oldest first.
    """
    wav_bytes = _HEADER_BYTES + _BYTES_PER_SAMPLE * len(original.samples)
    if not take.needs_review or not _has_room(take, 2 * (_CHECKSUM_BYTES + wav_bytes), share=_SHARE_FOR_WAVS):
        return
    _write(take, "levelled", wavs.levelled(original))
    _write(take, "denoised", wavs.denoised(original, take.words))
    # A withdrawal that commits after this finds the files there to drop.
    if not Take.objects.filter(pk=take.pk, needs_review=True).exists():
        drop([take.pk])


def keep_decoded(take: Take, original: Audio) -> None:
    """Spare the worker decoding an upload again, if there is room. Call before the take is committed."""
    content = bytes([original.truncated]) + original.samples.astype(np.float32, copy=False).tobytes()
    if _has_room(take, _CHECKSUM_BYTES + len(content)):
        _write(take, "decoded", content)


def pop_decoded(take: Take) -> Audio | None:
    """What `keep_decoded` was given, if it is here. It is deleted."""
    content = read(take, "decoded")
    drop([take.pk])
    if content is None:
        return None
    return Audio(np.frombuffer(content[1:], np.float32).copy(), truncated=bool(content[0]))


def read(take: Take, kind: _Content) -> bytes | None:
    """The file, if it is here and is of this very take."""
    try:
        content = _path(take.pk, kind).read_bytes()
    except OSError:
        return None
    wav = content[_CHECKSUM_BYTES:]
    return wav if wav and content[:_CHECKSUM_BYTES] == _checksum(take, wav) else None


def drop(take_ids: Iterable[uuid.UUID]) -> None:
    """Delete the WAVs of takes that have been reviewed or deleted."""
    for take_id in take_ids:
        for kind in get_args(_Content):
            with suppress(FileNotFoundError, NotADirectoryError):
                _path(take_id, kind).unlink()


def sweep() -> None:
    """Delete the WAVs of takes that no longer wait, whichever machine decided that, and all beyond the limits."""
    cached: set[uuid.UUID] = set()
    for folder in settings.CACHE_DIR.glob("?"):
        cached.update(_trim(folder))
    for take_ids in batched(cached, _IDS_AT_ONCE):
        waiting = Take.objects.filter(_WAITS, pk__in=take_ids).values_list("pk", flat=True)
        drop(set(take_ids).difference(waiting))


def _trim(folder: Path) -> set[uuid.UUID]:
    """Delete the files that are too old, and the newest of too many. Returns the takes of the rest."""
    kept = set()
    room = _room_in_a_folder()
    oldest = time.time() - _LIFETIME.total_seconds()
    for file, stat in sorted(_files_in(folder), key=lambda found: found[1].st_mtime):
        if stat.st_mtime < oldest or stat.st_size > room:
            Path(file).unlink(missing_ok=True)
            continue
        room -= stat.st_size
        with suppress(ValueError):
            kept.add(uuid.UUID(Path(file).stem))
    return kept


def _has_room(take: Take, size: int, *, share: float = 1) -> bool:
    if not settings.CACHE_DIR.is_dir():
        return False
    used = sum(stat.st_size for _file, stat in _files_in(_path(take.pk, "levelled").parent))
    return used + size <= share * _room_in_a_folder()


def _room_in_a_folder() -> int:
    return settings.CACHE_BYTES // _FOLDERS


def _path(take_id: uuid.UUID, kind: _Content) -> Path:
    return settings.CACHE_DIR / take_id.hex[0] / f"{take_id.hex}.{kind}"


def _files_in(folder: Path) -> list[tuple[str, os.stat_result]]:
    found = []
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                found.append((entry.path, entry.stat()))
    return found


def _write(take: Take, kind: _Content, content: bytes) -> None:
    target = _path(take.pk, kind)
    try:
        target.parent.mkdir(mode=0o700, exist_ok=True)
        with open(target, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.writelines([_checksum(take, content), content])
    except OSError as error:
        log.warning("%s is not cached: %s", take, error)


def _checksum(take: Take, wav: bytes) -> bytes:
    """Of the WAV and of what it was made from, since a take may be cut again and a deleted one's id used again."""
    made_from = take.digest.encode() + np.array(take.words, np.float64).tobytes()
    return zlib.crc32(wav, zlib.crc32(made_from)).to_bytes(_CHECKSUM_BYTES, "little")
