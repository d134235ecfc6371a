"""What to collect next."""

import math
from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _

from arqam.corpus.dialects import dialect_name
from arqam.corpus.models import Split
from arqam.corpus.speakers import SPLIT_SHARES
from arqam.dashboards.panels.coverage import Coverage
from arqam.dashboards.panels.parts.panel import ROWS_OF_A_LONG_TABLE, Column, Kind, Panel, Row, lazy_rows
from arqam.training.evaluation import results
from arqam.training.evaluation.results import Results
from arqam.training.models import Evaluation
from recognizer.evaluation.intervals import FEWEST_SPEAKERS, Score

_WORDS_LISTED = 3
# A word is scarce in a dialect below this share of the clips of its commonest word.
_SCARCE_SHARE = 0.75
# A dialect that is recognised worse than the rest should grow by this share of its speakers.
_WEAK_DIALECT_GROWTH = 0.5


@dataclass(frozen=True)
class _Need:
    """What one dialect lacks. `short_of_target` and `short_of_judging` are numbers of speakers."""

    dialect: str
    speakers: int
    score: Score | None
    is_weak: bool
    short_of_target: int
    short_of_judging: int

    @property
    def speakers_wanted(self) -> int:
        growth = int(self.speakers * _WEAK_DIALECT_GROWTH) if self.is_weak else 0
        return max(self.short_of_target, self.short_of_judging, growth)

    @property
    def rank(self) -> tuple[bool, int, int, str]:
        """Sorts the most needed first."""
        return (not self.is_weak, -self.short_of_target, -self.speakers_wanted, self.dialect)

    @property
    def reasons(self) -> list[str]:
        reasons = []
        if self.is_weak:
            reasons.append(_("Recognised worse than the rest"))
        if self.short_of_target:
            reasons.append(_("Short of its target"))
        if self.short_of_judging:
            reasons.append(_("Too few test speakers to judge"))
        return reasons


def collect_next(coverage: Coverage, evaluation: Evaluation | None) -> Panel:
    """The dialects, most needed first, going by their targets and by an evaluation on the test speakers."""
    campaign = coverage.campaign
    tested = results.of(evaluation).words if evaluation else None
    groups = tested.by(results.trait_of(campaign, "dialect")) if tested else {}
    overall_accuracy = float(tested.right.mean()) if tested else 0.0
    needs = [_need(coverage, dialect, groups.get(dialect), overall_accuracy) for dialect in coverage.wanted_dialects]
    columns = [
        Column(_("Dialect")),
        Column(_("Speakers"), Kind.NUMBER),
        Column(_("More wanted"), Kind.NUMBER),
        Column(_("Test"), Kind.SCORE),
        Column(_("Words")),
        Column(_("Why")),
    ]

    def row(need: _Need) -> Row:
        words = " · ".join(_words_needed(coverage, need.dialect, groups.get(need.dialect)))
        reasons = " · ".join(need.reasons)
        name = dialect_name(need.dialect)
        return [name, need.speakers, need.speakers_wanted, need.score, words or None, reasons or None]

    rows = lazy_rows(sorted(needs, key=lambda need: need.rank), row)
    note = _("Most needed first. The words are those that a dialect has fewest clips of, or that fail most in it.")
    if tested:
        note += " " + _("The accuracies are those of %(model)s.") % {"model": evaluation}
    return Panel("next", _("Collect next"), columns, rows, note, layout="wide", most_rows=ROWS_OF_A_LONG_TABLE)


def _need(coverage: Coverage, dialect: str, tested: Results | None, overall_accuracy: float) -> _Need:
    speakers = coverage.speakers[dialect]
    score = tested.score() if tested else None
    missing_test_speakers = max(0, FEWEST_SPEAKERS - coverage.test_speakers[dialect])
    return _Need(
        dialect=dialect,
        speakers=speakers,
        score=score,
        is_weak=_is_surely_below(score, overall_accuracy),
        short_of_target=max(0, coverage.campaign.targets.get(dialect, 0) - speakers),
        short_of_judging=math.ceil(missing_test_speakers / SPLIT_SHARES[Split.TEST]),
    )


def _is_surely_below(score: Score | None, accuracy: float) -> bool:
    if score is None or score.high is None:
        return False
    return score.high < accuracy


def _words_needed(coverage: Coverage, dialect: str, tested: Results | None) -> list[str]:
    """The words that are scarcest in a dialect, or that fail most in it."""
    words = coverage.campaign.vocabulary
    clips = coverage.clips_per_word(dialect)
    is_scarce = clips < _SCARCE_SHARE * clips.max()
    need = np.where(is_scarce, 1 - clips / max(1, clips.max()), 0.0)
    if tested:
        errors = np.bincount(tested.said, weights=~tested.right, minlength=len(words))
        attempts = np.bincount(tested.said, minlength=len(words))
        need = np.maximum(need, errors / np.maximum(attempts, 1))
    neediest = np.argsort(-need, kind="stable")[:_WORDS_LISTED]
    return [words[index] for index in neediest if need[index]]
