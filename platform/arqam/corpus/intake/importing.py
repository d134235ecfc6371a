"""Carrying out an import's plan, through the same pipeline as a speaker's take."""

import uuid
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.intake import matching, senders, sources
from arqam.corpus.intake.corrections.comparison import compare
from arqam.corpus.intake.corrections.difference import Difference
from arqam.corpus.intake.cutting import finish_cutting, is_held_elsewhere
from arqam.corpus.intake.inputs import file_names
from arqam.corpus.intake.inputs.input_files import InputFiles
from arqam.corpus.intake.inputs.recordings import Recordings
from arqam.corpus.intake.matching import Decoded, Match
from arqam.corpus.intake.plans import Plan, PlanEntry
from arqam.corpus.intake.readers.chats import codes
from arqam.corpus.intake.reporting import findings
from arqam.corpus.intake.reporting.reports import Report
from arqam.corpus.intake.second_core import HandOver, second_core
from arqam.corpus.intake.speakers import SourceSpeakers
from arqam.corpus.live import cutting_model, load_model
from arqam.corpus.models import Approver, Campaign, ClipStatus, Import, Speaker, Take, Tombstone
from arqam.corpus.review import queue
from arqam.corpus.review.approval import trusted_on_import
from arqam.corpus.studies import answers
from arqam.corpus.takes import copies
from arqam.corpus.takes.indexing import ensure_indexed
from arqam.corpus.takes.processing import cut_again
from arqam.corpus.takes.refusals import explain
from arqam.corpus.takes.submission import store_original, store_take
from arqam.errors import Refused
from recognizer.errors import UnusableAudio

_MIN_ENTRIES_FOR_SECOND_CORE = 200
# Storing is a third of the work, so beside a second core this process cuts only every third take.
_CUT_HERE_EVERY = 3


def import_plan(
    campaign: Campaign,
    files: InputFiles,
    plan: Plan,
    *,
    approve: bool,
    job: Import | None = None,
    corrected: Sequence[Difference] = (),
    on_entry: Callable[[], object],
    on_wait: Callable[[], object] = lambda: None,
    on_report: Callable[[Report], object] = lambda _report: None,
) -> Report:
    """Import what the plan lists. What is there already is left alone, and what was cut short is finished.

    The new takes are `job`'s. `corrected` has the corrections that were made first, for the report.
    `on_wait` is called while another process holds up a take.
    `on_report` is called with the campaign locked, so that no withdrawal comes between a report and storing it.
    """
    if model := cutting_model(campaign):
        load_model(model)
    ensure_indexed(campaign.takes.all())
    if plan.is_chat and not plan.note_digests:
        # The first release stored its previews without them.
        names = [entry.file for entry in plan.entries]
        plan = replace(plan, note_digests=codes.note_digests(files, names, campaign.key_file))
    importer = _Importer(campaign, files, plan, job, approve=approve, on_wait=on_wait)
    is_large = len(plan.entries) >= _MIN_ENTRIES_FOR_SECOND_CORE
    with second_core() if is_large else nullcontext() as hand_over:
        for number, entry in enumerate(plan.entries):
            cut_here = number % _CUT_HERE_EVERY == 0
            importer.import_entry(entry, None if cut_here else hand_over)
            on_entry()
    importer.finish_remaining()
    with transaction.atomic():
        campaigns.lock(campaign.pk)
        report = importer.final_report(corrected)
        on_report(report)
    return report


class _Withdrawn(Exception):
    """The entry's speaker or recording has been withdrawn."""


