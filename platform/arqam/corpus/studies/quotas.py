"""Closing a dialect that has reached its target.

A place belongs to whoever has finished, or was active lately. An abandoned visit gives its place up by itself.
"""

from collections import Counter
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, Participant, Speaker, Study
from arqam.errors import ErrorCode, Refused

HOLD = timedelta(minutes=30)
# For someone who has sent a take, and so has work to lose.
_HOLD_ONCE_BEGUN = timedelta(days=1)
# A hold with less left is renewed under the lock, or a newcomer might be given its place at the same moment.
_RENEWAL_MARGIN = timedelta(minutes=1)


def hold_end() -> datetime:
    return timezone.now() + HOLD


def full_dialects(campaign: Campaign, *, id_digest: str = "") -> set[str]:
    """The dialects with no place left. A place that is held under `id_digest` is its owner's to use again."""
    if not Study.objects.filter(campaign=campaign, quotas=True).exists():
        return set()
    taken = places_taken(campaign, id_digest=id_digest)
    return {dialect for dialect, target in campaign.targets.items() if taken[dialect] >= target}


def places_taken(campaign: Campaign, *, id_digest: str = "") -> Counter[str]:
    """By dialect. Imported speakers, and those from before the study, count as in every other figure."""
    has_place = Q(finished_at__isnull=False) | _is_held_at(timezone.now())
    participants = campaign.participants.filter(has_place, speaker__blocked=False, speaker__merged_into=None)
    if id_digest:
        participants = participants.exclude(id_digest=id_digest)
    others = campaigns.counted_speakers(campaign.pk).filter(participant=None)
    dialects = [*participants.values_list("speaker__dialect", flat=True), *others.values_list("dialect", flat=True)]
    return Counter(dialects)


def require_place(campaign: Campaign, dialect: str, *, id_digest: str = "") -> None:
    """Raises `Refused` if the dialect is full. Call with the campaign locked."""
    if dialect in full_dialects(campaign, id_digest=id_digest):
        message = _("Thank you for coming. We already have all the speakers that we need of this dialect.")
        raise Refused(message, ErrorCode.QUOTA_FULL)


def keep_place(speaker: Speaker) -> None:
    """Renew a speaker's hold, as they come to record or send a take. Call it outside any transaction.

    Only a lapsed hold locks the campaign, as enrolling does. Raises `Refused` if their dialect has since filled.
    """
    unfinished = Participant.objects.filter(speaker=speaker, finished_at=None)
    if not unfinished.exists():
        return
    if unfinished.filter(_is_held_at(timezone.now() + _RENEWAL_MARGIN)).update(held_until=hold_end()):
        return
    with transaction.atomic():
        campaign = campaigns.lock(speaker.campaign_id)
        if lapsed := unfinished.exclude(_is_held_at(timezone.now())).first():
            require_place(campaign, speaker.dialect, id_digest=lapsed.id_digest)
        unfinished.update(held_until=hold_end())


def _is_held_at(moment: datetime) -> Q:
    return Q(held_until__gt=moment) | Q(started=True, held_until__gt=moment - (_HOLD_ONCE_BEGUN - HOLD))
