"""Two evaluations on the clips that both were scored on, whose speakers neither trained on."""

from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext as _

from arqam.corpus.dialects import dialect_name
from arqam.corpus.models import Campaign, Clip
from arqam.dashboards.panels.evaluations import string_columns, string_row
from arqam.dashboards.panels.parts import charts, long_lists
from arqam.dashboards.panels.parts.panel import (
    MOST_WORD_COLUMNS,
    ROWS_OF_A_LONG_TABLE,
    Column,
    Kind,
    Panel,
    Row,
    lazy_rows,
    with_rows,
)
from arqam.training.evaluation import results, strings
from arqam.training.evaluation.results import Results
from arqam.training.evaluation.strings import HeardString
from arqam.training.models import OutsideRecording
from recognizer.evaluation.intervals import paired_test

_SIGNIFICANCE_LEVEL = 0.05
_SMALLEST_P_SHOWN = 0.001
# With fewer, even a win on every speaker is not significant.
_FEWEST_SPEAKERS_FOR_A_TEST = 6


class Side(NamedTuple):
    """What an evaluation is called, and its results on single words and on strings."""

    name: str
    words: Results
    strings: list[HeardString]


class Disagreement(NamedTuple):
    """A clip that two models heard differently. An empty answer is no word."""

    clip: Clip | OutsideRecording
    said: str
    first_heard: str
    second_heard: str


