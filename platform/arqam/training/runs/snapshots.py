"""Which clips training may use, and freezing them as a snapshot."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from arqam.corpus.models import Campaign, Clip, ClipStatus, RejectReason, Split
from arqam.corpus.takes import exposure
from arqam.corpus.words.respellings import Respeller
from arqam.training.models import Selection, Snapshot, SnapshotClip
from arqam.training.runs.freezing import digest_of, freeze
from recognizer.errors import TooLittleData

_MISSING_WORDS_NAMED = 30


def usable_clips(campaign: Campaign) -> QuerySet[Clip]:
    """Approved clips, and the stray sounds that a reviewer confirmed are no word of the vocabulary.

    A sound that is in two splits is used only in the more exposed one, and a retired word is not used.
    """
    strays = Q(status=ClipStatus.REJECTED, reject_reason=RejectReason.WRONG_WORD, label="", heard="")
    # Only where a model thought so too: before there is one, an unlabelled clip is usually a real word.
    strays &= Q(confidence__isnull=False)
    clips = campaign.clips.unblocked().filter(Q(status=ClipStatus.APPROVED) | strays)
    clips = clips.exclude(label__in=campaign.retired_words)
    return clips.exclude(pk__in=exposure.copies_across_splits(clips)).order_by("pk")


def read(clips: QuerySet[SnapshotClip], *fields: str) -> Iterator[tuple[Any, ...]]:
    """Each clip's label as it is spelled today, and then these fields. Words retired since the snapshot are skipped."""
    snapshot = Snapshot.objects.filter(pk__in=clips.order_by().values("snapshot_id")[:1]).first()  # type: ignore[misc]
    if snapshot is None:
        return
    campaign = snapshot.campaign
    respelled = Respeller(campaign, snapshot.created_at)
    retired = set(campaign.retired_words)
    for label, *values in clips.values_list("label", *fields).iterator():
        if (word := respelled(label)) not in retired:
            yield word, *values


def corpus_digest(campaign: Campaign) -> str:
    """A digest of the usable clips, which changes whenever training on them could."""
    return digest_of(usable_clips(campaign))


def words_in_training(campaign: Campaign) -> set[str]:
    """The labels of the training speakers' usable clips."""
    in_training = usable_clips(campaign).exclude(label="").filter(take__speaker__split=Split.TRAIN)
    return set(in_training.order_by().values_list("label", flat=True).distinct())


def require_enough(campaign: Campaign) -> None:
    """Raise `TooLittleData` unless every word has an approved clip from a training speaker."""
    approved = usable_clips(campaign).exclude(label="").order_by()
    covered = words_in_training(campaign)
    if missing := [word for word in campaign.vocabulary if word not in covered]:
        message = _(
            "Too little data to train: every word needs an approved clip from a training speaker, and these have "
            "none: %(words)s. Approved clips: %(approved)d. Awaiting review: %(pending)d."
        )
        pending = campaign.clips.count_by_status()[ClipStatus.PENDING]
        named = ", ".join(missing[:_MISSING_WORDS_NAMED])
        if len(missing) > _MISSING_WORDS_NAMED:
            named += f" (+{len(missing) - _MISSING_WORDS_NAMED})"
        raise TooLittleData(message % {"words": named, "approved": approved.count(), "pending": pending})


def take_snapshot(campaign: Campaign) -> Snapshot:
    """The snapshot of the usable clips as they are now. An equal one is reused. Hold no lock."""
    return freeze(campaign.pk, Selection.ALL, _usable_if_enough)


def _usable_if_enough(campaign: Campaign) -> QuerySet[Clip]:
    require_enough(campaign)
    return usable_clips(campaign)


def delete_unused(among: QuerySet[Snapshot]) -> None:
    """Delete those snapshots that no run learned from and no model was scored on, with the rows that no other has."""
    unused = among.filter(runs=None).exclude(digest="").exclude(test_sets__evaluations__isnull=False)
    series = set(unused.values_list("series", flat=True))
    unused.delete()
    holders = Snapshot.objects.filter(
        series=OuterRef("series"), number__gte=OuterRef("since"), number__lt=OuterRef("until")
    )
    # The rows that have not ended stay, for the next snapshot to share.
    SnapshotClip.objects.filter(~Exists(holders), series__in=series, until__isnull=False).delete()
