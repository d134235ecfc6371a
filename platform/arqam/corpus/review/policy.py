"""Bringing voted clips into line with their campaign's review policy."""

from collections import defaultdict
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, Clip, ClipStatus, Take, Vote
from arqam.corpus.review import queue, votes
from arqam.jobs.batches import batched

_ROWS_PER_QUERY = 500


def apply_policy(campaign: Campaign) -> int:
    """Decides the pending clips whose votes are enough under the stored policy. Returns how many.

    A clip that reviewers disagreed on is left in the queue.
    """
    campaign = Campaign.objects.get(pk=campaign.pk)
    # Agreement is acted on as it happens, so only a policy of one vote can find votes that are newly enough.
    if votes.needed(campaign) > 1:
        return 0
    voted = sorted(set(_on_pending_clips(campaign).values_list("clip_id", flat=True)))
    return sum(_settle(campaign.pk, batch) for batch in batched(voted, _ROWS_PER_QUERY))


def _on_pending_clips(campaign: Campaign) -> QuerySet[Vote]:
    return Vote.objects.standing().filter(clip__campaign=campaign, clip__status=ClipStatus.PENDING)


@transaction.atomic
def _settle(campaign_id: int, clip_ids: list[int]) -> int:
    campaign = campaigns.lock_with_speakers(campaign_id)
    standing = (
        _on_pending_clips(campaign).filter(clip__in=clip_ids).select_related("clip", "review").order_by("clip_id")
    )
    by_change: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    take_ids = set()
    for clip, on_clip in groupby(standing.defer("review__before", "review__after"), attrgetter("clip")):
        if vote := _undisputed(campaign, votes.latest_of_each(on_clip)):
            by_change[tuple(votes.decided_fields(clip, vote).items())].append(clip.pk)
            take_ids.add(clip.take_id)
    for change, decided in by_change.items():
        Clip.objects.filter(pk__in=decided).update(**dict(change))
    Take.objects.filter(pk__in=take_ids).update(revision=F("revision") + 1)
    for take_id in take_ids:
        queue.refresh(take_id)
    return sum(len(decided) for decided in by_change.values())


def _undisputed(campaign: Campaign, latest: list[Vote]) -> Vote | None:
    """The vote that decides a clip, if its reviewers all agree on a label that the campaign still has."""
    if len({vote.label for vote in latest}) > 1:
        return None
    if latest[-1].label not in ("", *campaign.labels):
        return None
    return votes.deciding(campaign, latest)
