"""Which stored speaker an imported name means, and whether they have withdrawn."""

import uuid
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from django.db.models import Q, QuerySet

from arqam.corpus.intake.plans import PlanEntry
from arqam.corpus.intake.readers.chats import codes
from arqam.corpus.models import Campaign, Source, Speaker, Take, Tombstone
from arqam.corpus.takes import copies
from arqam.privacy import digests
from recognizer.text.spelling import fold_cell

_UUID_BYTES = 16


class SourceSpeakers:
    """The speakers of one scope: a source, or all of a campaign's chats. Make it before taking a lock."""

    def __init__(self, campaign_id: int, scope: str) -> None:
        self._campaign_id = campaign_id
        self._scope = scope
        campaign = Campaign.with_deleted.get(pk=campaign_id)
        self._first_id = campaign.first_id
        self._key_file = campaign.key_file
        self._salt = campaign.speaker_salt
        digests.load_key(self._key_file)

    def has_withdrawn(self, entry: PlanEntry) -> bool:
        """Whether the entry names someone who has withdrawn."""
        # Arqam's own releases name their speakers, and their files, by pseudonym.
        possible_pseudonyms = (entry.speaker, PurePosixPath(entry.file).stem)
        if any(map(copies.is_withdrawn_pseudonym, possible_pseudonyms)):
            return True
        public_ids = self._public_ids(entry.speaker, entry.dialect)
        if entry.phone_code:
            public_ids += self._public_ids(codes.PHONE + entry.phone_code)
        return Tombstone.objects.filter(speaker_id__in=public_ids).exists()

    def withdrawn_among(self, names: Iterable[str]) -> set[str]:
        """Those of the names whose speakers have withdrawn."""
        tombstones = Tombstone.objects.filter(campaign_id=self._campaign_id)
        withdrawn_ids = set(tombstones.values_list("speaker_id", flat=True))
        if not withdrawn_ids:
            return set()
        return {name for name in set(names) - {""} if not withdrawn_ids.isdisjoint(self._public_ids(name))}

    def find(self, entry: PlanEntry) -> Speaker | None:
        """The entry's stored speaker, if any. Clips with no named speaker have a stand-in for each dialect."""
        speaker = self._row(entry)
        if speaker is None:
            return None
        return speaker.merged_into or speaker

    def find_unmerged(self, entry: PlanEntry) -> Speaker | None:
        """The entry's stored speaker, unless they have been merged into another."""
        speaker = self._row(entry)
        return speaker if speaker and not speaker.merged_into_id else None

    def same_person(self, entry: PlanEntry, same_sound: list[Take]) -> Speaker | None:
        """Who a new name is already: the same name with the same recording from another place, or the same number."""
        spellings = {entry.speaker, fold_cell(entry.speaker)} - {""}
        by_sound = next((take.speaker for take in same_sound if take.speaker.name in spellings), None)
        return by_sound or self.with_number(entry)

    def with_number(self, entry: PlanEntry) -> Speaker | None:
        """The speaker who has the phone number of this chat's sender."""
        return self.find(replace(entry, speaker=codes.PHONE + entry.phone_code)) if entry.phone_code else None

    def namesake(self, entry: PlanEntry) -> Speaker | None:
        """A sender whom another app shows by the same name, who may or may not be the same person."""
        if not entry.chat_name_code:
            return None
        own_app = codes.WHATSAPP if entry.speaker.startswith(codes.WHATSAPP) else codes.TELEGRAM
        # Earlier versions kept a WhatsApp name's code only in the speaker's name.
        same_name = Q(chat_name_code=entry.chat_name_code) | Q(name=codes.WHATSAPP + entry.chat_name_code)
        return self._speakers().filter(same_name).exclude(name__startswith=own_app).order_by("pk").first()

    def keep_codes(self, entry: PlanEntry) -> Speaker | None:
        """Store what a chat now shows of a stored sender, and return their speaker. Call with the campaign locked.

        A number is one more name that is merged into them, so it follows a merge and gets a tombstone as names do.
        """
        row = self._row(entry)
        if row is None:
            return None
        speaker = row.merged_into or row
        if entry.chat_name_code not in ("", row.chat_name_code):
            Speaker.objects.filter(pk=row.pk).update(chat_name_code=entry.chat_name_code)
        if entry.phone_code and not self.with_number(entry) and not self.has_withdrawn(entry):
            name = codes.PHONE + entry.phone_code
            public_id = self._public_ids(name)[0]
            speaker.aliases.create(campaign_id=self._campaign_id, source=row.source, public_id=public_id, name=name)
        return speaker

    def create(self, entry: PlanEntry, source: Source, same_sound: list[Take]) -> Speaker:
        """Store the entry's speaker, and return who their takes go to. Call with the campaign locked."""
        known_already = self.same_person(entry, same_sound)
        traits = {"gender": entry.gender, "age_band": entry.age_band} if entry.speaker else {}
        speaker = source.speakers.create(
            campaign_id=self._campaign_id,
            public_id=self._public_ids(entry.speaker, entry.dialect)[0],
            name=entry.speaker,
            known=bool(entry.speaker),
            chat_name_code=entry.chat_name_code,
            merged_into=known_already,
            split="" if known_already else entry.split or self._namesakes_split(entry),
            dialect=entry.dialect,
            **traits,
        )
        if entry.phone_code:
            self.keep_codes(entry)
        return known_already or speaker

    def _namesakes_split(self, entry: PlanEntry) -> str:
        """Sharing it costs nothing if they are two people, and keeps one voice out of two splits."""
        namesake = self.namesake(entry)
        return (namesake.merged_into or namesake).split if namesake else ""

    def _row(self, entry: PlanEntry) -> Speaker | None:
        named = Q(name=entry.speaker) if entry.speaker else Q(name="", dialect=entry.dialect)
        return self._speakers().filter(named | Q(public_id__in=self._public_ids(entry.speaker, entry.dialect))).first()

    def _speakers(self) -> QuerySet[Speaker]:
        speakers = Speaker.objects.filter(campaign_id=self._campaign_id)
        if self._scope == Source.CHATS:
            return speakers.filter(source__key__startswith=Source.CHATS)
        return speakers.filter(source__key=self._scope)

    def _public_ids(self, name: str, dialect: str = "") -> list[uuid.UUID]:
        """The id that a new speaker gets, then any that an earlier version gave: unsalted, or to all spellings.

        They are keyed, so that a tombstone recognises a name without holding it.
        """
        if not name:
            forms = [("speaker", "", dialect)]
        elif self._scope == Source.CHATS:
            forms = [("speaker", fold_cell(name), "")]
        else:
            forms = [("spelled speaker", name, ""), ("speaker", fold_cell(name), "")]
        purpose, *identity = forms[0]
        return [self._keyed_id(f"{purpose} {self._salt}", *identity), *(self._keyed_id(*form) for form in forms)]

    def _keyed_id(self, purpose: str, name: str, dialect: str = "") -> uuid.UUID:
        digest = digests.keyed_digest(purpose, repr((self._first_id, self._scope, name, dialect)), self._key_file)
        return uuid.UUID(bytes=digest[:_UUID_BYTES])
