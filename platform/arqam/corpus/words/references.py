"""Reference recordings: approved clips of a campaign's reference speaker, who is always in training."""

import uuid

from django.db import transaction
from django.db.models import F, Q, QuerySet

from arqam.accounts.credentials.tokens import digest
from arqam.corpus import campaigns
from arqam.corpus.models import Approver, Campaign, Clip, ClipStatus, Speaker, Split, Take
from arqam.corpus.review import queue


@transaction.atomic
def open_speaker(campaign: Campaign, token: str) -> Speaker:
    """The campaign's reference speaker, whose private link now has this secret and no earlier one."""
    campaign = campaigns.lock(campaign.pk)
    # No figure counts a speaker who is not `known`.
    fields = {"link_digest": digest(token), "consent": campaign.consent, "known": False, "split": Split.TRAIN}
    speaker, _is_new = campaign.speakers.update_or_create(is_reference=True, defaults=fields)
    return speaker


def _clips(campaign: Campaign) -> QuerySet[Clip]:
    takes = Take.objects.filter(speaker__in=campaign.speakers.filter(is_reference=True))
    return Clip.objects.filter(take__in=takes.unblocked())


def by_word(campaign: Campaign) -> dict[str, int]:
    """The id of each word's reference, which is its newest approved clip."""
    return dict(_clips(campaign).filter(status=ClipStatus.APPROVED).order_by("pk").values_list("label", "pk"))


def find(campaign: Campaign, clip_id: int) -> Clip | None:
    """The clip, if it is an approved reference."""
    return _clips(campaign).filter(status=ClipStatus.APPROVED, pk=clip_id).first()


@transaction.atomic
def keep(campaign: Campaign, take_id: uuid.UUID, clip_ids: list[int]) -> int:
    """Approve the clips that their reader has checked, and set aside the rest of that take and its redos.

    Returns how many were approved.
    """
    campaigns.lock_with_speakers(campaign.pk)
    pending = _clips(campaign).filter(Q(take=take_id) | Q(take__redo_of=take_id), status=ClipStatus.PENDING)
    take_ids = set(pending.values_list("take", flat=True))
    kept = pending.filter(pk__in=clip_ids).exclude(label="")
    count = kept.update(status=ClipStatus.APPROVED, approver=Approver.REVIEWER)
    pending.update(status=ClipStatus.REPLACED)
    _refresh(take_ids)
    return count


@transaction.atomic
def discard(campaign: Campaign, word: str) -> None:
    """Set a word's references aside, so that it is asked for again."""
    campaigns.lock_with_speakers(campaign.pk)
    clips = _clips(campaign).filter(label=word).exclude(status=ClipStatus.REPLACED)
    take_ids = set(clips.values_list("take", flat=True))
    clips.update(status=ClipStatus.REPLACED, approver="")
    _refresh(take_ids)


def _refresh(take_ids: set[uuid.UUID]) -> None:
    Take.objects.filter(pk__in=take_ids).update(revision=F("revision") + 1)
    for take_id in take_ids:
        queue.refresh(take_id)