class _Importer:
    """One run through a plan."""

    def __init__(
        self,
        campaign: Campaign,
        files: InputFiles,
        plan: Plan,
        job: Import | None,
        *,
        approve: bool,
        on_wait: Callable[[], object],
    ) -> None:
        self._campaign = campaign
        self._recordings = Recordings(files)
        self._plan = plan
        self._job = job
        self._approve = approve
        self._on_wait = on_wait
        self._speakers = SourceSpeakers(campaign.pk, plan.source_key)
        self._source = sources.open_for(campaign, plan)
        if job:
            Import.objects.filter(pk=job.pk).update(source=self._source)
        self._matches: list[Match] = []
        self._just_stored: set[uuid.UUID] = set()
        self._left_for_last: list[Match] = []
        self._report = replace(findings.begin(plan), source_name=self._source.name)

    def import_entry(self, entry: PlanEntry, hand_over: HandOver | None) -> None:
        """Store a recording and cut it, or hand it over to be cut. One that cannot be stored is reported."""
        try:
            match, speaker = self._store(entry)
        except _Withdrawn:
            self._report.withdrawn += 1
        except UnusableAudio as error:
            self._report.add_problem(entry.place, explain(error.code), entry.speaker)
        except Refused as error:
            self._report.add_problem(entry.place, error, entry.speaker)
        else:
            self._matches.append(match)
            self._cut_now_or_later(match, speaker, hand_over)

    def finish_remaining(self) -> None:
        for match in self._left_for_last:
            self._cut(match)

    def final_report(self, corrected: Sequence[Difference]) -> Report:
        """Report what is stored now, since someone may have withdrawn meanwhile. Call with the campaign locked."""
        report = self._report
        for difference in corrected:
            report.add_corrected(difference.line, *difference.speakers)
        for line, *names in senders.remember(self._plan, self._speakers):
            report.add_notice(line, *names)
        comparison = compare(self._campaign, self._plan, self._matches, self._source)
        findings.add_matches(report, self._matches, comparison, self._speakers)
        if self._approve:
            self._report_misheard(comparison.takes.keys())
        self._report_source(list(comparison.takes.values()))
        return report

    def _store(self, entry: PlanEntry) -> tuple[Match, Speaker]:
        if self._speakers.has_withdrawn(entry):
            raise _Withdrawn
        decoded = matching.decode_entry(self._recordings, entry)
        withdrawal_count = Tombstone.objects.count()
        if copies.was_withdrawn(decoded.identity):
            raise _Withdrawn
        with store_original(uuid.uuid4(), decoded.content) as original, transaction.atomic():
            campaigns.lock(self._campaign.pk)
            someone_just_withdrew = Tombstone.objects.count() != withdrawal_count
            if self._speakers.has_withdrawn(entry):
                raise _Withdrawn
            if someone_just_withdrew and copies.was_withdrawn(decoded.identity):
                raise _Withdrawn
            speaker, take = self._speaker_and_take(decoded)
            licences = {"import_licence": self._plan.licence, "row_licence": entry.licence}
            if take:
                sources.settle(take, self._source, **licences)
                is_new = matching.lost_its_original(take)
                if is_new:
                    cut_again(take, **self._take_fields(decoded.entry))
                self._update_path(take, decoded)
            else:
                is_new = True
                source = sources.for_new_take(self._source, **licences)
                fields = self._take_fields(decoded.entry)
                take = store_take(speaker, original, decoded.audio, source=source, licence=entry.licence, **fields)
        if is_new:
            self._just_stored.add(take.pk)
        return Match.of(decoded, take, is_new=is_new), speaker

    def _take_fields(self, entry: PlanEntry) -> dict[str, Any]:
        return {
            "imported_by": self._job,
            "path_digests": file_names.keyed_endings(entry.name, self._campaign.key_file),
            "prompt": entry.prompt,
            "given_spans": entry.spans,
            "already_cut": entry.already_cut,
            "approve_on_arrival": self._approve and not entry.unconfirmed,
            "machine_labelled": entry.machine_labelled,
        }

    def _update_path(self, take: Take, decoded: Decoded) -> None:
        """Its source may have renamed the file, or brought it before paths were recorded."""
        path_digests = file_names.keyed_endings(decoded.entry.name, self._campaign.key_file)
        if path_digests != take.path_digests and decoded.is_all_of(take) and matching.came_from(take, self._source):
            Take.objects.filter(pk=take.pk).update(path_digests=path_digests)

    def _fill_answers(self, speaker: Speaker, entry: PlanEntry) -> None:
        if not entry.answers or not speaker.known:
            return
        answers.fill(speaker, entry.answers)
        if not entry.answers.items() <= answers.of_speaker(speaker).items():
            message = _("Speaker %(speaker)s keeps the answers that they already have.")
            self._report.add_notice(message % {"speaker": entry.speaker}, entry.speaker)

    def _speaker_and_take(self, decoded: Decoded) -> tuple[Speaker, Take | None]:
        """The take that holds this recording already, with its speaker. Or else the entry's speaker alone."""
        entry = decoded.entry
        same_sound = copies.takes_with_sound(self._campaign.pk, decoded.identity)
        speaker = self._speakers.find(entry)
        take = matching.stored_take(decoded, same_sound, speaker, self._source, just_stored=self._just_stored)
        if take and take.speaker != speaker:
            return take.speaker, take
        if speaker is None:
            speaker = self._speakers.create(entry, self._source, same_sound)
            take = next((take for take in same_sound if take.speaker == speaker), None)
        self._fill_answers(speaker, entry)
        return speaker, take

    def _cut_now_or_later(self, match: Match, speaker: Speaker, hand_over: HandOver | None) -> None:
        if not speaker.split:
            # A speaker's first take is cut at once, so that splits follow the table's order.
            self._cut(match)
        elif hand_over and match.is_new:
            hand_over(match.take_id)
            self._left_for_last.append(match)
        elif is_held_elsewhere(match.take_id):
            self._left_for_last.append(match)
        else:
            self._cut(match)

    def _cut(self, match: Match) -> None:
        take = finish_cutting(match.take_id, self._on_wait)
        if take is None or match.is_new or match.entry.unconfirmed:
            return
        if self._approve and take.prompt == match.entry.prompt:
            _approve_pending(take)

    def _report_misheard(self, take_ids: Collection[uuid.UUID]) -> None:
        """Count the clips approved on the importer's word, though the model disagrees."""
        approved = self._campaign.clips.filter(status=ClipStatus.APPROVED, approver=Approver.IMPORT)
        # A clip has no confidence if no model listened to it.
        disputed = approved.exclude(confidence=None).exclude(heard=F("label"))
        in_this_import = [take_id for take_id in disputed.values_list("take_id", flat=True) if take_id in take_ids]
        if in_this_import:
            message = _(
                "Approved clips that the model heard as another word, or as none: %(count)d. "
                "Check them in the review grid, under “Suspect labels”."
            )
            self._report.add_notice(message % {"count": len(in_this_import)})

    def _report_source(self, takes: list[Take]) -> None:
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
def _approve_pending(imported: Take) -> None:
    """Importing again with `--approve` approves what nobody has looked at."""
    campaigns.lock(imported.campaign_id)
    if take := Take.objects.filter(pk=imported.pk, needs_review=True, reviews=None).first():
        pending = take.clips.filter(status=ClipStatus.PENDING)
        trusted = [clip.pk for clip in pending if trusted_on_import(take, take.speaker, clip)]
        take.clips.filter(pk__in=trusted).update(status=ClipStatus.APPROVED, approver=Approver.IMPORT)
        queue.refresh(take.id)
