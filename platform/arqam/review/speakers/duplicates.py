"""Pairs of speakers who sent the same recording, and so may be one person."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

from arqam.corpus.models import Campaign, Speaker, Take

_MOST_PAIRS = 50


@dataclass(frozen=True)
class SpeakerPair:
    """Two speakers who sent the same recording.

    `copies` counts the takes of either that repeat one of the other's. `original_id` is a take that was repeated.
    """

    first: Speaker
    second: Speaker
    copies: int
    original_id: UUID


def speakers_with_duplicates(campaign: Campaign) -> list[SpeakerPair]:
    """The speakers who share a recording: each pair once, starting with the one whose last copy is newest."""
    copies = Take.objects.copies().among_few(campaign)
    rows = copies.order_by("-created_at").values_list("speaker", "duplicate_of__speaker", "duplicate_of")
    originals: dict[tuple[int, int], list[UUID]] = defaultdict(list)
    for sender_id, owner_id, original_id in rows:
        assert original_id
        first_id, second_id = sorted([sender_id, owner_id])
        originals[first_id, second_id].append(original_id)
    shown = list(originals)[:_MOST_PAIRS]
    speakers = Speaker.objects.in_bulk({speaker_id for pair in shown for speaker_id in pair})
    pairs = []
    for first_id, second_id in shown:
        take_ids = originals[first_id, second_id]
        pairs.append(SpeakerPair(speakers[first_id], speakers[second_id], len(take_ids), take_ids[0]))
    return pairs
