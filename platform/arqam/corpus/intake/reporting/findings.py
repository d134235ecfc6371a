"""What a report says of the recordings that are stored, alike in a preview and after an import."""

from django.utils.translation import gettext as _

from arqam.corpus.intake.corrections.comparison import Comparison
from arqam.corpus.intake.matching import Match
from arqam.corpus.intake.plans import Plan, PlanEntry
from arqam.corpus.intake.reporting.reports import Report
from arqam.corpus.intake.speakers import SourceSpeakers
from arqam.corpus.models import Speaker, Take
from arqam.corpus.takes.refusals import explain
from arqam.errors import ErrorCode
from arqam.jobs.models import JobStatus


def begin(plan: Plan) -> Report:
    """A report that says what the plan does."""
    return Report(
        problems=list(plan.problems),
        notices=list(plan.notices),
        about=dict(plan.about),
        withdrawn=plan.withdrawn,
        language=plan.language,
        source_name=plan.source_name,
        speaker_scope=plan.source_key,
    )


def add_matches(report: Report, matches: list[Match], comparison: Comparison, speakers: SourceSpeakers) -> None:
    """Count or report each match, list the differences, and leave out whoever has withdrawn meanwhile."""
    for match in matches:
        take = comparison.takes.get(match.take_id)
        if take is None:
            report.withdrawn += 1
        elif cause := _fault(match, take, comparison):
            report.add_problem(match.entry.place, cause, match.entry.speaker)
        else:
            own = comparison.listed_speakers[match.entry.speaker_key]
            add_recording(report, match.entry, own, is_new=match.is_new, truncated=match.truncated)
    for difference in comparison.differences:
        if difference.correct:
            report.add_difference(difference.line, difference.key, *difference.speakers)
            if difference.moved_take:
                report.moves[difference.moved_take] = difference.speakers[0]
        else:
            report.add_notice(difference.line, *difference.speakers)
    report.forget(speakers.withdrawn_among(report.mentioned))


def add_recording(report: Report, entry: PlanEntry, speaker: Speaker | None, *, is_new: bool, truncated: bool) -> None:
    """Count a good recording, and say where it is not treated as its table asked."""
    if is_new:
        report.imported += 1
    else:
        report.already_there += 1
    if truncated:
        message = _("The file is cut short. What could be read of it waits for a reviewer.")
        report.add_notice(f"{entry.place}: {message}", entry.speaker)
    if speaker and speaker.split and entry.split not in ("", speaker.split):
        message = _("Speaker %(speaker)s stays in the split they already have: %(split)s.")
        report.add_notice(message % {"speaker": entry.speaker, "split": speaker.get_split_display()}, entry.speaker)


def labelled_otherwise(prompt: list[str]) -> str:
    return _("The same recording is already in the corpus, labelled “%(label)s”.") % {"label": " ".join(prompt)}


def _fault(match: Match, take: Take, comparison: Comparison) -> str:
    if take.status != JobStatus.DONE and not take.unfinished:
        return explain(take.error_code)
    if take.pk in comparison.compared or match.is_new:
        return ""
    if take.prompt != match.entry.prompt:
        return labelled_otherwise(take.prompt)
    if match.entry.speaker and comparison.listed_speakers[match.entry.speaker_key] != take.speaker:
        return explain(ErrorCode.DUPLICATE)
    return ""
