"""A take that is listed under another speaker than the one who has it.

No speaker changes split, so a take that a snapshot or a release holds may not move to where models would be scored on
it. Those tables belong to layers above this one, and are reached only through the campaign's relations.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from django.db.models import F
from django.utils.translation import gettext as _

from arqam.corpus.dialects import dialect_name
from arqam.corpus.intake.corrections.difference import Difference, change
from arqam.corpus.intake.plans import PlanEntry
from arqam.corpus.intake.speakers import SourceSpeakers
from arqam.corpus.models import Approver, ClipStatus, Source, Speaker, Split, Take
from arqam.corpus.review import queue
from arqam.corpus.speakers import assign_split, most_exposed


def differences(listed: list[tuple[PlanEntry, Take]], speakers: SourceSpeakers, source: Source) -> Iterator[Difference]:
    """Of takes whose entries lead to other speakers. In order: a new speaker gets the split of the first to move."""
    moves = [(entry, take, _was_used(take)) for entry, take in listed if says_whose(entry, take)]
    splits = [*Split.values, ""]
    moves.sort(key=lambda move: (not move[2], splits.index(move[1].speaker.split)))
    for entry, take, was_used in moves:
        line = _line(entry, take.speaker, source)
        obstacle = _obstacle(take.speaker, speakers.find(entry), was_used=was_used)
        correct = None if obstacle else partial(_move, entry, take, speakers, source, was_used=was_used)
        facts = (take.pk, "speaker", take.speaker_id, entry.speaker, entry.dialect)
        names = (entry.speaker, take.speaker.name)
        yield Difference(f"{line} {obstacle}".strip(), names, facts, correct, moved_take=str(take.pk))


def says_whose(entry: PlanEntry, take: Take) -> bool:
    """A blank cell says nothing. Recordings with no named speaker have a stand-in for each dialect."""
    if entry.speaker:
        return True
    return not take.speaker.known and entry.dialect not in ("", take.speaker.dialect)


def _was_used(take: Take) -> bool:
    campaign = take.campaign
    in_a_snapshot = campaign.snapshots.holding([take]).exists()
    return in_a_snapshot or campaign.releases.filter(released_speakers__speaker=take.speaker_id).exists()


def _line(entry: PlanEntry, stored: Speaker, source: Source) -> str:
    if not entry.speaker:
        return change(entry.place, _("Dialect"), dialect_name(stored.dialect), dialect_name(entry.dialect))
    return change(entry.place, _("Speaker"), name_in(source.speaker_scope, stored), entry.speaker)


def name_in(scope: str, speaker: Speaker) -> str:
    """Their name, or nothing if it is of another scope: a withdrawal finds a report's lines by its own names alone."""
    return speaker.name if speaker.source and speaker.source.speaker_scope == scope else ""


def _obstacle(stored: Speaker, listed: Speaker | None, *, was_used: bool) -> str:
    if stored.blocked:
        return _("It stays, because its speaker is blocked.")
    if was_used and listed and listed.split and most_exposed((stored.split, listed.split)) != listed.split:
        return _(
            "It stays, because it has been used in another split. "
            "Merge the two if they are one person, or else delete the import and bring it again."
        )
    return ""


def _move(entry: PlanEntry, take: Take, speakers: SourceSpeakers, source: Source, *, was_used: bool) -> None:
    former = take.speaker
    speaker = speakers.find(entry) or speakers.create(replace(entry, split=""), source, [])
    if not speaker.split:
        wished = "" if was_used else entry.split
        kept = former.split if was_used or former.known else ""
        assign_split(speaker, heard_in=[wished or kept])
    Take.objects.filter(pk=take.pk).update(speaker=speaker, revision=F("revision") + 1)
    if speaker.split != Split.TRAIN:
        # A model must not be scored on labels that it approved, or placed.
        by_model = [Approver.MACHINE] if take.already_cut else [Approver.MACHINE, Approver.IMPORT]
        take.clips.filter(approver__in=by_model).update(status=ClipStatus.PENDING, approver="")
    queue.refresh(take.pk)
    if was_used:
        # So that it is the new speaker's withdrawal that revokes a release of these clips.
        clip_pks = set(take.clips.values_list("pk", flat=True))
        holders = [former.pk, *former.aliases.values_list("pk", flat=True)]
        for release in take.campaign.releases.filter(released_speakers__speaker__in=holders).distinct():
            release.reassign(clip_pks, among=holders, to=speaker)
