"""Who finished a study, how well, and whom to pay."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from statistics import median
from typing import NamedTuple

import numpy as np
from django.db import models, transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from arqam.corpus import campaigns, totals
from arqam.corpus.models import Campaign, Clip, ClipStatus, Participant, SharedSound, Speaker, Study, Take
from arqam.corpus.studies import answers, completion
from arqam.corpus.studies.participants import of_voice, study_of
from arqam.jobs.batches import batched
from recognizer.audio import Ints, Mask

_MINUTE_SECONDS = 60
_ROWS_AT_ONCE = 2000


class Payment(models.TextChoices):
    DUE = "due", _("To pay")
    # They finished, and a concern asks for a person's judgement.
    CHECK = "check", _("Check first")
    PAID = "paid", _("Paid")
    UNFINISHED = "unfinished", _("Not finished")


class Concern(models.TextChoices):
    SAME_BROWSER = "same_browser", _("Their browser had recorded before")
    SAME_RECORDING = "same_recording", _("Sent another speaker's recording")
    MERGED = "merged", _("Merged with another speaker")
    BLOCKED = "blocked", _("Blocked")
    WORDS_REJECTED = "words_rejected", _("Too few usable words after review")
    WORDS_MISHEARD = "words_misheard", _("The model heard other words")


@dataclass(frozen=True)
class Quality:
    """Of one speaker's clips. `misheard` counts those awaiting review that the model took for another word, or none."""

    approved: int = 0
    pending: int = 0
    rejected: int = 0
    misheard: int = 0
    # The median of their takes.
    snr_db: float | None = None


@dataclass(frozen=True)
class PaymentRow:
    """Of someone who has withdrawn, only `participant` and `concerns` say anything."""

    participant: Participant
    words: completion.Words | None = None
    quality: Quality | None = None
    concerns: list[Concern] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)

    @property
    def withdrawn(self) -> bool:
        return self.participant.speaker is None

    @property
    def joined_at(self) -> datetime | None:
        speaker = self.participant.speaker
        return speaker.created_at if speaker else None

    @property
    def minutes(self) -> float | None:
        """From agreeing to sending the take that finished the study."""
        if self.joined_at is None or self.participant.finished_at is None:
            return None
        return round((self.participant.finished_at - self.joined_at).total_seconds() / _MINUTE_SECONDS, 1)

    @property
    def payment(self) -> Payment:
        if self.participant.paid_at:
            return Payment.PAID
        if self.participant.finished_at is None:
            return Payment.UNFINISHED
        return Payment.CHECK if self.concerns else Payment.DUE


def listed(campaign: Campaign) -> QuerySet[Participant]:
    """One for each id, oldest first."""
    started_again = campaign.participants.filter(id_digest=OuterRef("id_digest"), pk__gt=OuterRef("pk"))
    false_start = Exists(started_again) & ~Q(id_digest="") & Q(paid_at=None)
    return campaign.participants.exclude(false_start).select_related("speaker__merged_into").order_by("pk")


def rows_of(campaign: Campaign, participants: Iterable[Participant]) -> list[PaymentRow]:
    """A row for each. Whoever has finished unnoticed, as when a reviewer labels their last word, is noticed now."""
    study = study_of(campaign)
    if study is None:
        return []
    participants = list(participants)
    voices = {participant.pk: _voice(participant) for participant in participants}
    speakers = [speaker for speaker in voices.values() if speaker]
    words = completion.count_words(study, speakers)
    qualities = _qualities(speakers)
    copiers = _sent_anothers_recording(speakers)
    answered = answers.by_speaker(campaign.questions.all())
    rows = []
    for participant in participants:
        speaker = voices[participant.pk]
        if speaker is None:
            rows.append(PaymentRow(participant, concerns=list(map(Concern, participant.concerns_at_withdrawal))))
            continue
        has_enough = words[speaker.pk].are_enough
        is_merged = speaker != participant.speaker
        if has_enough and not is_merged and participant.finished_at is None:
            participant.finished_at = completion.note_finish(speaker)
        quality = qualities[speaker.pk]
        raised = {
            Concern.SAME_BROWSER: participant.same_browser,
            Concern.SAME_RECORDING: speaker.pk in copiers,
            Concern.MERGED: is_merged,
            Concern.BLOCKED: speaker.blocked,
            Concern.WORDS_REJECTED: participant.finished_at and quality.rejected and not has_enough,
            Concern.WORDS_MISHEARD: 2 * quality.misheard > quality.approved + quality.pending,
        }
        concerns = [concern for concern, is_raised in raised.items() if is_raised]
        own_answers = answered.get(participant.speaker_id or 0, {})
        rows.append(PaymentRow(participant, words[speaker.pk], quality, concerns, own_answers))
    return rows


