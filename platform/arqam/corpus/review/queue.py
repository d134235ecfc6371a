"""Which takes need a reviewer, and in what order."""

import uuid
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from arqam.accounts.models import User
from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, Clip, ClipStatus, Split, Take, Vote
from arqam.corpus.review import votes
from arqam.corpus.takes import wav_cache
from recognizer.flags import Flag

# Bits of a take's priority, so that each outranks all below it.
_DISPUTED = 16
_FLAGGED = 8
_DOUBTFUL = 4
_MEASURING = 2
_WANTED_DIALECT = 1
_HOLD = timedelta(minutes=3)


@dataclass(frozen=True)
class Filters:
    """What a reviewer has narrowed the queue to. An empty field narrows nothing."""

    campaign: Campaign
    dialect: str = ""
    speaker: int | None = None
    label: str = ""
    flag: str = ""


def _wanted_dialects(campaign: Campaign) -> list[str]:
    if not campaign.targets:
        return []
    return [row.dialect for row in campaigns.progress(campaign) if row.short]


def refresh(take_id: uuid.UUID) -> None:
    """Store a take's place in the queue. Call after any change to its clips."""
    take = Take.objects.select_related("speaker", "campaign").get(pk=take_id)
    pending = list(take.clips.filter(status=ClipStatus.PENDING))
    place = place_in_queue(take, pending)
    if votes.disputes(pending):
        place["priority"] |= _DISPUTED
    Take.objects.filter(pk=take_id).update(**place)
    if not place["needs_review"]:
        wav_cache.drop([take_id])


def place_in_queue(take: Take, clips: list[Clip]) -> dict[str, Any]:
    """The values of `needs_review` and `priority` for a take with these clips."""
    pending = [clip for clip in clips if clip.status == ClipStatus.PENDING]
    if not pending:
        return {"needs_review": False, "priority": 0}
    priority = 0
    if take.flags:
        priority |= _FLAGGED
    if any(Flag.DOUBTFUL in clip.flags for clip in pending):
        priority |= _DOUBTFUL
    if take.speaker.split != Split.TRAIN:
        priority |= _MEASURING
    if campaigns.is_short_of(take.campaign, take.speaker.dialect):
        priority |= _WANTED_DIALECT
    return {"needs_review": True, "priority": priority}


def reorder(campaign: Campaign) -> None:
    """Update which waiting takes are of a wanted dialect, since targets are reached, and changed, after queuing."""
    wanted = Q(speaker__dialect__in=_wanted_dialects(campaign))
    waiting = campaign.takes.filter(needs_review=True).alias(bit=F("priority").bitand(_WANTED_DIALECT))
    waiting.filter(wanted, bit=0).update(priority=F("priority") + _WANTED_DIALECT)
    waiting.filter(~wanted, bit=_WANTED_DIALECT).update(priority=F("priority") - _WANTED_DIALECT)


def narrowed(rows: Any, filters: Filters, *, via: str = "") -> QuerySet[Any]:
    """The unblocked rows that match the filters' dialect, speaker and flag.

    `rows` are takes, or clips with `via="take__"`.
    """
    wanted = {
        f"{via}speaker__dialect": filters.dialect,
        f"{via}speaker_id": filters.speaker,
        "flags__icontains": filters.flag and f'"{filters.flag}"',
    }
    return rows.unblocked().filter(**{lookup: value for lookup, value in wanted.items() if value})


def open_to(reviewer: User, campaign: Campaign) -> Q:
    """A filter for the pending clips that this reviewer's vote could help to decide."""
    pending = Q(status=ClipStatus.PENDING)
    if votes.needed(campaign) == 1:
        return pending
    voted = Vote.objects.standing().filter(clip=OuterRef("pk"), review__reviewer=reviewer)
    return pending & Q(~Exists(voted))


def waiting_for(reviewer: User, filters: Filters) -> QuerySet[Take]:
    """Takes with a clip that is open to this reviewer, the most urgent first."""
    open_clips = Clip.objects.filter(open_to(reviewer, filters.campaign), take=OuterRef("pk"))
    if filters.label:
        open_clips = open_clips.filter(label=filters.label)
    # Written as arithmetic so that SQLite walks the queue's index and not the campaign's.
    takes = Take.objects.alias(in_campaign=F("campaign_id") + 0).filter(in_campaign=filters.campaign.pk)
    return narrowed(takes.filter(Exists(open_clips), needs_review=True), filters).order_by("-priority", "created_at")


def counts(reviewer: User, campaign: Campaign) -> dict[str, int]:
    """How many takes, and how many clips, wait for this reviewer in the whole campaign."""
    clips = campaign.clips.unblocked().filter(open_to(reviewer, campaign))
    return {"takes": waiting_for(reviewer, Filters(campaign)).count(), "clips": clips.count()}


@transaction.atomic
def hold_next(reviewer: User, filters: Filters, *, skipping: list[uuid.UUID]) -> Take | None:
    """Hold the most urgent free take for this reviewer, and return it.

    A hold only steers reviewers apart. It is the take's revision that stops one overwriting another.
    """
    now = timezone.now()
    free = Q(held_until=None) | Q(held_until__lt=now) | Q(held_by=reviewer)
    candidates = waiting_for(reviewer, filters).filter(free).exclude(pk__in=skipping)
    take = candidates.select_for_update(skip_locked=True, of=["self"]).first()
    if take:
        Take.objects.filter(pk=take.pk).update(held_by=reviewer, held_until=now + _HOLD)
    return take


def release(reviewer: User, take_ids: list[uuid.UUID]) -> None:
    """Free for others those of the takes that this reviewer holds."""
    Take.objects.filter(pk__in=take_ids, held_by=reviewer).update(held_until=None)
