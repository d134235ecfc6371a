"""Planning an import and carrying it out, through the same pipeline as a speaker's take."""

import hashlib
import uuid
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.intake import plans, sources, tables, whatsapp
from arqam.corpus.intake.cutting import finish_cutting
from arqam.corpus.intake.findings import Report
from arqam.corpus.intake.folders import Folder
from arqam.corpus.intake.plans import Entry, Plan
from arqam.corpus.intake.second_core import HandOver, second_core
from arqam.corpus.intake.speakers import Roster
from arqam.corpus.live import cutting_model, load_model
from arqam.corpus.models import Approver, Campaign, ClipStatus, Speaker, Take, Tombstone
from arqam.corpus.review import queue
from arqam.corpus.review.approval import trusted_on_import
from arqam.corpus.spelling import without_nul
from arqam.corpus.takes import copies
from arqam.corpus.takes.indexing import ensure_indexed
from arqam.corpus.takes.refusals import explain
from arqam.corpus.takes.submission import store_original, store_take, usable_audio
from arqam.errors import Refused
from arqam.jobs.models import JobStatus
from recognizer.errors import UnusableAudio

# Its lines go with the source into every release.
CREDITS = "credits.txt"

_WORTH_A_SECOND_CORE = 200
_MAX_CREDITS_BYTES = 2**20


def make_plan(
    campaign: Campaign, folder: Folder, *, name: str, identity: str, pattern: str = "", licence: str = ""
) -> Plan:
    """Imports with the same `identity` are one source, and share their speakers. A chat is known by its notes."""
    plan = Plan(name[:200], hashlib.sha256(identity.encode(errors="replace")).hexdigest(), licence=licence)
    plan.credit = _credit(folder)
    if pattern:
        described = plans.from_pattern(folder, pattern, plan)
    elif chat := _chat_in(folder):
        described = whatsapp.from_chat(folder, chat, plan)
    else:
        described = plans.from_tables(folder, plan)
    plans.fill(plan, campaign, described)
    if not plan.entries and not plan.problems:
        raise Refused(_("There are no recordings to import."))
    return plan


def _credit(folder: Folder) -> str:
    names = [name for name in folder if name.rpartition("/")[2] == CREDITS]
    texts = [tables.as_text(name, folder[name].read(_MAX_CREDITS_BYTES)).strip() for name in names]
    return without_nul("\n".join(texts))


def _chat_in(folder: Folder) -> str | None:
    table_names = [name for name in folder if name.lower().endswith(tables.SUFFIXES)]
    if any("metadata" in name for name in table_names):
        return None
    return whatsapp.find_chat(folder, with_notes=bool(table_names))


def carry_out(
    campaign: Campaign,
    folder: Folder,
    plan: Plan,
    *,
    approve: bool,
    on_entry: Callable[[], object],
    on_report: Callable[[Report], object] = lambda _report: None,
) -> Report:
    """Import what the plan lists. What is there already is left alone, and what was cut short is finished.

    `on_report` is called with the campaign locked, so that no withdrawal comes between a report and storing it.
    """
    if model := cutting_model(campaign):
        load_model(model)
    ensure_indexed(campaign.takes.all())
    if plan.is_chat and not plan.note_marks:
        plan.note_marks = whatsapp.note_marks(folder, [entry.file for entry in plan.entries])
    importer = _Importer(campaign, folder, plan, approve=approve)
    with second_core() if len(plan.entries) >= _WORTH_A_SECOND_CORE else nullcontext() as hand_over:
        for number, entry in enumerate(plan.entries):
            # Storing is a third of the work, so this process cuts only every third take.
            importer.take_in(entry, hand_over if number % 3 else None)
            on_entry()
    importer.finish_handed_over()
    with transaction.atomic():
        campaigns.lock(campaign.pk)
        report = importer.final_report()
        on_report(report)
    return report


class _Withdrawn(Exception):
    pass


@dataclass(frozen=True)
class _Stored:
    entry: Entry
    take_id: uuid.UUID
    is_new: bool
    truncated: bool
    # A speaker's first take is cut at once, so that splits follow the table's order.
    has_split: bool


