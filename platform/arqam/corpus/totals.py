"""Counting and listing a campaign's clips from their columns, where a query would visit every one.

Each answer is that of the queryset method that its docstring names.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
from django.db.models import Count

from arqam.columns import store
from arqam.columns.arrays import Columns, narrowed
from arqam.columns.tables import CLIPS, SPEAKERS, SUSPECTS
from arqam.corpus.models import Campaign, ClipStatus, Source, Speaker
from recognizer.audio import Floats, Ints, Mask


def clips(campaign: Campaign, *names: str) -> Columns:
    """All its clips, with `speaker`, `source` and the named columns."""
    return store.read(CLIPS, campaign.pk, "speaker", "source", *names)


def speakers(campaign: Campaign, *names: str) -> Columns:
    """All its speakers, with the named columns."""
    return store.read(SPEAKERS, campaign.pk, *names)


def is_unblocked(campaign: Campaign, rows: Columns) -> Mask:
    """Which rows, with the `speaker` and `source` of a clip, are `unblocked`."""
    blocked_speakers = Speaker.objects.filter(campaign=campaign, blocked=True).values_list("pk", flat=True)
    blocked_sources = Source.objects.filter(campaign=campaign, blocked=True).values_list("pk", flat=True)
    return ~(rows.among("speaker", blocked_speakers) | rows.among("source", blocked_sources))


def _is_counted(campaign: Campaign, rows: Columns) -> Mask:
    references = campaign.speakers.filter(is_reference=True).values_list("pk", flat=True)
    return is_unblocked(campaign, rows) & ~rows.among("speaker", references)


def by_status(campaign: Campaign) -> dict[str, int]:
    """As `count_by_status`."""
    rows = clips(campaign, "status")
    return dict.fromkeys(ClipStatus.values, 0) | rows.counts("status", _is_counted(campaign, rows))


def by_word(campaign: Campaign, *statuses: str) -> dict[str, int]:
    """How many `counted` clips with these statuses have each label."""
    rows = clips(campaign, "status", "label")
    return rows.counts("label", _is_counted(campaign, rows) & rows.among("status", statuses))


def speakers_by_campaign() -> Counter[int]:
    """How many `counted` speakers each campaign has, by its id."""
    return Counter(dict(Speaker.objects.counted().values_list("campaign").annotate(Count("pk"))))


def approved_by_dialect(campaign: Campaign, speaker_ids: Iterable[int] | None = None) -> dict[str, Ints]:
    """For each dialect that has any, its approved `counted` clips of each word of the vocabulary, in order."""
    rows = clips(campaign, "status", "label")
    chosen = _is_counted(campaign, rows) & rows.among("status", [ClipStatus.APPROVED])
    if speaker_ids is not None:
        chosen &= rows.among("speaker", speaker_ids)
    everyone = speakers(campaign, "dialect")
    # Someone may withdraw between the two readings.
    positions, is_present = everyone.find(rows["speaker"])
    chosen &= is_present
    if not chosen.any():
        return {}

    dialects = everyone.texts["dialect"]
    # The first column is of the labels that are not in the vocabulary.
    width = len(campaign.vocabulary) + 1
    cells = (everyone["dialect"].astype(np.int32) * width + 1).take(positions)
    cells += rows.indexes("label", campaign.vocabulary)
    counts = np.bincount(cells[chosen], minlength=len(dialects) * width).reshape(-1, width)
    return {dialect: row[1:] for dialect, row in zip(dialects, counts, strict=True) if row.any()}


@dataclass(frozen=True)
class Selection:
    """What to narrow clips to. An empty field, other than `statuses`, narrows nothing."""

    statuses: Collection[str]
    label: str = ""
    dialect: str = ""
    split: str = ""
    speaker: int | None = None
    flag: str = ""


def select(campaign: Campaign, selection: Selection, *, by_label: bool = False) -> Ints:
    """The ids of the `unblocked` clips that match, in rising order or else by label first."""
    rows = clips(campaign, "status", "label", *(["flags"] if selection.flag else []))
    chosen = is_unblocked(campaign, rows) & rows.among("status", selection.statuses)
    if selection.label:
        chosen &= rows.among("label", [selection.label])
    if selection.flag:
        chosen &= rows.among("flags", [text for text in rows.texts["flags"] if f'"{selection.flag}"' in text])
    if selection.speaker:
        chosen &= rows.among("speaker", [selection.speaker])
    for trait, value in (("dialect", selection.dialect), ("split", selection.split)):
        if value:
            everyone = speakers(campaign, trait)
            chosen &= rows.among("speaker", everyone["id"][everyone.among(trait, [value])])
    ids = rows["id"][chosen]
    if not by_label:
        return ids
    ranks = narrowed(rows.indexes("label", sorted(rows.texts["label"]))[chosen])
    return ids.take(np.argsort(ranks, kind="stable"))


def suspicions(campaign: Campaign, ids: Ints) -> tuple[Ints, Floats]:
    """Those of these clips that have a `suspicion`, and it."""
    ranked = store.read(SUSPECTS, campaign.pk, "suspicion")
    positions, is_ranked = ranked.find(ids)
    return ids[is_ranked], ranked["suspicion"].take(positions[is_ranked])