class Comparison:
    """Pairs two models' results clip by clip. A clip that was relabelled between their snapshots is left out.

    Where they share no single word, it pairs whole strings.
    """

    def __init__(self, campaign: Campaign, first: Side, second: Side) -> None:
        self._campaign = campaign
        self._first_name = first.name
        self._second_name = second.name
        self._first, self._second = _shared(first.words, second.words)
        self._vocabulary = campaign.vocabulary
        self._strings = _shared_strings(first.strings, second.strings)
        self._has_words = len(self._first) > 0
        if not self._has_words:
            self._vocabulary, whole = strings.as_words(*self._strings)
            self._first, self._second = _shared(*whole)
        self._speaker_gains = self._first.by_speaker(self._second.right)[0] - self._first.by_speaker()[0]
        self._p_value = paired_test(self._speaker_gains)

    @property
    def clip_count(self) -> int:
        return len(self._first)

    @property
    def names_speakers(self) -> bool:
        """False on an outside set with no speakers, where each clip stands alone in the test."""
        return bool(self._first.named.any())

    @property
    def right_only_in_first(self) -> int:
        return int((self._first.right & ~self._second.right).sum())

    @property
    def right_only_in_second(self) -> int:
        return int((self._second.right & ~self._first.right).sum())

    @property
    def p_value_text(self) -> str:
        """The p-value of a paired test over speakers, as it is shown."""
        if self._p_value < _SMALLEST_P_SHOWN:
            return f"< {_SMALLEST_P_SHOWN}"
        return f"{self._p_value:.3f}"

    @property
    def conclusion(self) -> str:
        """What the paired test shows, in a sentence."""
        if len(self._speaker_gains) < _FEWEST_SPEAKERS_FOR_A_TEST:
            return _("Too few speakers to judge: the test needs at least six.")
        if self._p_value < _SIGNIFICANCE_LEVEL:
            better = self._second_name if self._speaker_gains.sum() > 0 else self._first_name
            return _("%(model)s is better, by more than chance would explain.") % {"model": better}
        return _("The difference could be chance.")

    def panels(self) -> list[Panel]:
        """Both models' scores, by dialect, by word and on strings."""
        if not self.clip_count:
            return []
        columns = [Column(self._first_name, Kind.SCORE), Column(self._second_name, Kind.SCORE)]
        by_word = self._by_word(columns) if self._has_words else None
        return with_rows([self._by_dialect(columns), by_word, self._on_strings()])

    def _on_strings(self) -> Panel:
        sides = zip((self._first_name, self._second_name), self._strings, strict=True)
        rows = [[name, *string_row(strings.scores_of(heard))] for name, heard in sides if heard]
        return Panel("strings", _("Strings"), [Column(_("Model"), Kind.NAME), *string_columns()], rows, layout="wide")

    def _by_dialect(self, score_columns: list[Column]) -> Panel:
        dialects = results.trait_of(self._campaign, "dialect")
        second_groups = self._second.by(dialects)
        # A row of the speakers who gave no dialect says nothing if that is all of them.
        first_groups = self._first.by(dialects) if any(second_groups.keys()) else {}
        sizes = {dialect: len(group) for dialect, group in first_groups.items()}
        listed, note = long_lists.largest_first(sizes, ROWS_OF_A_LONG_TABLE)

        def row(dialect: str | None) -> Row:
            if dialect is None:
                return [_("All"), self._first.score(), self._second.score()]
            return [dialect_name(dialect), first_groups[dialect].score(), second_groups[dialect].score()]

        columns = [Column(_("Dialect")), *score_columns]
        rows = lazy_rows([None, *listed], row)
        return Panel("dialects", _("By dialect"), columns, rows, note, most_rows=1 + ROWS_OF_A_LONG_TABLE)

    def _by_word(self, score_columns: list[Column]) -> Panel:
        words = self._campaign.vocabulary
        said = self._first.said

        def row(index: int) -> Row:
            of_word = np.flatnonzero(said == index)
            return [words[index], self._first[of_word].score(), self._second[of_word].score()]

        order = list(range(len(words)))
        note = ""
        if len(words) > MOST_WORD_COLUMNS:
            clips = np.bincount(said, minlength=len(words)).clip(1)
            first, second = (np.bincount(said, side.right, len(words)) / clips for side in (self._first, self._second))
            order = np.argsort(-np.abs(first - second), kind="stable").tolist()
            note = _("The words on which the two differ most. The downloads have every word.")
        rows = lazy_rows(order, row)
        shown = rows[:MOST_WORD_COLUMNS]
        series = [charts.column_series(column.title, shown, index) for index, column in enumerate(score_columns, 1)]
        chart = charts.bars(_("Word"), _("Accuracy"), *series)
        columns = [Column(_("Word")), *score_columns]
        return Panel("words", _("By word"), columns, rows, note, chart, layout="chart", most_rows=len(shown))

    def disagreement_indexes(self) -> list[int]:
        """Which of the shared clips the versions heard differently."""
        return np.flatnonzero(self._first.heard != self._second.heard).tolist()

    def disagreements(self, indexes: list[int]) -> list[Disagreement]:
        """Loads the clips at some of `disagreement_indexes`."""
        # No word has the index -1.
        words = [*self._vocabulary, ""]
        ids = self._first.clip[indexes]
        recordings = OutsideRecording.objects.select_related("speaker").in_bulk((-ids).tolist())
        clips: dict[int, Clip | OutsideRecording] = {-pk: recording for pk, recording in recordings.items()}
        clips.update(Clip.objects.select_related("take__speaker").in_bulk(ids.tolist()))
        return [
            Disagreement(
                clip=clips[self._first.clip[index]],
                said=words[self._first.said[index]],
                first_heard=words[self._first.heard[index]],
                second_heard=words[self._second.heard[index]],
            )
            for index in indexes
        ]


def _shared_strings(*sides: list[HeardString]) -> list[list[HeardString]]:
    in_all = set.intersection(*({(one.clip, *one.said) for one in side} for side in sides))
    return [[one for one in side if (one.clip, *one.said) in in_all] for side in sides]


def _shared(first: Results, second: Results) -> tuple[Results, Results]:
    _clips, in_first, in_second = np.intersect1d(first.clip, second.clip, return_indices=True)
    same_label = first.said[in_first] == second.said[in_second]
    return first[in_first[same_label]], second[in_second[same_label]]
