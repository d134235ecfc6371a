"""Storing a bundle as a campaign's next version."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from django.core.files.base import ContentFile
from django.db.models import Max

from arqam.corpus.models import Campaign
from arqam.jobs import loose_files
from arqam.training.models import ModelVersion, TrainingRun
from recognizer.models.bundle import Bundle


def digest(bundle: Bundle, packed: bytes = b"") -> str:
    """A bundle's SHA-256 without its card and language, which is the same after it is downloaded and loaded again.

    `packed` is its file, if the caller has that already: compressing one is slow.
    """
    if not packed or bundle.card or bundle.language:
        packed = replace(bundle, card="", language="").to_bytes()
    return hashlib.sha256(packed).hexdigest()


class NumberTaken(Exception):
    """Another version was stored meanwhile, so this one's file has the wrong name."""


@dataclass(frozen=True)
class StoredBundle:
    """A bundle that is in storage, and has no version yet."""

    bundle: Bundle
    number: int
    size_bytes: int
    digest: str
    hold: loose_files.Hold


@contextmanager
def store_bundle(campaign: Campaign, bundle: Bundle) -> Iterator[StoredBundle]:
    """Write a bundle's file, before any lock is taken. It is deleted again unless the block commits an `add`."""
    number = _next_number(campaign)
    packed = bundle.to_bytes()
    key = f"bundles/{uuid.uuid4().hex}/{bundle.name}-v{number}.arqam"
    with loose_files.writing(key, ContentFile(packed)) as hold:
        yield StoredBundle(bundle, number, len(packed), digest(bundle, packed), hold)


def add(run: TrainingRun, stored: StoredBundle, **fields: Any) -> ModelVersion:
    """Give a stored bundle its version. Call it with the campaign locked. Raises `NumberTaken`."""
    if stored.number != _next_number(run.campaign):
        raise NumberTaken
    stored.hold.keep()
    return run.campaign.versions.create(
        run=run,
        name=stored.bundle.name,
        number=stored.number,
        bundle=stored.hold.key,
        digest=stored.digest,
        size_bytes=stored.size_bytes,
        **fields,
    )


def _next_number(campaign: Campaign) -> int:
    return (campaign.versions.aggregate(last=Max("number"))["last"] or 0) + 1
