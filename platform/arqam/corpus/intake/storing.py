"""Storing a batch of an import's recordings: their files, and then their rows in one transaction."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.intake import matching, sources
from arqam.corpus.intake.decoding import Decoded, Unusable
from arqam.corpus.intake.matching import Match
from arqam.corpus.intake.plans import Plan, PlanEntry
from arqam.corpus.intake.reporting.reports import Report
from arqam.corpus.intake.speakers import SourceSpeakers
from arqam.corpus.models import Campaign, Source, Speaker, Take
from arqam.corpus.studies import answers
from arqam.corpus.takes import copies, files, fingerprint_index
from arqam.corpus.takes.filing import CutTake, Filing
from arqam.corpus.takes.processing import cut_again
from arqam.jobs import leases, loose_files
from arqam.jobs.models import JobStatus

# Writing a file is mostly waiting, for the disk or the bucket.
_WRITERS = 4
# What an entry says of its take, and so what is replaced when a stored take is cut again.
_LISTED_FIELDS = (
    "imported_by",
    "path_digests",
    "prompt",
    "given_spans",
    "already_cut",
    "approve_on_arrival",
    "machine_labelled",
)


@dataclass(frozen=True)
class Arrival:
    """An entry's recording, and the unsaved take that it becomes if it is new."""

    decoded: Decoded
    take: Take


@dataclass(frozen=True)
class Stored:
    """What became of an arrival. `is_settled` if its take needs neither cutting nor a reviewer."""

    match: Match
    is_settled: bool


class Store:
    """Stores the batches of one import. It counts withdrawn recordings in `report`, and adds notices to it."""

    def __init__(self, campaign: Campaign, plan: Plan, source: Source, report: Report) -> None:
        self.campaign = campaign
        self.plan = plan
        self.source = source
        self.report = report
        self.speakers = SourceSpeakers(campaign.pk, plan.source_key)
        self.new_take_ids: set[uuid.UUID] = set()

    def store(self, arrivals: list[Arrival], *, checked_at: int) -> list[Stored]:
        """`checked_at` is the `last_withdrawal` from before the arrivals were checked against the withdrawn."""
        digests = [arrival.take.digest for arrival in arrivals]
        # The campaign is checked afterwards, or SQLite would choose an index that holds most of the corpus.
        same_samples = Take.objects.filter(digest__in=digests).values_list("digest", "campaign")
        repeats = {digest for digest, campaign_id in same_samples if campaign_id == self.campaign.pk}
        # A repeat seldom becomes a take, so its file is written only once it turns out to.
        stored, unwritten = self._store(arrivals, checked_at, skipped_digests=repeats)
        if unwritten:
            stored += self._store(unwritten, checked_at, skipped_digests=set())[0]
        return stored

    def _store(
        self, arrivals: list[Arrival], checked_at: int, *, skipped_digests: set[str]
    ) -> tuple[list[Stored], list[Arrival]]:
        """What was stored, and the arrivals that were not, for want of their files."""
        written = [arrival for arrival in arrivals if arrival.take.digest not in skipped_digests]
        contents = {files.key(arrival.take.pk): ContentFile(arrival.decoded.content) for arrival in written}
        with loose_files.writing_many(contents) as keep_files:
            with ThreadPoolExecutor(_WRITERS) as writers:
                list(writers.map(default_storage.save, contents, contents.values()))
            with transaction.atomic():
                keep_files()
                campaign = campaigns.lock_with_speakers(self.campaign.pk)
                wanted = arrivals if copies.last_withdrawal() == checked_at else self._still_wanted(arrivals)
                batch = _Batch(self, campaign, wanted, skipped_digests)
                stored = batch.store()
                loose_files.discard(contents.keys() - {files.key(one.match.take_id) for one in stored})
        return stored, batch.unwritten

    def is_withdrawn(self, recording: Decoded | Unusable) -> bool:
        """Whether its speaker has withdrawn, or anyone who sent its sound."""
        if self.speakers.has_withdrawn(recording.entry):
            return True
        return isinstance(recording, Decoded) and copies.was_withdrawn(recording.identity)

    def _still_wanted(self, arrivals: list[Arrival]) -> list[Arrival]:
        wanted = [arrival for arrival in arrivals if not self.is_withdrawn(arrival.decoded)]
        self.report.withdrawn += len(arrivals) - len(wanted)
        return wanted


