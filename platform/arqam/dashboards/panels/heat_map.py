"""Accuracy by dialect and word, as a heat map."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.utils.translation import gettext as _

from arqam.corpus.dialects import dialect_name
from arqam.dashboards.panels.parts import charts, long_lists, shades
from arqam.dashboards.panels.parts.links import BLANK_TRAIT, ClipsLink
from arqam.dashboards.panels.parts.panel import (
    FEW_MARK,
    MOST_DIALECT_COLUMNS,
    MOST_WORD_COLUMNS,
    ROWS_OF_A_LONG_TABLE,
    Cell,
    Column,
    Kind,
    Lazy,
    Panel,
    Row,
    as_text,
)
from arqam.training.evaluation.results import Results


@dataclass(frozen=True, eq=False)
class HeatMap:
    """`dialects` has the results of those that may be shown. A cell with fewer than `fewest_speakers` is empty."""

    vocabulary: list[str]
    dialects: dict[str, Results]
    link: ClipsLink
    fewest_speakers: int

    def panel(self) -> Panel | None:
        """A row for each dialect; or, where the vocabulary is long, a row for each word, the most missed first."""
        if not self.dialects:
            return None
        is_long = len(self.vocabulary) > MOST_WORD_COLUMNS
        said: list[int | None] = [None, *range(len(self.vocabulary))]
        if is_long:
            said = [None, *long_lists.by_mistakes(Results.joined(self.dialects.values()))]
        sizes = {dialect: len(group) for dialect, group in self.dialects.items()}
        dialects, cut = long_lists.largest_first(sizes, MOST_DIALECT_COLUMNS if is_long else ROWS_OF_A_LONG_TABLE)
        words = _Axis(_("Word"), [_("All"), *(self.vocabulary[index] for index in said if index is not None)])
        names = _Axis(_("Dialect"), [dialect_name(dialect) for dialect in dialects])

        notes = [_("Accuracy, in percent. Point at a cell, or tap it, for its interval and its counts.")]
        if is_long:
            notes += [_("The words with most mistakes are first."), cut]
            panel = _panel(words, names, lambda row, column: self._cell(dialects[column], said[row]), notes)
            return _with_chart(replace(panel, most_columns=1 + MOST_DIALECT_COLUMNS), names.title)
        panel = _panel(names, words, lambda row, column: self._cell(dialects[row], said[column]), [*notes, cut])
        return _with_chart(panel, words.title)

    def _cell(self, dialect: str, said: int | None) -> Cell:
        """Of one word, or with None of them all."""
        group = self.dialects[dialect]
        score = (group if said is None else group[group.said == said]).score()
        if score.accuracy is None or score.speakers < self.fewest_speakers:
            return Cell(None, shade=shades.NONE)
        link = self.link(dialect=dialect or BLANK_TRAIT, **({} if said is None else {"said": said}))
        return Cell(score, link, shades.of_errors((score.clips - score.right) / score.clips))


class _Axis(NamedTuple):
    title: str
    names: list[str]


def _panel(down: _Axis, across: _Axis, cell_at: Callable[[int, int], Cell], notes: list[str]) -> Panel:
    def row(index: int) -> Row:
        return Lazy(1 + len(across.names), lambda column: cell_at(index, column - 1) if column else down.names[index])

    return Panel(
        "dialects",
        _("By dialect and word"),
        columns=[Column(down.title), *(Column(name, Kind.HEAT) for name in across.names)],
        rows=Lazy(len(down.names), row),
        note=" ".join(filter(None, notes)),
        layout="wide grid",
        most_rows=ROWS_OF_A_LONG_TABLE,
    )


def _with_chart(panel: Panel, column_title: str) -> Panel:
    """The chart is of the part that a page shows."""
    shown = panel.as_shown()
    first, *columns = (column.title for column in shown.columns)
    cells = [row[1:] for row in shown.rows]
    key = shades.accuracy_key()
    if any(cell.value and cell.value.low is None for row in cells for cell in row):
        key.append((FEW_MARK + " " + _("Too few to judge"), shades.NONE))
    chart_cells = [[(as_text(Kind.HEAT, cell.value), cell.shade) for cell in row] for row in cells]
    chart = charts.grid(column_title, first, columns, [row[0] for row in shown.rows], chart_cells, key=key)
    return replace(panel, chart=chart)
