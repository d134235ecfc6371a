"""Which clips a release holds, and all that it says about each."""

import uuid
from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy as _

from arqam.corpus.consent import agreements
from arqam.corpus.models import Approver, Campaign, ClipStatus, Consent, Question, Speaker, Split
from arqam.corpus.studies import answers
from arqam.corpus.takes import exposure
from arqam.storage.spilling import SpilledDict, SpilledList

UNKNOWN = "unknown"
REASONS = {
    "no_licence": _("No licence is recorded for their source"),
    "not_for_publication": _("Their speaker did not agree to publication"),
    "retired_word": _("Their word is retired"),
    "reference": _("They are reference recordings"),
    "blocked": _("Their speaker or source is blocked"),
    "duplicate": _("The same sound is in another split"),
    "pending": _("Awaiting review"),
    "rejected": _("Rejected"),
}

_SPLITS = Split.values
_CLIP_FIELDS = (
    "pk",
    "start",
    "end",
    "label",
    "approver",
    "take__id",
    "take__speaker_id",
    "take__already_cut",
    "take__machine_labelled",
    "take__licence",
    "take__consent__licence",
    "take__consent__version",
    "take__source_id",
    "take__created_at",
)


class SpeakerInfo(NamedTuple):
    """A speaker as a release describes them. `pk` is their row's, and is never written out."""

    pk: int
    pseudonym: str
    known: bool
    split: str
    dialect: str
    gender: str
    age_band: str
    # The key of each released question, and their answer.
    answers: tuple[tuple[str, str | float | None], ...]


class ClipInfo(NamedTuple):
    """A clip as a release describes it."""

    speaker: SpeakerInfo
    pk: int
    # The take's id. Bytes are smaller than a UUID, and a release may hold very many clips.
    take: bytes
    start: float
    end: float
    label: str
    approved_by: str
    licence: str
    # The credit of an imported source, or None for a recording made here.
    credit: str | None
    # The campaign's `clip_shift`.
    shift: int = 0
    # The subfolders of its files, each ending in a slash, or empty. See shards.py.
    audio_shard: str = ""
    mfcc_shard: str = ""

    @property
    def id(self) -> str:
        """Its name in the release, which starts with the speaker's, as Kaldi needs."""
        return f"{self.speaker.pseudonym}-{self.pk - self.shift:09d}"

    @property
    def take_id(self) -> uuid.UUID:
        return uuid.UUID(bytes=self.take)

    @property
    def path(self) -> str:
        return f"{self.speaker.split}/audio/{self.audio_shard}{self.id}.wav"

    def digested(self, speaker_shift: int) -> tuple[object, ...]:
        """What a release's digest covers of it, which is the same on every instance that its campaign moves to."""
        speaker = self.speaker._replace(pk=self.speaker.pk - speaker_shift)
        said = (self.start, self.end, self.label, self.approved_by, self.licence, self.credit)
        return (*speaker, self.pk - self.shift, self.take, *said)


@dataclass(frozen=True)
class Selection:
    """The clips to release, by split and then by id, with a count of those left out for each of the `REASONS`."""

    clips: SpilledList[ClipInfo]
    left_out: Counter[str]
    # When the latest of them was recorded.
    newest: date
    # The versions under which they were recorded.
    consents: list[Consent]
    # Those whose answers are released.
    questions: list[Question]


def _cell(question: Question, answer: str | None) -> str | float | None:
    """Every number has a decimal point, so that readers give its column one type in all splits."""
    if answers.is_numeric(question):
        return float(answer) if answer else None
    return answer or UNKNOWN


def _describe_speaker(speaker: Speaker, questions: list[Question], given: answers.Answers) -> SpeakerInfo:
    # Never empty: readers would take a column of blanks for numbers, and refuse to join it with another split's.
    return SpeakerInfo(
        pk=speaker.pk,
        pseudonym=speaker.pseudonym,
        known=speaker.known,
        split=speaker.split or Split.TRAIN,
        dialect=speaker.dialect or UNKNOWN,
        gender=speaker.gender or UNKNOWN,
        age_band=speaker.age_band or UNKNOWN,
        answers=tuple((question.key, _cell(question, given.get(question.key))) for question in questions),
    )


def gather(campaign: Campaign) -> Selection:
    """Select the approved clips that have a licence and may be published. Call within `one_moment`."""
    unmerged = campaign.speakers.filter(merged_into=None)
    questions = list(campaign.questions.filter(released=True))
    answered = answers.by_speaker(questions)
    speakers = {
        speaker.pk: _describe_speaker(speaker, questions, answered.get(speaker.pk, {}))
        for speaker in unmerged.iterator()
    }
    sources = campaign.sources.in_bulk()
    counts = campaign.clips.count_by_status()
    left_out = Counter({status.value: counts[status] for status in (ClipStatus.PENDING, ClipStatus.REJECTED)})
    left_out["blocked"] = campaign.clips.blocked().filter(status=ClipStatus.APPROVED).count()
    approved = campaign.clips.unblocked().filter(status=ClipStatus.APPROVED).order_by()
    declined_up_to = agreements.publication_declined(campaign)
    retired = set(campaign.retired_words)
    references = set(unmerged.filter(is_reference=True).values_list("pk", flat=True))
    # Each with the version of its consent, under a key that sorts as a release does.
    chosen = SpilledDict[tuple[ClipInfo, int | None]]()
    chosen_ids = SpilledDict[None]()
    newest = date.min
    for row in approved.values(*_CLIP_FIELDS).iterator():
        speaker = speakers[row["take__speaker_id"]]
        version = row["take__consent__version"]
        source = sources.get(row["take__source_id"])
        licence = row["take__licence"] or row["take__consent__licence"] or (source.licence if source else "")
        if speaker.pk in references and not campaign.release_references:
            left_out["reference"] += 1
        elif row["label"] in retired:
            left_out["retired_word"] += 1
        elif declined_up_to.get(speaker.pk, -1) >= (version or 0):
            left_out["not_for_publication"] += 1
        elif not licence:
            left_out["no_licence"] += 1
        else:
            clip = ClipInfo(
                speaker=speaker,
                pk=row["pk"],
                take=row["take__id"].bytes,
                start=row["start"],
                end=row["end"],
                label=row["label"],
                approved_by=_approved_by(row),
                licence=licence,
                credit=source.credit if source else None,
                shift=campaign.clip_shift,
            )
            chosen[f"{_SPLITS.index(speaker.split)} {speaker.pseudonym} {clip.pk:019d}"] = (clip, version)
            chosen_ids[clip.pk] = None
            newest = max(newest, row["take__created_at"].date())
    copied = exposure.copies_across_splits(approved, among=chosen_ids)
    left_out["duplicate"] = len(copied)
    clips = SpilledList[ClipInfo]()
    versions = set()
    for clip, version in chosen.values(by_key=True):
        if clip.pk not in copied:
            clips.append(clip)
            versions.add(version)
    consents = campaign.consents.filter(version__in=versions - {None})
    # A unary plus drops the reasons whose count is zero.
    return Selection(clips, +left_out, newest, list(consents.order_by("version")), questions)


def _approved_by(row: dict[str, Any]) -> str:
    """An import vouches for its table's labels. In a whole note, it was the model that placed them."""
    labelled_by_model = row["take__machine_labelled"] or not row["take__already_cut"]
    if row["approver"] == Approver.IMPORT and labelled_by_model:
        return Approver.MACHINE.value
    return row["approver"]
