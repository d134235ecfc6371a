"""When a participant has finished, and what they are given then.

Finishing is for good: a later rejection, or a longer word list, does not take back a code that was earned.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

from arqam.corpus.models import Clip, ClipStatus, Participant, Speaker, Study
from arqam.corpus.words import prompts

ID_PLACEHOLDER = "{id}"


@dataclass(frozen=True)
class Words:
    """How many of the words that a speaker is asked for have a usable clip, and how many must."""

    usable: int
    asked: int
    needed: int

    @property
    def are_enough(self) -> bool:
        return self.usable >= self.needed


@dataclass(frozen=True)
class Completion:
    """What proves to a recruiting site that someone has finished. Either may be empty."""

    code: str
    url: str


def count_words(study: Study, speakers: list[Speaker]) -> dict[int, Words]:
    """By speaker's id. Whether a model recognised a word does not matter: it may not know the dialect."""
    campaign = study.campaign
    clips = Clip.objects.filter(take__speaker__in=speakers).order_by()
    usable_clips = list(clips.filter(status=ClipStatus.APPROVED).values_list("take__speaker", "label"))
    pending = clips.filter(status=ClipStatus.PENDING).select_related("take")
    for clip in pending.only("label", "status", "flags", "quality", "take__speaker").iterator():
        if not clip.is_spoiled:
            usable_clips.append((clip.take.speaker_id, clip.label))
    vocabulary = set(campaign.vocabulary)
    labels = defaultdict(list)
    for speaker_id, label in usable_clips:
        if label in vocabulary:
            labels[speaker_id].append(label)
    usable = {
        speaker.pk: len(labels[speaker.pk] if campaign.string_length else set(labels[speaker.pk]))
        for speaker in speakers
    }
    asked = _words_asked(study)
    needed = words_needed(study)
    return {speaker_id: Words(min(count, asked), asked, needed) for speaker_id, count in usable.items()}


def _words_asked(study: Study) -> int:
    campaign = study.campaign
    return campaign.string_length * campaign.takes_per_speaker if campaign.string_length else campaign.words_wanted


def words_needed(study: Study) -> int:
    """How many usable words finish a study."""
    return math.ceil(_words_asked(study) * study.usable_percent / 100)


def note_finish(speaker: Speaker) -> datetime | None:
    """When a participant finished, which is stored the first time that it is so. None for anyone else."""
    participant = Participant.objects.filter(speaker=speaker).first()
    if participant is None:
        return None
    if participant.finished_at is None and _has_finished(speaker):
        participant.finished_at = speaker.takes.latest("created_at").created_at
        Participant.objects.filter(pk=participant.pk, finished_at=None).update(finished_at=participant.finished_at)
    return participant.finished_at


def _has_finished(speaker: Speaker) -> bool:
    words = count_words(speaker.campaign.study, [speaker])[speaker.pk]
    return words.are_enough and prompts.progress(speaker).finished and not _stopped_early(speaker)


def _stopped_early(speaker: Speaker) -> bool:
    """A take counts as sent though it ended before its last words were shown."""
    if speaker.campaign.string_length:
        return False
    shown = {word for take in speaker.takes.usable() for word in take.words_shown}
    return len(shown) < speaker.campaign.words_wanted


def earned_by(speaker: Speaker) -> Completion | None:
    """The study's code and address, if this speaker has finished. Nothing else may hand them to a speaker."""
    if speaker.blocked or note_finish(speaker) is None:
        return None
    study = speaker.campaign.study
    external_id = quote(speaker.participant.external_id, safe="")
    return Completion(study.completion_code, study.completion_url.replace(ID_PLACEHOLDER, external_id))
