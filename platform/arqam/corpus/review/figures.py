"""How far reviewers agree with each other, and with the machine."""

from dataclasses import dataclass

import numpy as np

from arqam.accounts.models import User
from arqam.columns import store
from arqam.columns.arrays import Columns
from arqam.columns.tables import INSTANCE, VOTES
from arqam.corpus import totals
from arqam.corpus.models import Approver, Campaign, ClipStatus


@dataclass(frozen=True)
class Rate:
    """A count out of a total."""

    count: int
    total: int

    @property
    def share(self) -> float | None:
        return self.count / self.total if self.total else None


def machine_approvals(campaign: Campaign) -> tuple[int, Rate]:
    """How many clips the machine approved; and of the audited ones that are decided, those where it was overruled."""
    clips = totals.clips(campaign, "status", "label", "approver", "audited_label")
    is_unblocked = totals.is_unblocked(campaign, clips)
    approved = np.count_nonzero(is_unblocked & clips.among("approver", [Approver.MACHINE]))
    audited = clips.where(is_unblocked & ~clips.among("audited_label", [""]))
    decided = audited.where(audited.among("status", [ClipStatus.APPROVED, ClipStatus.REJECTED]))
    has_same_label = decided["label"] == decided.indexes("audited_label", decided.texts["label"])
    upheld = decided.among("status", [ClipStatus.APPROVED]) & has_same_label
    return int(approved), Rate(int(np.count_nonzero(~upheld)), len(decided))


def agreement(campaign: Campaign) -> dict[tuple[str, str], Rate]:
    """How often two reviewers gave a clip the same label.

    For each pair of reviewers, over the clips that both voted on. A reviewer's latest vote counts.
    """
    votes = _latest_shared_votes(campaign)
    reviewer_ids, reviewers = np.unique(votes["reviewer"], return_inverse=True)
    shape = (len(reviewer_ids), len(reviewer_ids))
    compared = np.zeros(shape, int)
    agreed = np.zeros(shape, int)
    # A clip's votes are next to each other, so each pair of them is at one of these distances.
    for distance in range(1, len(reviewer_ids)):
        first = np.flatnonzero(votes["clip"][:-distance] == votes["clip"][distance:])
        if not len(first):
            break
        second = first + distance
        pairs = (reviewers[first], reviewers[second])
        np.add.at(compared, pairs, 1)
        np.add.at(agreed, pairs, (votes["label"][first] == votes["label"][second]).astype(int))

    names = dict(User.objects.filter(pk__in=reviewer_ids.tolist()).values_list("pk", "username"))
    rates = {}
    for pair in map(tuple, np.argwhere(compared)):
        one, other = sorted(names[reviewer_ids[index]] for index in pair)
        rates[one, other] = Rate(int(agreed[pair]), int(compared[pair]))
    return dict(sorted(rates.items()))


def _latest_shared_votes(campaign: Campaign) -> Columns:
    """Each reviewer's last vote on each unblocked clip that has several, by clip and then by reviewer."""
    clips = totals.clips(campaign)
    votes = store.read(VOTES, INSTANCE, "clip", "reviewer", "undone", "label")
    if not len(clips):
        return votes.where(np.zeros(0, int))
    positions, is_counted = clips.find(votes["clip"])
    is_counted &= (votes["undone"] == 0) & totals.is_unblocked(campaign, clips).take(positions)
    has_several = np.bincount(positions[is_counted], minlength=len(clips)) > 1
    shared = votes.where(is_counted & has_several.take(positions))
    shared = shared.where(np.lexsort((shared["reviewer"], shared["clip"])))
    is_last = np.ones(len(shared), bool)
    is_last[:-1] = (np.diff(shared["clip"]) != 0) | (np.diff(shared["reviewer"]) != 0)
    return shared.where(is_last)
