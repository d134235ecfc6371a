"""Which stored files there are, and which of them a row names."""

import re
import uuid
from collections.abc import Collection, Iterator

from django.core.files.storage import default_storage

from arqam.corpus.models import Arrival, Campaign, Import, Take
from arqam.corpus.takes import files
from arqam.jobs.models import UNFINISHED
from arqam.privacy import digests
from arqam.releases.models import Release
from arqam.training.models import ModelVersion, OutsideRecording

_FOLDERS = ("takes", "bundles", "releases", "imports", "test-sets", "arrivals", digests.MOVED_KEYS_FOLDER)
_TAKE_KEY = re.compile(r"takes/../([0-9a-f]{32})\..+")
_RECORDING_KEY = re.compile(r"test-sets/../([0-9a-f]{32})\..+")


def stored_keys() -> Iterator[str]:
    """Every file in Arqam's own folders of storage, with or without a row."""
    for folder in _FOLDERS:
        yield from default_storage.keys_under(folder)  # type: ignore[attr-defined]


def named_keys(alias: str = "default") -> Iterator[str]:
    """Every file that the rows of a database name."""
    yield digests.KEY_FILE
    yield from map(files.key, Take.objects.using(alias).values_list("pk", flat=True).iterator())
    file_ids = OutsideRecording.objects.using(alias).values_list("file_id", flat=True)
    yield from map(OutsideRecording.key_of, file_ids.iterator())
    yield from _named_beside_takes(alias)


def named_among(keys: Collection[str]) -> set[str]:
    """Those of up to some thousands of keys that a row names."""
    take_matches = [match for key in keys if (match := _TAKE_KEY.fullmatch(key))]
    takes = Take.objects.filter(pk__in={uuid.UUID(match[1]) for match in take_matches})
    named = set(map(files.key, takes.values_list("pk", flat=True)))
    file_ids = [uuid.UUID(match[1]) for key in keys if (match := _RECORDING_KEY.fullmatch(key))]
    named.update(recording.key for recording in OutsideRecording.objects.filter(file_id__in=file_ids))
    has_other_keys = len(take_matches) + len(file_ids) < len(keys)
    if has_other_keys:
        named.update(_named_beside_takes("default"))
    return named.intersection(keys)


def _named_beside_takes(alias: str) -> Iterator[str]:
    yield from ModelVersion.objects.using(alias).filter(retired=False).values_list("bundle", flat=True)
    yield from (release.key for release in Release.objects.using(alias) if release.downloadable)
    for job in Import.objects.using(alias).iterator():
        yield from job.stored_keys
    yield from (job.key for job in Arrival.objects.using(alias).filter(status__in=UNFINISHED))
    moved_here = Campaign.with_deleted.using(alias).exclude(moved_key_file="")
    yield from set(moved_here.values_list("moved_key_file", flat=True))
