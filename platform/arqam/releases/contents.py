"""Which clips a release holds, and all that it says about each."""

import sys
import uuid
from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from arqam.corpus.models import Approver, Campaign, ClipStatus, Speaker, Split
from arqam.corpus.takes import exposure

UNKNOWN = "unknown"
REASONS = {
    "no_licence": _("No licence is recorded for their source"),
    "blocked": _("Their speaker or source is blocked"),
    "duplicate": _("The same sound is in another split"),
    "pending": _("Awaiting review"),
    "rejected": _("Rejected"),
}


class Voice(NamedTuple):
    """A speaker as the outside world sees them. `key` is the row's, and stays inside."""

    key: int
    pseudonym: str
    known: bool
    split: str
    dialect: str
    gender: str
    age_band: str


class Item(NamedTuple):
    voice: Voice
    clip: int
    take: bytes
    start: float
    end: float
    label: str
    approved_by: str
    licence: str
    # The credit of an imported source, or None for a recording made here.
    credit: str | None

    @property
    def id(self) -> str:
        """It starts with the speaker, as Kaldi needs."""
        return f"{self.voice.pseudonym}-{self.clip:09d}"

    @property
    def take_id(self) -> uuid.UUID:
        return uuid.UUID(bytes=self.take)

    @property
    def path(self) -> str:
        return f"{self.voice.split}/audio/{self.id}.wav"


@dataclass(frozen=True)
class Contents:
    """`items` are in the order of their splits, and then of their ids."""

    items: list[Item]
    left_out: Counter[str]
    newest: date


def _voice(speaker: Speaker) -> Voice:
    # Never empty: readers would take a column of blanks for numbers, and refuse to join it with another split's.
    traits = (getattr(speaker, name) or UNKNOWN for name in ("dialect", "gender", "age_band"))
    return Voice(speaker.pk, speaker.pseudonym, speaker.known, speaker.split or Split.TRAIN, *traits)


_OF_THE_TAKE = (
    "id", "speaker_id", "already_cut", "machine_labelled", "licence", "consent__licence", "source_id", "created_at",
)  # fmt: skip


def gather(campaign: Campaign) -> Contents:
    """Call with the campaign locked."""
    speakers, sources = campaign.speakers.filter(merged_into=None), campaign.sources.in_bulk()
    voices = {speaker.pk: _voice(speaker) for speaker in speakers.iterator()}
    counts = campaign.clips.count_by_status()
    left_out = Counter({status.value: counts[status] for status in (ClipStatus.PENDING, ClipStatus.REJECTED)})
    left_out["blocked"] = campaign.clips.blocked().filter(status=ClipStatus.APPROVED).count()
    approved = campaign.clips.unblocked().filter(status=ClipStatus.APPROVED).order_by()
    items, newest = [], date.min
    rows = approved.values_list("pk", "start", "end", "label", "approver", *(f"take__{x}" for x in _OF_THE_TAKE))
    for pk, start, end, label, approver, *of_the_take in rows.iterator():
        take, speaker, already_cut, machine_labelled, own_licence, consented, source_id, sent = of_the_take
        source = sources.get(source_id)
        licence = own_licence or consented or (source and source.licence)
        if not licence:
            left_out["no_licence"] += 1
        else:
            # An import vouches for its table's labels. In a whole note, it was the model that placed them.
            unchecked = approver == Approver.IMPORT and (machine_labelled or not already_cut)
            words = map(sys.intern, (label, Approver.MACHINE.value if unchecked else approver, licence))
            items.append(Item(voices[speaker], pk, take.bytes, start, end, *words, source and source.credit))  # type: ignore[call-arg]
            newest = max(newest, sent.date())
    copied = exposure.copies_across_splits(approved, among={item.clip for item in items})
    left_out["duplicate"] = len(copied)
    items = [item for item in items if item.clip not in copied]
    items.sort(key=lambda item: (Split.values.index(item.voice.split), item.voice.pseudonym, item.clip))
    return Contents(items, +left_out, newest)
