"""Knowing a recording again: in the corpus, or among those that were withdrawn."""

from dataclasses import dataclass

from django.db.models import QuerySet

from arqam.corpus.models import Campaign, Speaker, Take, Tombstone
from arqam.jobs.models import JobStatus
from recognizer.audio import Audio


@dataclass(frozen=True)
class Identity:
    """What a recording is known by."""

    digest: str


def identify(audio: Audio) -> Identity:
    """The slow part of every look-up here, so call it before taking a lock."""
    return Identity(audio.fingerprint())


def takes_with_sound(campaign_id: int, identity: Identity) -> list[Take]:
    """The campaign's takes that hold this recording."""
    # Looked up by fingerprint alone, or SQLite would choose an index that holds most of the corpus.
    takes = Take.objects.filter(fingerprint=identity.digest)
    return [take for take in takes if take.campaign_id == campaign_id]


def was_withdrawn(campaign: Campaign, identity: Identity) -> bool:
    """Whether a speaker who has withdrawn had sent this recording."""
    mark = Tombstone.mark(identity.digest)
    return any(mark in marks for marks in campaign.tombstones.values_list("marks", flat=True))


def marks_of(takes: QuerySet[Take]) -> list[str]:
    """Keyed digests by which these takes are known once they are deleted. It reads no audio."""
    return sorted({Tombstone.mark(digest) for digest in takes.values_list("fingerprint", flat=True)})


def bury(campaign: Campaign, speaker_id: object, marks: list[str]) -> None:
    """Store a withdrawn speaker's tombstone, with the result of `marks_of`. Doing it twice does it once."""
    tombstone, _created = Tombstone.objects.get_or_create(speaker_id=speaker_id, defaults={"campaign": campaign})
    tombstone.marks = sorted({*tombstone.marks, *marks})
    tombstone.save()


def held_by_others(speaker: Speaker) -> QuerySet[Take]:
    """Other speakers' takes that hold a recording which this one also sent, and that a withdrawal would leave."""
    same_sound = Take.objects.filter(fingerprint__in=speaker.takes.values("fingerprint"), status=JobStatus.DONE)
    return same_sound.exclude(speaker=speaker)
