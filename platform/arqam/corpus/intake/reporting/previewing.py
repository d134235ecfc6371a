"""What an import would do. Every file is decoded and looked up, and nothing is stored."""

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.translation import gettext as _

from arqam.corpus.intake import matching, sources
from arqam.corpus.intake.corrections.comparison import compare
from arqam.corpus.intake.decoding import Decoded, Unusable, decoding
from arqam.corpus.intake.inputs.input_files import InputFiles
from arqam.corpus.intake.inputs.recordings import Recordings
from arqam.corpus.intake.matching import Match
from arqam.corpus.intake.plans import Plan, PlanEntry
from arqam.corpus.intake.reporting import findings
from arqam.corpus.intake.reporting.reports import Report
from arqam.corpus.intake.speakers import SourceSpeakers
from arqam.corpus.models import Campaign, Speaker, Split, Take
from arqam.corpus.takes import copies
from arqam.corpus.takes.refusals import explain
from arqam.errors import ErrorCode, Refused
from arqam.jobs.models import JobStatus


@dataclass(frozen=True)
class Preview:
    """The report that the import would make, and the entries whose recordings are stored already."""

    report: Report
    matches: list[Match]


def preview(campaign: Campaign, files: InputFiles, plan: Plan, *, on_entry: Callable[[], object]) -> Preview:
    """Raises `Refused` if the source takes no import."""
    previewer = _Previewer(campaign, plan)
    with decoding(Recordings(files), plan.entries) as recordings:
        for recording in recordings:
            previewer.look_at(recording)
            on_entry()
    return previewer.finish()


class _Previewer:
    """One run through a plan."""

    def __init__(self, campaign: Campaign, plan: Plan) -> None:
        self._campaign = campaign
        self._plan = plan
        self._speakers = SourceSpeakers(campaign.pk, plan.source_key)
        self._source = sources.find(campaign, plan)
        self._report = findings.begin(plan)
        self._matches: list[Match] = []
        # The first entry with each new recording, by the digest of its samples.
        self._first: dict[str, PlanEntry] = {}

    def look_at(self, recording: Decoded | Unusable) -> None:
        entry = recording.entry
        if self._speakers.has_withdrawn(entry):
            self._report.withdrawn += 1
        elif isinstance(recording, Unusable):
            self._report.add_problem(entry.place, recording.cause, entry.speaker)
        else:
            try:
                self._look_up(recording)
            except Refused as error:
                self._report.add_problem(entry.place, error, entry.speaker)

    def finish(self) -> Preview:
        comparison = compare(self._campaign, self._plan, self._matches, self._source)
        findings.add_matches(self._report, self._matches, comparison, self._speakers)
        if self._source:
            self._report.source_name = self._source.name
            listed = {*map(str, comparison.compared), *self._plan.withdrawn_takes}
            self._report.unlisted = sources.takes_of(self._source).count() - len(listed)
        return Preview(self._report, self._matches)

    def _look_up(self, decoded: Decoded) -> None:
        if copies.was_withdrawn(decoded.identity):
            self._report.withdrawn += 1
            return
        same_sound = copies.takes_with_sound(self._campaign.pk, decoded.identity)
        speaker = self._speakers.find(decoded.entry) or self._speakers.same_person(decoded.entry, same_sound)
        take = matching.stored_take(decoded, same_sound, speaker, self._source)
        if take and not matching.lost_its_original(take):
            self._matches.append(Match.of(decoded, take))
        else:
            self._add_new(decoded, speaker, same_sound)

    def _add_new(self, decoded: Decoded, speaker: Speaker | None, same_sound: list[Take]) -> None:
        entry = decoded.entry
        first = self._first.setdefault(decoded.identity.digest, entry)
        if first.speaker != entry.speaker or any(take.status == JobStatus.DONE for take in same_sound):
            raise Refused(explain(ErrorCode.DUPLICATE))
        if first.prompt != entry.prompt:
            raise Refused(findings.labelled_otherwise(first.prompt))
        findings.add_recording(self._report, entry, speaker, is_new=first is entry, truncated=decoded.truncated)
        if decoded.identity.starter_digest and entry.split in (Split.VALIDATION, Split.TEST):
            message = _("The starter models trained on speaker %(speaker)s, so no score will count that voice.")
            self._report.add_notice(message % {"speaker": entry.speaker}, entry.speaker)