class _Importer:
    """One run through a plan."""

    def __init__(self, campaign: Campaign, folder: Folder, plan: Plan, *, approve: bool) -> None:
        self._campaign = campaign
        self._folder = folder
        self._plan = plan
        self._approve = approve
        self._roster = Roster(campaign.pk, plan.source_key)
        self._source = sources.open_for(campaign, plan)
        self._stored: list[_Stored] = []
        self._handed_over: list[_Stored] = []
        self._report = Report(
            problems=list(plan.problems),
            notices=list(plan.notices),
            about=dict(plan.about),
            withdrawn=plan.withdrawn,
            source_name=self._source.name,
            speaker_scope=plan.source_key,
        )

    def take_in(self, entry: Entry, hand_over: HandOver | None) -> None:
        try:
            stored = self._store(entry)
        except _Withdrawn:
            self._report.withdrawn += 1
        except UnusableAudio as error:
            self._report.add_problem(entry.place, explain(error.code), entry.speaker)
        except Refused as error:
            self._report.add_problem(entry.place, error, entry.speaker)
        else:
            self._stored.append(stored)
            if hand_over and stored.is_new and stored.has_split:
                hand_over(stored.take_id)
                self._handed_over.append(stored)
            else:
                self._cut(stored)

    def finish_handed_over(self) -> None:
        for stored in self._handed_over:
            self._cut(stored)

    def final_report(self) -> Report:
        """Call with the campaign locked. It tells what is stored now, since someone may have withdrawn meanwhile."""
        report = self._report
        needed = ("status", "error_code", "prompt", "licence", "source__licence", "speaker__split", "speaker__name")
        rows = Take.objects.select_related("speaker", "source").only(*needed)
        takes = rows.in_bulk([stored.take_id for stored in self._stored])
        for stored in self._stored:
            if take := takes.get(stored.take_id):
                self._tell_of(stored, take)
            else:
                report.withdrawn += 1
        report.forget(self._roster.withdrawn_among(name for names in report.about.values() for name in names))
        self._tell_of_source(list(takes.values()))
        return report

    def _store(self, entry: Entry) -> _Stored:
        if self._roster.has_withdrawn(entry):
            raise _Withdrawn
        data = self._folder[entry.file].read(settings.MAX_AUDIO_BYTES)
        audio = usable_audio(data)
        identity = copies.identify(audio)
        withdrawals = Tombstone.objects.count()
        if copies.was_withdrawn(self._campaign, identity):
            raise _Withdrawn
        with store_original(uuid.uuid4(), data) as original, transaction.atomic():
            campaigns.lock(self._campaign.pk)
            someone_just_withdrew = Tombstone.objects.count() != withdrawals
            if self._roster.has_withdrawn(entry):
                raise _Withdrawn
            if someone_just_withdrew and copies.was_withdrawn(self._campaign, identity):
                raise _Withdrawn
            speaker, known = self._place(entry, copies.takes_with_sound(self._campaign.pk, identity))
            if known:
                sources.settle(known, self._source, stated=self._plan.licence, own=entry.licence)
            take = known or store_take(
                speaker,
                original,
                audio,
                source=sources.home_for(self._source, stated=self._plan.licence, own=entry.licence),
                prompt=entry.prompt,
                approve_on_arrival=self._approve,
                already_cut=len(entry.prompt) == 1,
                licence=entry.licence,
                machine_labelled=entry.machine_labelled,
            )
        return _Stored(entry, take.pk, is_new=not known, truncated=audio.truncated, has_split=bool(speaker.split))

    def _place(self, entry: Entry, same_sound: list[Take]) -> tuple[Speaker, Take | None]:
        """The entry's speaker, and the take that holds this recording of theirs already."""
        speaker = self._roster.find(entry)
        own = [take for take in same_sound if take.speaker == speaker]
        # A row whose name an earlier import of this source did not read, or read where this one does not.
        own += [take for take in same_sound if self._differs_in_being_named(take.speaker, entry)]
        if own:
            return own[0].speaker, own[0]
        speaker = speaker or self._roster.create(entry, self._source, same_sound)
        return speaker, next((take for take in same_sound if take.speaker == speaker), None)

    def _differs_in_being_named(self, speaker: Speaker, entry: Entry) -> bool:
        return speaker.source_id == self._source.pk and speaker.known != bool(entry.speaker)

    def _cut(self, stored: _Stored) -> None:
        take = finish_cutting(stored.take_id)
        if take is None or stored.is_new:
            return
        if self._approve and take.prompt == stored.entry.prompt:
            _approve_pending(take)

    def _tell_of(self, stored: _Stored, take: Take) -> None:
        report = self._report
        entry = stored.entry
        if take.status != JobStatus.DONE:
            report.add_problem(entry.place, explain(take.error_code), entry.speaker)
            return
        if take.prompt != entry.prompt:
            message = _("The same recording is already in the corpus, labelled “%(label)s”.")
            report.add_problem(entry.place, message % {"label": " ".join(take.prompt)}, entry.speaker)
            return
        report.imported += stored.is_new
        report.already_there += not stored.is_new
        if stored.truncated:
            message = _("The file is cut short. What could be read of it waits for a reviewer.")
            report.add_notice(f"{entry.place}: {message}", entry.speaker)
        if entry.speaker and not take.speaker.name:
            message = _("Recordings of speaker %(speaker)s were imported before with no speaker, and stay so.")
            report.add_notice(message % {"speaker": entry.speaker}, entry.speaker)
        elif entry.split and take.speaker.split != entry.split:
            message = _("Speaker %(speaker)s stays in the split they already have.")
            report.add_notice(message % {"speaker": entry.speaker}, entry.speaker)

    def _tell_of_source(self, takes: list[Take]) -> None:
        report = self._report
        source = self._source
        source.refresh_from_db()
        licences = [take.source.licence for take in takes if take.source and not take.licence]
        if source.blocked:
            report.add_notice(_("This source has been blocked."))
        if self._plan.licence and set(licences) - {self._plan.licence}:
            report.add_notice(_("Recordings that another source had brought before keep its licence, or lack of one."))
        if not source.licence and "" in licences:
            report.add_notice(_("No licence is recorded for this source. An admin can add one on the campaign's page."))
        elif waiting := sources.unlicensed_takes(source).count():
            message = _("Takes of this source that wait for an admin to confirm their licence: %(count)d.")
            report.add_notice(message % {"count": waiting})


@transaction.atomic
def _approve_pending(stored: Take) -> None:
    """Importing again with `--approve` approves what nobody has looked at."""
    campaigns.lock(stored.campaign_id)
    if take := Take.objects.filter(pk=stored.pk, needs_review=True, reviews=None).first():
        pending = take.clips.filter(status=ClipStatus.PENDING)
        trusted = [clip.pk for clip in pending if trusted_on_import(take, take.speaker, clip)]
        take.clips.filter(pk__in=trusted).update(status=ClipStatus.APPROVED, approver=Approver.IMPORT)
        queue.refresh(take.id)