class Standing(NamedTuple):
    """A participant's place in the table."""

    pk: int
    external_id: str
    payment: Payment


def standings(campaign: Campaign) -> list[Standing]:
    """The payment of everyone `listed`, as `rows_of` gives it. Only those in doubt have their rows worked out."""
    study = study_of(campaign)
    if study is None:
        return []
    may_have_finished, may_be_of_concern = _screen(study)
    is_marked = Q(same_browser=True) | Q(speaker__blocked=True) | Q(speaker__merged_into__isnull=False)
    usual = Case(
        When(paid_at__isnull=False, then=Value(Payment.PAID.value)),
        When(finished_at=None, then=Value(Payment.UNFINISHED.value)),
        When(is_marked & Q(speaker__isnull=False), then=Value(Payment.CHECK.value)),
        default=Value(Payment.DUE.value),
    )
    rows = list(listed(campaign).values_list("pk", "external_id", "speaker", usual))
    # Those who have withdrawn have no speaker.
    in_doubt: dict[str, Container[int | None]] = {
        Payment.UNFINISHED.value: may_have_finished,
        Payment.DUE.value: {None, *may_be_of_concern},
    }
    doubtful = [pk for pk, _id, speaker_id, payment in rows if speaker_id in in_doubt.get(payment, ())]
    judged: dict[int, Payment] = {}
    for batch in batched(doubtful, _ROWS_AT_ONCE):
        judged |= {row.participant.pk: row.payment for row in rows_of(campaign, listed(campaign).filter(pk__in=batch))}
    payments = {payment.value: payment for payment in Payment}
    return [Standing(pk, external_id, judged.get(pk) or payments[usual]) for pk, external_id, _speaker, usual in rows]


