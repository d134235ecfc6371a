"""Carrying out an import's plan: each recording is decoded once, then cut and filed like a speaker's take."""

import uuid
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.intake import senders, sources
from arqam.corpus.intake.corrections.comparison import compare
from arqam.corpus.intake.corrections.difference import Difference
from arqam.corpus.intake.cutting import finish_cutting, is_held_elsewhere
from arqam.corpus.intake.decoding import Decoded, Unusable, decoding
from arqam.corpus.intake.inputs import file_names
from arqam.corpus.intake.inputs.input_files import InputFiles
from arqam.corpus.intake.inputs.recordings import Recordings
from arqam.corpus.intake.matching import Match
from arqam.corpus.intake.plans import Plan
from arqam.corpus.intake.readers.chats import codes
from arqam.corpus.intake.reporting import findings
from arqam.corpus.intake.reporting.reports import Report
from arqam.corpus.intake.storing import Arrival, Store
from arqam.corpus.live import cutting_model, load_model
from arqam.corpus.models import Approver, Campaign, ClipStatus, Import, Take
from arqam.corpus.review import queue
from arqam.corpus.review.approval import trusted_on_import
from arqam.corpus.takes import copies
from arqam.corpus.takes.cuts import Cutter
from arqam.corpus.takes.indexing import ensure_indexed

# A batch ends at either. They bound its memory, and the time for which it holds up other writers.
_BATCH_ENTRIES = 64
_BATCH_SECONDS = 120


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
    # A missing model stops the import before anything is stored.
    if model := cutting_model(campaign):
        load_model(model)
    ensure_indexed(campaign.takes.all())
    if plan.is_chat and not plan.note_digests:
        # The first release stored its previews without them.
        names = [entry.file for entry in plan.entries]
        plan = replace(plan, note_digests=codes.note_digests(files, names, campaign.key_file))
    importer = _Importer(campaign, plan, job, approve=approve, on_wait=on_wait)
    with decoding(Recordings(files), plan.entries, importer.cutter) as recordings:
        while handled := importer.import_batch(recordings):
            for _entry in range(handled):
                on_entry()
    importer.finish_remaining()
    with transaction.atomic():
        campaigns.lock(campaign.pk)
        report = importer.final_report(corrected)
        on_report(report)
    return report


class _Importer:
    """One run through a plan."""

    def __init__(
        self,
        campaign: Campaign,
        plan: Plan,
        job: Import | None,
        *,
        approve: bool,
        on_wait: Callable[[], object],
    ) -> None:
        self._campaign = campaign
        self._plan = plan
        self._job = job
        self._approve = approve
        self._on_wait = on_wait
        self._source = sources.open_for(campaign, plan)
        if job:
            Import.objects.filter(pk=job.pk).update(source=self._source)
        self._matches: list[Match] = []
        self._left_for_last: list[Match] = []
        self._report = replace(findings.begin(plan), source_name=self._source.name)
        self._store = Store(campaign, plan, self._source, self._report)

    def cutter(self) -> Cutter:
        return Cutter(Campaign.with_deleted.get(pk=self._campaign.pk))

    def import_batch(self, recordings: Iterator[Decoded | Unusable]) -> int:
        """Import the next few entries, and return how many. One that cannot be stored is reported."""
        last_withdrawal = copies.last_withdrawal()
        arrivals: list[Arrival] = []
        handled = 0
        for recording in islice(recordings, _BATCH_ENTRIES):
            handled += 1
            if last_withdrawal and self._store.is_withdrawn(recording):
                self._report.withdrawn += 1
            elif isinstance(recording, Unusable):
                self._report.add_problem(recording.entry.place, recording.cause, recording.entry.speaker)
            else:
                arrivals.append(Arrival(recording, self._new_take(recording)))
            if sum(arrival.decoded.seconds for arrival in arrivals) >= _BATCH_SECONDS:
                break
        if arrivals:
            for stored in self._store.store(arrivals, checked_at=last_withdrawal):
                self._matches.append(stored.match)
                if not stored.is_settled:
                    self._settle_now_or_later(stored.match)
        return handled

    def finish_remaining(self) -> None:
        for match in self._left_for_last:
            self._settle(match)

    def final_report(self, corrected: Sequence[Difference]) -> Report:
        """Report what is stored now, since someone may have withdrawn meanwhile. Call with the campaign locked."""
        report = self._report
        for difference in corrected:
            report.add_corrected(difference.line, *difference.speakers)
        for line, *names in senders.remember(self._plan, self._store.speakers):
            report.add_notice(line, *names)
        comparison = compare(self._campaign, self._plan, self._matches, self._source)
        findings.add_matches(report, self._matches, comparison, self._store.speakers)
        if self._approve:
            self._report_misheard(comparison.takes.keys())
        self._report_source(list(comparison.takes.values()))
        return report

    def _new_take(self, decoded: Decoded) -> Take:
        entry = decoded.entry
        return Take(
            campaign=self._campaign,
            imported_by=self._job,
            digest=decoded.identity.digest,
            seconds=decoded.seconds,
            path_digests=file_names.keyed_endings(entry.name, self._campaign.key_file),
            prompt=entry.prompt,
            given_spans=entry.spans,
            already_cut=entry.already_cut,
            approve_on_arrival=self._approve and not entry.unconfirmed,
            machine_labelled=entry.machine_labelled,
            licence=entry.licence,
        )

    def _settle_now_or_later(self, match: Match) -> None:
        if is_held_elsewhere(match.take_id):
            self._left_for_last.append(match)
        else:
            self._settle(match)

    def _settle(self, match: Match) -> None:
        """Have a take cut if it is not yet, and approve one that was there before if that is asked for."""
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
