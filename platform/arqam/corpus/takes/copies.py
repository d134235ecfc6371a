"""Knowing a recording again, in any encoding: in the corpus, or among those that were withdrawn."""

import re
from collections.abc import Iterable, Iterator

from django.db.models import Q, QuerySet

from arqam.corpus.models import Campaign, SharedSound, Speaker, StoredFingerprint, Take, Tombstone, TombstoneKey
from arqam.corpus.takes import fingerprint_index, sound_digests
from arqam.corpus.takes.fingerprint_index import Identity, Overlaps
from arqam.jobs.batches import batched
from arqam.jobs.models import JobStatus
from recognizer.audio import Audio
from recognizer.dsp.fingerprints import Fingerprint, Query
from recognizer.dsp.known_recordings import known_to_starters

# A release's name for a speaker, or for one of their clips.
_PSEUDONYM = re.compile(r"(s[0-9a-f]{12})(-\d{9})?")


def identify(audio: Audio) -> Identity:
    """Fingerprint a recording. The slow part of every look-up here, so call it before taking a lock."""
    query = Query(audio)
    return Identity(audio.digest(), query, query.fingerprint(), known_to_starters().find(query) or "")


def index(take: Take, identity: Identity) -> Overlaps:
    """Store a take's fingerprint and what it shares with others, and return that. Doing it twice does it once.

    Call with the campaign and all its speakers locked.
    """
    overlaps = fingerprint_index.look_up(identity.query, besides=take)
    fingerprint_index.add_if_missing(take, identity)
    fingerprint_index.store_shared(take, overlaps)
    return overlaps


def takes_with_sound(campaign_id: int, identity: Identity) -> list[Take]:
    """The campaign's takes that this recording is a copy of, or was cut from."""
    return whole_copies(campaign_id, identity, fingerprint_index.look_up(identity.query))


def whole_copies(campaign_id: int, identity: Identity, overlaps: Overlaps) -> list[Take]:
    """`takes_with_sound`, for a recording that has been looked up already."""
    copied = [take_id for take_id, overlap in overlaps.items() if overlap.is_contained]
    # The campaign is checked afterwards, or SQLite would choose an index that holds most of the corpus.
    takes = Take.objects.filter(Q(digest=identity.digest) | Q(pk__in=copied)).select_related("source")
    return sorted((take for take in takes if take.campaign_id == campaign_id), key=lambda take: take.created_at)


def stored_digests(digests: Iterable[str]) -> set[str]:
    """Those of the digests that a take has, in any campaign."""
    return set(Take.objects.filter(digest__in=list(digests)).values_list("digest", flat=True))


def last_withdrawal() -> int:
    """A number that changes whenever someone withdraws. It is zero while nobody has."""
    return Tombstone.objects.order_by("-pk").values_list("pk", flat=True).first() or 0


def was_withdrawn(identity: Identity) -> bool:
    """Whether any word of this recording was sent by a speaker who has since withdrawn.

    That holds across campaigns: a revoked release must not come back through another.
    """
    return any(withdrawn_by(identity))


def withdrawn_by(identity: Identity) -> Iterator[int]:
    """The ids of the tombstones that know any word of this recording, perhaps with repeats."""
    if Tombstone.objects.exists():
        for key_file in Campaign.objects.key_files():
            yield from _tombstones_under(key_file, identity)


def _tombstones_under(key_file: str, identity: Identity) -> Iterator[int]:
    for tombstone_id, *_digests in _tombstone_rows([sound_digests.of_samples(identity.digest, key_file)]):
        yield tombstone_id
    probes: dict[str, list[int]] = {}
    for probe in identity.query.probes:
        probes.setdefault(sound_digests.of_key(probe, key_file), []).append(probe)
    for tombstone_id, key, keyed_digest in _tombstone_rows(list(probes)):
        short_sketch = sound_digests.short_sketch_of(keyed_digest, key_file)
        if any(identity.query.holds(probe, short_sketch) for probe in probes[key]):
            yield tombstone_id


def _tombstone_rows(keys: list[str]) -> list[tuple[int, str, str]]:
    """The (tombstone's id, key, keyed digest) of each row under these keys."""
    rows: list[tuple[int, str, str]] = []
    for batch in batched(keys, fingerprint_index.KEYS_PER_QUERY):
        rows += TombstoneKey.objects.filter(key__in=batch).values_list("tombstone", "key", "keyed_digest")
    return rows


def is_withdrawn_pseudonym(name: str) -> bool:
    """Whether this is what a release calls a speaker who has withdrawn, or one of their clips."""
    match = _PSEUDONYM.fullmatch(name)
    return match is not None and TombstoneKey.objects.filter(key=match[1]).exists()


def keyed_digests_of(takes: QuerySet[Take]) -> list[str]:
    """The keyed digests by which these takes are known once they are deleted. It reads no audio."""
    keyed_digests = set()
    for campaign in Campaign.with_deleted.filter(pk__in=takes.values("campaign")):
        own = takes.filter(campaign=campaign)
        for digest in own.values_list("digest", flat=True):
            keyed_digests.add(sound_digests.of_samples(digest, campaign.key_file))
        for landmarks in StoredFingerprint.objects.filter(take__in=own).values_list("landmarks", flat=True):
            for keys, short_sketch in Fingerprint.from_bytes(landmarks).short_landmarks():
                keyed_digests.add(sound_digests.of_landmark(keys, short_sketch, campaign.key_file))
    return sorted(keyed_digests)


def store_tombstone(campaign: Campaign, speaker_id: object, keyed_digests: list[str]) -> None:
    """Store a withdrawn speaker's tombstone, with the result of `keyed_digests_of`. Doing it twice does it once."""
    tombstone, _created = Tombstone.objects.get_or_create(speaker_id=speaker_id, defaults={"campaign": campaign})
    if not set(keyed_digests) <= set(tombstone.keyed_digests):
        tombstone.keyed_digests = sorted({*tombstone.keyed_digests, *keyed_digests})
        tombstone.save()


def held_by_others(speaker: Speaker) -> QuerySet[Take]:
    """Other speakers' takes, in any campaign, with sound that this one also sent, which a withdrawal leaves."""
    same_samples = Q(digest__in=speaker.takes.values("digest"))
    shared = Q(pk__in=SharedSound.objects.filter(take__speaker=speaker).values("other"))
    return Take.objects.filter(same_samples | shared, status=JobStatus.DONE).exclude(speaker=speaker)
