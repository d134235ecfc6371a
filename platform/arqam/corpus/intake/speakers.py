"""Which stored speaker an imported name means, and whether they have withdrawn."""

import uuid
from collections.abc import Iterable
from pathlib import PurePosixPath

from django.db.models import Q, QuerySet

from arqam.corpus.intake.plans import Entry
from arqam.corpus.models import Source, Speaker, Take, Tombstone
from arqam.corpus.spelling import fold_cell
from arqam.corpus.takes import copies
from arqam.privacy import digests


class Roster:
    """The speakers of one scope: a source, or all of a campaign's chats. Make it before taking a lock."""

    def __init__(self, campaign_id: int, scope: str) -> None:
        self._campaign_id = campaign_id
        self._scope = scope
        # The first digest reads its key from storage.
        digests.mark("speaker", "")

    def has_withdrawn(self, entry: Entry) -> bool:
        # Arqam's own releases name their speakers, and their files, by pseudonym.
        if any(map(copies.is_withdrawn_pseudonym, (entry.speaker, PurePosixPath(entry.file).stem))):
            return True
        return Tombstone.objects.filter(speaker_id__in=self._public_ids(entry)).exists()

    def withdrawn_among(self, names: Iterable[str]) -> set[str]:
        buried = set(Tombstone.objects.filter(campaign_id=self._campaign_id).values_list("speaker_id", flat=True))
        if not buried:
            return set()
        entries = (Entry(place="", file="", prompt=[], speaker=name) for name in set(names) - {""})
        return {entry.speaker for entry in entries if not buried.isdisjoint(self._public_ids(entry))}

    def find(self, entry: Entry) -> Speaker | None:
        """Clips with no named speaker have a stand-in for each dialect."""
        named = Q(name=entry.speaker) if entry.speaker else Q(name="", dialect=entry.dialect)
        speaker = self._speakers().filter(named | Q(public_id__in=self._public_ids(entry))).first()
        return speaker and (speaker.merged_into or speaker)

    def create(self, entry: Entry, source: Source, same_sound: list[Take]) -> Speaker:
        """Call with the campaign locked."""
        # The same name with the same recording is the same person, imported before from another place.
        spellings = {entry.speaker, fold_cell(entry.speaker)} - {""}
        twin = next((take.speaker for take in same_sound if take.speaker.name in spellings), None)
        traits = {"gender": entry.gender, "age_band": entry.age_band} if entry.speaker else {}
        speaker = source.speakers.create(
            campaign_id=self._campaign_id,
            public_id=self._public_ids(entry)[0],
            name=entry.speaker,
            known=bool(entry.speaker),
            merged_into=twin,
            split="" if twin else entry.split,
            dialect=entry.dialect,
            **traits,
        )
        return twin or speaker

    def _speakers(self) -> QuerySet[Speaker]:
        speakers = Speaker.objects.filter(campaign_id=self._campaign_id)
        if self._scope == Source.CHATS:
            return speakers.filter(source__key__startswith=Source.CHATS)
        return speakers.filter(source__key=self._scope)

    def _public_ids(self, entry: Entry) -> list[uuid.UUID]:
        """The id that a new speaker gets, then any that an earlier version gave to all spellings of the name.

        They are keyed, so that a tombstone recognises a name without holding it.
        """
        dialect = "" if entry.speaker else entry.dialect
        any_spelling = self._keyed("speaker", fold_cell(entry.speaker), dialect)
        if not entry.speaker or self._scope == Source.CHATS:
            return [any_spelling]
        return [self._keyed("spelled speaker", entry.speaker, dialect), any_spelling]

    def _keyed(self, purpose: str, name: str, dialect: str) -> uuid.UUID:
        return uuid.UUID(bytes=digests.mark(purpose, repr((self._campaign_id, self._scope, name, dialect)))[:16])