def _screen(study: Study) -> tuple[set[int], set[int]]:
    """The speakers who have enough clips to have finished, and all those whose recordings could raise a concern."""
    campaign = study.campaign
    clips = totals.clips(campaign, "status", "label", "misheard")
    everyone = totals.speakers(campaign)
    positions, is_present = everyone.find(clips["speaker"])
    if not len(everyone):
        return set(), set()
    is_labelled = is_present & ~clips.among("label", [""])

    def count(chosen: Mask) -> Ints:
        return np.bincount(positions[is_labelled & chosen], minlength=len(everyone))

    is_pending = clips.among("status", [ClipStatus.PENDING])
    is_approved = clips.among("status", [ClipStatus.APPROVED])
    kept = count(is_pending | is_approved)
    has_rejected = count(clips.among("status", [ClipStatus.REJECTED])) > 0
    is_misheard = 2 * count(is_pending & (clips["misheard"] > 0)) > kept

    # An approved word is usable for certain.
    words = clips.indexes("label", campaign.vocabulary)
    certain = np.flatnonzero(is_labelled & is_approved & (words >= 0) & has_rejected.take(positions))
    said = positions[certain].astype(np.int64) * len(campaign.vocabulary) + words[certain]
    usable = said if campaign.string_length else np.unique(said)
    needed = completion.words_needed(study)
    may_lack_words = np.bincount(usable // len(campaign.vocabulary), minlength=len(everyone)) < needed

    ids = everyone["id"]
    of_concern = set(ids[is_misheard | (has_rejected & may_lack_words)].tolist())
    return set(ids[kept >= needed].tolist()), of_concern | _sent_anothers_recording(None)


def _voice(participant: Participant) -> Speaker | None:
    """The speaker who holds their takes."""
    speaker = participant.speaker
    return (speaker.merged_into or speaker) if speaker else None


def _qualities(speakers: list[Speaker]) -> dict[int, Quality]:
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    clips = Clip.objects.filter(take__speaker__in=speakers).exclude(label="").order_by()
    for speaker_id, status, count in clips.values_list("take__speaker", "status").annotate(models.Count("pk")):
        counts[speaker_id][status] = count
    # A clip has no confidence if no model listened to it.
    misheard = clips.filter(status=ClipStatus.PENDING).exclude(confidence=None).exclude(heard=F("label"))
    misheard_counts = dict(misheard.values_list("take__speaker").annotate(models.Count("pk")))
    ratios = defaultdict(list)
    for speaker_id, measured in Take.objects.filter(speaker__in=speakers).values_list("speaker", "quality"):
        if "snr_db" in measured:
            ratios[speaker_id].append(measured["snr_db"])
    return {
        speaker.pk: Quality(
            approved=counts[speaker.pk][ClipStatus.APPROVED],
            pending=counts[speaker.pk][ClipStatus.PENDING],
            rejected=counts[speaker.pk][ClipStatus.REJECTED],
            misheard=misheard_counts.get(speaker.pk, 0),
            snr_db=round(median(ratios[speaker.pk]), 1) if ratios[speaker.pk] else None,
        )
        for speaker in speakers
    }


def _sent_anothers_recording(speakers: list[Speaker] | None) -> set[int]:
    """The ids of those who sent a sound that another speaker had sent before. None stands for everyone."""
    copies = Take.objects.copies()
    shared = SharedSound.objects.filter(other__created_at__lt=F("take__created_at"))
    shared = shared.exclude(other__speaker=F("take__speaker"))
    if speakers is not None:
        copies = copies.filter(speaker__in=speakers)
        shared = shared.filter(take__speaker__in=speakers)
    return {*copies.values_list("speaker", flat=True), *shared.values_list("take__speaker", flat=True)}


@transaction.atomic
def set_paid(campaign: Campaign, participant_ids: Iterable[int], *, paid: bool) -> int:
    """Mark participants as paid, or undo that, and return how many changed.

    The id of someone who has withdrawn is erased with the mark, which then stays.
    """
    campaigns.lock(campaign.pk)
    chosen = campaign.participants.filter(pk__in=list(participant_ids))
    if not paid:
        return chosen.exclude(paid_at=None).exclude(speaker=None).update(paid_at=None)
    chosen.filter(speaker=None).update(external_id="", concerns_at_withdrawal=[])
    return chosen.filter(paid_at=None).update(paid_at=timezone.now())


def erase_ids(id_digests: list[str]) -> None:
    """Erase again the ids of those who had withdrawn and been paid, if an older database has brought them back."""
    returned = Participant.objects.filter(id_digest__in=id_digests).exclude(external_id="")
    if returned.exists():
        returned.update(external_id="", concerns_at_withdrawal=[], paid_at=Coalesce("paid_at", Value(timezone.now())))


def forget(speaker: Speaker) -> None:
    """Keep of a withdrawing speaker only what pays them once. Call with the campaign locked, before their takes go."""
    for row in rows_of(speaker.campaign, of_voice(speaker)):
        participant = row.participant
        if row.payment == Payment.UNFINISHED or not participant.id_digest:
            participant.delete()
            continue
        if row.payment == Payment.PAID:
            participant.external_id = ""
        else:
            participant.concerns_at_withdrawal = row.concerns
        participant.speaker = None
        participant.same_browser = False
        participant.held_until = None
        participant.save()