class _Batch:
    """One transaction's work. Takes that are like no other are held back, and their rows are inserted together."""

    def __init__(self, store: Store, campaign: Campaign, arrivals: list[Arrival], skipped_digests: set[str]) -> None:
        self.unwritten: list[Arrival] = []
        self._skipped_digests = skipped_digests
        self._store = store
        self._campaign = campaign
        self._arrivals = arrivals
        self._filing = Filing(campaign)
        self._known_digests = copies.stored_digests(arrival.take.digest for arrival in arrivals)
        self._held_back: list[CutTake] = []
        self._held_keys: set[int] = set()
        self._speakers: dict[tuple[str, str], Speaker] = {}
        self._answered: set[tuple[int, str]] = set()
        self._sources: dict[str, Source] = {}

    def store(self) -> list[Stored]:
        stored = [self._add(arrival) for arrival in self._arrivals]
        self._insert_held_back()
        return list(filter(None, stored))

    def _add(self, arrival: Arrival) -> Stored | None:
        decoded = arrival.decoded
        identity = decoded.identity
        is_known = identity.digest in self._known_digests
        self._known_digests.add(identity.digest)
        if is_known or not self._held_keys.isdisjoint(identity.query.probes):
            self._insert_held_back()
        if is_known and (take := self._take_of_same_samples(decoded)):
            return self._meet_again(take, arrival)
        overlaps = fingerprint_index.look_up(identity.query)
        is_like_others = is_known or bool(overlaps)
        same_sound = copies.whole_copies(self._campaign.pk, identity, overlaps) if is_like_others else []
        speaker, take = self._speaker_and_take(decoded, same_sound)
        if take:
            return self._meet_again(take, arrival)
        if identity.digest in self._skipped_digests:
            self.unwritten.append(arrival)
            return None
        self._create(arrival, speaker, is_like_others=is_like_others)
        return Stored(Match.of(decoded, arrival.take, is_new=True), is_settled=arrival.decoded.cut is not None)

    def _take_of_same_samples(self, decoded: Decoded) -> Take | None:
        """The speaker's accepted take of these very samples. Most of a repeated import then needs no search."""
        speaker = self._known_speaker(decoded.entry)
        speaker_id = speaker and speaker.pk
        same_samples = copies.whole_copies(self._campaign.pk, decoded.identity, {})
        accepted = [take for take in same_samples if take.status == JobStatus.DONE and take.speaker_id == speaker_id]
        return self._speaker_and_take(decoded, accepted)[1] if accepted else None

    def _known_speaker(self, entry: PlanEntry) -> Speaker | None:
        return self._speakers.get(entry.speaker_key) or self._store.speakers.find(entry)

    def _create(self, arrival: Arrival, speaker: Speaker, *, is_like_others: bool) -> None:
        take = arrival.take
        take.speaker = speaker
        take.source = self._source_for(take.licence)
        # A word may have been respelled since the import was planned.
        take.prompt = list(map(self._filing.respelled, take.prompt))
        take.due_at = leases.lease_end()
        self._store.new_take_ids.add(take.pk)
        if arrival.decoded.cut is None:
            take.save(force_insert=True)
            return
        ready = CutTake(take, arrival.decoded.cut, arrival.decoded.identity)
        if is_like_others:
            # Splits are given in the table's order.
            self._insert_held_back()
            take.status = JobStatus.RUNNING
            take.save(force_insert=True)
            self._filing.finish_or_refuse(ready)
        else:
            self._held_back.append(ready)
            self._held_keys |= ready.identity.fingerprint.keys

    def _insert_held_back(self) -> None:
        if self._held_back:
            self._filing.create_finished(self._held_back)
        self._held_back = []
        self._held_keys = set()

    def _source_for(self, row_licence: str) -> Source:
        if row_licence not in self._sources:
            store = self._store
            found = sources.for_new_take(store.source, import_licence=store.plan.licence, row_licence=row_licence)
            self._sources[row_licence] = found
        return self._sources[row_licence]

    def _meet_again(self, take: Take, arrival: Arrival) -> Stored:
        """Record what the entry adds to a take that is stored already."""
        source = self._store.source
        decoded = arrival.decoded
        sources.settle(take, source, import_licence=self._store.plan.licence, row_licence=decoded.entry.licence)
        is_new = matching.lost_its_original(take)
        if is_new:
            cut_again(take, **{name: getattr(arrival.take, name) for name in _LISTED_FIELDS})
            self._store.new_take_ids.add(take.pk)
        # Its source may have renamed the file, or brought it before paths were recorded.
        path_digests = arrival.take.path_digests
        if path_digests != take.path_digests and decoded.is_all_of(take) and matching.came_from(take, source):
            Take.objects.filter(pk=take.pk).update(path_digests=path_digests)
        is_settled = not (is_new or take.unfinished or take.needs_review)
        return Stored(Match.of(decoded, take, is_new=is_new), is_settled)

    def _speaker_and_take(self, decoded: Decoded, same_sound: list[Take]) -> tuple[Speaker, Take | None]:
        """The take that holds this recording already, with its speaker. Or else the entry's speaker alone."""
        entry = decoded.entry
        store = self._store
        speaker = self._known_speaker(entry)
        take = matching.stored_take(decoded, same_sound, speaker, store.source, just_stored=store.new_take_ids)
        if take and take.speaker_id != (speaker and speaker.pk):
            return take.speaker, take
        if speaker is None:
            speaker = store.speakers.create(entry, store.source, same_sound)
            take = next((take for take in same_sound if take.speaker == speaker), None)
        # Two names may lead to one speaker, whose split must be given once.
        speaker = next((known for known in self._speakers.values() if known == speaker), speaker)
        self._speakers[entry.speaker_key] = speaker
        self._fill_answers(speaker, entry)
        return speaker, take

    def _fill_answers(self, speaker: Speaker, entry: PlanEntry) -> None:
        given = (speaker.pk, repr(entry.answers))
        if not entry.answers or not speaker.known or given in self._answered:
            return
        self._answered.add(given)
        answers.fill(speaker, entry.answers)
        if not entry.answers.items() <= answers.of_speaker(speaker).items():
            message = _("Speaker %(speaker)s keeps the answers that they already have.")
            self._store.report.add_notice(message % {"speaker": entry.speaker}, entry.speaker)
