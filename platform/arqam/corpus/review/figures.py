"""How far reviewers agree with each other, and with the machine."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations, groupby
from operator import itemgetter

from django.db.models import Count, F, Q

from arqam.corpus.models import Campaign, ClipStatus, Review, Take, Vote


@dataclass(frozen=True)
class Rate:
    """A count out of a total."""

    count: int
    total: int

    @property
    def share(self) -> float | None:
        return self.count / self.total if self.total else None


def audit_errors(campaign: Campaign) -> Rate:
    """Of the audited clips that have been decided, those where a person overruled the machine."""
    audited = campaign.clips.unblocked().exclude(audited_label="")
    decided = audited.filter(status__in=(ClipStatus.APPROVED, ClipStatus.REJECTED))
    upheld = Q(status=ClipStatus.APPROVED, label=F("audited_label"))
    return Rate(**decided.aggregate(count=Count("pk", filter=~upheld), total=Count("pk")))


def agreement(campaign: Campaign) -> dict[tuple[str, str], Rate]:
    """How often two reviewers gave a clip the same label.

    For each pair of reviewers, over the clips that both voted on. A reviewer's latest vote counts.
    """
    reviews = Review.objects.filter(take__campaign=campaign, undone_at=None).exclude(take__in=Take.objects.blocked())
    shared = reviews.values("take").annotate(voters=Count("reviewer", distinct=True)).filter(voters__gt=1)
    rows = Vote.objects.filter(review__in=reviews.filter(take__in=shared.values("take"))).order_by("clip_id", "pk")
    agreed: Counter[tuple[str, str]] = Counter()
    compared: Counter[tuple[str, str]] = Counter()
    votes = rows.values_list("clip", "review__reviewer__username", "label").iterator()
    for _, on_clip in groupby(votes, itemgetter(0)):
        latest = {name: label for _, name, label in on_clip}
        for first, second in combinations(sorted(latest), 2):
            compared[first, second] += 1
            if latest[first] == latest[second]:
                agreed[first, second] += 1
    return {pair: Rate(agreed[pair], total) for pair, total in sorted(compared.items())}
