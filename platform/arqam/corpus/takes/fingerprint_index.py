"""The index of every take's fingerprint, across all campaigns."""

import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models.expressions import RawSQL

from arqam.corpus.models import FingerprintKey, SharedSound, StoredFingerprint, Take
from arqam.jobs.batches import batched
from recognizer.dsp.fingerprints import Fingerprint, Overlap, Query

# This bounds a look-up however large the corpus. A landmark has several keys, and its rarest is never so common.
MOST_ROWS_A_KEY = 16
KEYS_PER_QUERY = 900


@dataclass(frozen=True)
class Matches:
    """The stored takes that a recording shares sound with, and its probes that can hold no more rows."""

    overlaps: dict[uuid.UUID, Overlap]
    full_keys: set[int]


def look_up(query: Query) -> Matches:
    """Find the stored takes that share sound with a recording."""
    rows_by_key: Counter[int] = Counter()
    candidates: set[int] = set()
    for probes in batched(query.probes, KEYS_PER_QUERY):
        for key, short_sketch, candidate in _rows_under(probes):
            rows_by_key[key] += 1
            if candidate not in candidates and query.may_hold(key, bytes(short_sketch)):
                candidates.add(candidate)
    overlaps = {}
    for ids in batched(sorted(candidates), KEYS_PER_QUERY):
        for take_id, landmarks in StoredFingerprint.objects.filter(pk__in=ids).values_list("take_id", "landmarks"):
            if overlap := query.overlap(Fingerprint.from_bytes(landmarks)):
                overlaps[take_id] = overlap
    return Matches(overlaps, {key for key, rows in rows_by_key.items() if rows >= MOST_ROWS_A_KEY})


def _rows_under(keys: Sequence[int]) -> Iterable[tuple[int, bytes | memoryview, int]]:
    # Django takes longer to prepare a plain list of so many values than the database takes to answer.
    listed = RawSQL(", ".join(["%s"] * len(keys)), keys)
    return FingerprintKey.objects.filter(key__in=listed).values_list("key", "short_sketch", "fingerprint_id")


def add(take: Take, fingerprint: Fingerprint, starter_digest: str, matches: Matches) -> None:
    """Store a take's fingerprint and what it shares, unless that is done. Call with its campaign locked."""
    stored, is_new = StoredFingerprint.objects.get_or_create(
        take=take, defaults={"landmarks": fingerprint.to_bytes(), "starter_digest": starter_digest}
    )
    if not is_new:
        return
    FingerprintKey.objects.bulk_create(
        FingerprintKey(fingerprint=stored, key=key, short_sketch=short_sketch)
        for keys, short_sketch in fingerprint.short_landmarks()
        for key in keys
        if key not in matches.full_keys
    )
    shared = []
    for other, overlap in matches.overlaps.items():
        for seconds, other_seconds in overlap.moments:
            shared.append(SharedSound(take=take, seconds=seconds, other_id=other, other_seconds=other_seconds))
            shared.append(SharedSound(take_id=other, seconds=other_seconds, other=take, other_seconds=seconds))
    SharedSound.objects.bulk_create(shared)
