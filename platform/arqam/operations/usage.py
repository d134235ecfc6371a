"""How much of storage each campaign takes."""

import uuid
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from arqam.corpus.models import Campaign, Import, Take
from arqam.jobs.batches import batched
from arqam.operations.models import RecordingsSize
from arqam.releases.models import Release
from arqam.training.models import ModelVersion, OutsideRecording
from arqam.web.ids import parse_uuid

# With more takes than this, or with a bucket, a page shows the last hourly measurement in place of making one.
_MOST_TAKES_FOR_A_PAGE = 2000
_FILES_AT_ONCE = 900


@dataclass(frozen=True)
class Usage:
    """One campaign's stored bytes. `recordings` is None until they have been measured."""

    campaign: Campaign
    recordings: int | None
    models: int
    releases: int

    @property
    def total(self) -> int:
        return (self.recordings or 0) + self.models + self.releases


def by_campaign() -> tuple[list[Usage], datetime | None]:
    """Each campaign's usage, the largest first, and when the recordings were measured if it was not just now."""
    measured_at = None
    if settings.S3_BUCKET or Take.objects.all()[_MOST_TAKES_FOR_A_PAGE:].exists():
        stored = list(RecordingsSize.objects.all())
        recordings = {row.campaign_id: row.size_bytes for row in stored}
        measured_at = min((row.measured_at for row in stored), default=None)
    else:
        recordings = _recordings()
    models = Counter(
        dict(ModelVersion.objects.filter(retired=False).values_list("campaign").annotate(Sum("size_bytes")))
    )
    releases: Counter[int] = Counter()
    for release in Release.objects.only("campaign", "size_bytes", "sha256", "revoked_at"):
        releases[release.campaign_id] += release.size_bytes if release.downloadable else 0
    usages = [Usage(one, recordings.get(one.pk), models[one.pk], releases[one.pk]) for one in Campaign.objects.all()]
    return sorted(usages, key=lambda usage: -usage.total), measured_at


def measure() -> None:
    """Measure and store the size of every campaign's recordings."""
    sizes = _recordings()
    with transaction.atomic():
        for campaign in Campaign.objects.filter(pk__in=sizes):
            measured = {"size_bytes": sizes[campaign.pk], "measured_at": timezone.now()}
            RecordingsSize.objects.update_or_create(campaign=campaign, defaults=measured)


def _recordings() -> dict[int, int]:
    """By campaign's id: the bytes of its takes' files, its outside test sets, and its waiting uploads."""
    sizes = Counter(dict.fromkeys(Campaign.objects.values_list("pk", flat=True), 0))
    for batch in batched(default_storage.sizes_under("takes"), _FILES_AT_ONCE):  # type: ignore[attr-defined]
        by_take = [(_take_id_in(key), size) for key, size in batch]
        takes = Take.objects.filter(pk__in={take_id for take_id, _size in by_take if take_id})
        owners = dict(takes.values_list("pk", "campaign"))
        for take_id, size in by_take:
            if take_id in owners:
                sizes[owners[take_id]] += size
    uploads = dict(default_storage.sizes_under("imports"))  # type: ignore[attr-defined]
    for campaign_id, key in Import.objects.exclude(staged_file="").values_list("campaign", "staged_file"):
        sizes[campaign_id] += uploads.get(key, 0)
    outside = dict(default_storage.sizes_under("test-sets"))  # type: ignore[attr-defined]
    for campaign_id, file_id in OutsideRecording.objects.values_list("speaker__test_set__campaign", "file_id"):
        sizes[campaign_id] += outside.get(OutsideRecording.key_of(file_id), 0)
    return dict(sizes)


def _take_id_in(key: str) -> uuid.UUID | None:
    return parse_uuid(key.rpartition("/")[2].partition(".")[0])
