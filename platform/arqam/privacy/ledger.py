"""The list of withdrawals, kept outside the database and so outside any backup. It says nothing of who they were.

An entry is for a speaker, or for a participant id that was erased once its owner had withdrawn and been paid.
Unless the operator has chosen its place, it is kept twice: in the data folder, with which it moves, and outside it,
where it survives that folder being replaced by an older copy.
"""

import json
import logging
import os
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from filelock import FileLock

from arqam.corpus.models import Participant, Tombstone
from arqam.errors import Refused

LedgerEntry = dict[str, Any]

# Where an entry holds its keyed digests, in this file and in backups.
DIGESTS_KEY = "marks"
# Where an erased participant id's entry holds that id's keyed digest.
ERASED_ID_KEY = "erased_id"

log = logging.getLogger(__name__)


def entry(campaign: str, speaker_id: uuid.UUID, keyed_digests: list[str]) -> LedgerEntry:
    """One withdrawal as it is stored. `campaign` is a slug."""
    return {"campaign": campaign, "speaker": str(speaker_id), DIGESTS_KEY: keyed_digests}


def erased_ids() -> list[LedgerEntry]:
    """An entry for each participant who has withdrawn and been paid."""
    paid = Participant.objects.filter(speaker=None).exclude(paid_at=None)
    return [{ERASED_ID_KEY: id_digest} for id_digest in paid.values_list("id_digest", flat=True)]


def in_database() -> list[LedgerEntry]:
    """An entry for each tombstone and each erased id."""
    tombstones = Tombstone.objects.values_list("campaign__slug", "speaker_id", "keyed_digests")
    return [entry(*row) for row in tombstones] + erased_ids()


def _parse(line: str) -> LedgerEntry:
    stored = json.loads(line)
    if ERASED_ID_KEY in stored:
        return {ERASED_ID_KEY: str(stored[ERASED_ID_KEY])}
    return entry(str(stored["campaign"]), uuid.UUID(stored["speaker"]), list(map(str, stored[DIGESTS_KEY])))


def read(file: Path) -> list[LedgerEntry]:
    """The entries of a file with one JSON object to a line. Raises `Refused`."""
    try:
        return [_parse(line) for line in file.read_text("utf-8-sig").splitlines() if line.strip()]
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise Refused(f"{file} cannot be read as a list of withdrawals: {error}") from error


def on_file() -> list[LedgerEntry]:
    """The entries of this instance's own list."""
    return merged(listed for file in files() for listed in read(file))


def files() -> list[Path]:
    """The files that hold it. There is none until someone withdraws."""
    own = [settings.WITHDRAWALS_FILE] if settings.WITHDRAWALS_FILE.exists() else []
    # Unlike `Path.exists`, this takes a folder that may not be entered for an empty one.
    return own + [file for file in settings.WITHDRAWALS_COPIES if os.access(file, os.F_OK)]


def revision() -> list[int]:
    """Changes whenever the list does."""
    return [file.stat().st_mtime_ns for file in files()]


def merged(entries: Iterable[LedgerEntry]) -> list[LedgerEntry]:
    """One entry for each erased id, and one for each speaker, with all the keyed digests that any of theirs had."""
    unique: dict[str, LedgerEntry] = {}
    for later in entries:
        if ERASED_ID_KEY in later:
            unique[later[ERASED_ID_KEY]] = later
            continue
        earlier = unique.get(later["speaker"], later)
        keyed_digests = sorted({*earlier[DIGESTS_KEY], *later[DIGESTS_KEY]})
        unique[later["speaker"]] = later | {DIGESTS_KEY: keyed_digests}
    return list(unique.values())


def everyone() -> list[LedgerEntry]:
    """All the withdrawals that the file or the database knows of."""
    return merged([*on_file(), *in_database()])


def add(entries: Iterable[LedgerEntry]) -> None:
    """Merge entries into this instance's list, which is replaced whole or not at all."""
    file: Path = settings.WITHDRAWALS_FILE
    check_folder()
    with FileLock(file.with_suffix(".lock")):
        if whole := merged([*on_file(), *entries]):
            _write(file, whole)
            _write_copy(whole)


def _write(file: Path, entries: list[LedgerEntry]) -> None:
    if file.exists() and read(file) == entries:
        return
    partial = file.with_suffix(".partial")
    with partial.open("w") as written:
        written.writelines(f"{json.dumps(withdrawal)}\n" for withdrawal in entries)
        written.flush()
        os.fsync(written.fileno())
    partial.replace(file)


def _write_copy(entries: list[LedgerEntry]) -> None:
    """In the first place that takes it."""
    for file in settings.WITHDRAWALS_COPIES:
        with suppress(OSError):
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _write(file, entries)
            return
    if settings.WITHDRAWALS_COPIES:
        log.warning(
            "The list of withdrawals is only in the data folder. Make %s writable, or set ARQAM_WITHDRAWALS_FILE.",
            settings.WITHDRAWALS_COPIES[0].parent,
        )


def add_or_log(entries: Iterable[LedgerEntry]) -> None:
    """Like `add`, but a failure is only logged.

    A withdrawal must go through even if this list cannot be written. The hourly pruning adds what it lacks.
    """
    try:
        add(entries)
    except (OSError, Refused):
        log.exception("The list of withdrawals could not be updated")


def even_out() -> None:
    """Mend the file that is missing or behind, as one is after an upgrade, a move, or a folder put back."""
    sizes = [file.stat().st_size for file in files()]
    if settings.WITHDRAWALS_COPIES and sizes and sizes.count(max(sizes)) == 1:
        add_or_log([])


def check_folder() -> None:
    """Raise `Refused` unless the list's folder can be written to."""
    folder = settings.WITHDRAWALS_FILE.parent
    if not os.access(folder, os.W_OK):
        raise Refused(f"ARQAM_WITHDRAWALS_FILE needs the folder {folder}, which is missing or cannot be written to.")
