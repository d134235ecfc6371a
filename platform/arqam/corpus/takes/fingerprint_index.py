"""The index of every take's fingerprint, across all campaigns."""

import json
import uuid
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from django.db import connection

from arqam.corpus.models import FingerprintKey, SharedSound, StoredFingerprint, Take
from arqam.jobs.batches import batched
from recognizer.dsp.fingerprints import Fingerprint, Overlap, Query

# This bounds a look-up however large the corpus. A landmark has several keys, and its rarest is never so common.
MOST_ROWS_A_KEY = 16
KEYS_PER_QUERY = 900
_LISTED = {
    "sqlite": "IN (SELECT value FROM json_each(%s))",
    "postgresql": "IN (SELECT json_array_elements_text(%s::json)::bigint)",
}

Overlaps = dict[uuid.UUID, Overlap]


@dataclass(frozen=True)
class Identity:
    """What a recording is known by. `digest` is of its exact samples."""

    digest: str
    query: Query
    fingerprint: Fingerprint
    # The digest of a recording that the starters heard and that this one holds, or empty.
    starter_digest: str


def look_up(query: Query, *, besides: Take | None = None) -> Overlaps:
    """The stored takes that share sound with a recording, by their ids."""
    own = set(StoredFingerprint.objects.filter(take=besides).values_list("pk", flat=True)) if besides else set()
    seen = set(own)
    for key, short_sketch, candidate in _rows_under(query.probes):
        if candidate not in seen and query.may_hold(key, bytes(short_sketch)):
            seen.add(candidate)
    overlaps = {}
    for ids in batched(sorted(seen - own), KEYS_PER_QUERY):
        for take_id, landmarks in StoredFingerprint.objects.filter(pk__in=ids).values_list("take_id", "landmarks"):
            if overlap := query.overlap(Fingerprint.from_bytes(landmarks)):
                overlaps[take_id] = overlap
    return overlaps


def _rows_under(keys: Collection[int]) -> list[tuple[int, bytes | memoryview, int]]:
    """The key, short sketch and fingerprint's id of each row under these keys."""
    # A note has thousands. As one JSON value they cost a fraction of what Django spends on as many parameters.
    listed = _LISTED[connection.vendor]
    with connection.cursor() as cursor:
        query = f"SELECT key, short_sketch, fingerprint_id FROM {FingerprintKey._meta.db_table} WHERE key {listed}"
        cursor.execute(query, [json.dumps(list(keys))])
        return cursor.fetchall()


def add(identities: Mapping[Take, Identity]) -> None:
    """Store the fingerprints of takes that have none. Call with their speakers locked."""
    stored = StoredFingerprint.objects.bulk_create(
        StoredFingerprint(take=take, landmarks=identity.fingerprint.to_bytes(), starter_digest=identity.starter_digest)
        for take, identity in identities.items()
    )
    new_keys = {key for identity in identities.values() for key in identity.fingerprint.keys}
    rows_by_key = Counter(key for key, _short_sketch, _fingerprint_id in _rows_under(new_keys))
    FingerprintKey.objects.bulk_create(
        FingerprintKey(fingerprint=row, key=key, short_sketch=short_sketch)
        for row, identity in zip(stored, identities.values(), strict=True)
        for keys, short_sketch in identity.fingerprint.short_landmarks()
        for key in keys
        if rows_by_key[key] < MOST_ROWS_A_KEY
    )


def add_if_missing(take: Take, identity: Identity) -> None:
    """Like `add`, for a take that may have been cut before."""
    if not StoredFingerprint.objects.filter(take=take).exists():
        add({take: identity})


def store_shared(take: Take, overlaps: Overlaps) -> None:
    """Store the moments that a take shares with others, unless that is done. Call with the campaign locked."""
    known = set(take.shared_sounds.values_list("other", flat=True)) if overlaps else set()
    shared = []
    for other in overlaps.keys() - known:
        for seconds, other_seconds in overlaps[other].moments:
            shared.append(SharedSound(take=take, seconds=seconds, other_id=other, other_seconds=other_seconds))
            shared.append(SharedSound(take_id=other, seconds=other_seconds, other=take, other_seconds=seconds))
    SharedSound.objects.bulk_create(shared)
