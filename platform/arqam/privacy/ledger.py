"""The list of withdrawals, kept outside the database and so outside any backup. It says nothing of who they were."""

import json
import logging
import os
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.conf import settings
from filelock import FileLock

from arqam.corpus.models import Tombstone
from arqam.errors import Refused

LedgerEntry = dict[str, Any]


def entry(campaign: str, speaker_id: uuid.UUID, marks: list[str]) -> LedgerEntry:
    return {"campaign": campaign, "speaker": str(speaker_id), "marks": marks}


def in_database() -> list[LedgerEntry]:
    return [entry(*row) for row in Tombstone.objects.values_list("campaign__slug", "speaker_id", "marks")]


def read(file: Path) -> list[LedgerEntry]:
    try:
        lines = map(json.loads, filter(str.strip, file.read_text("utf-8-sig").splitlines()))
        return [entry(str(one["campaign"]), uuid.UUID(one["speaker"]), list(map(str, one["marks"]))) for one in lines]
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise Refused(f"{file} cannot be read as a list of withdrawals: {error}") from error


def on_file() -> list[LedgerEntry]:
    return read(settings.WITHDRAWALS_FILE) if settings.WITHDRAWALS_FILE.exists() else []


def revision() -> int:
    """A number that changes whenever the file does."""
    return settings.WITHDRAWALS_FILE.stat().st_mtime_ns if settings.WITHDRAWALS_FILE.exists() else 0


def merged(entries: Iterable[LedgerEntry]) -> list[LedgerEntry]:
    """One for each speaker, with all the marks that any had."""
    found: dict[str, LedgerEntry] = {}
    for one in entries:
        found[one["speaker"]] = one | {"marks": sorted({*one["marks"], *found.get(one["speaker"], one)["marks"]})}
    return list(found.values())


def everyone() -> list[LedgerEntry]:
    """All the withdrawals that the file or the database knows of."""
    return merged([*on_file(), *in_database()])


def add(entries: Iterable[LedgerEntry]) -> None:
    file: Path = settings.WITHDRAWALS_FILE
    check_folder()
    with FileLock(file.with_suffix(".lock")):
        listed = on_file()
        if (longer := merged([*listed, *entries])) == listed:
            return
        with (partial := file.with_suffix(".partial")).open("w") as written:
            written.writelines(f"{json.dumps(one)}\n" for one in longer)
            written.flush()
            os.fsync(written.fileno())
        partial.replace(file)


def add_or_log(entries: Iterable[LedgerEntry]) -> None:
    """A withdrawal must go through even if this list cannot be written. The hourly pruning adds what it lacks."""
    try:
        add(entries)
    except (OSError, Refused):
        logging.getLogger(__name__).exception("The list of withdrawals could not be updated")


def check_folder() -> None:
    if not os.access(folder := settings.WITHDRAWALS_FILE.parent, os.W_OK):
        raise Refused(f"ARQAM_WITHDRAWALS_FILE needs the folder {folder}, which is missing or cannot be written to.")
