"""A panel is a table, and perhaps a chart of it. The page, CSV, LaTeX and the report all come from the same rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache
from typing import Any

from arqam.dashboards.panels.parts.charts import Chart
from recognizer.evaluation.intervals import Score

NO_VALUE = "–"
LIST_SEPARATOR = " · "
# After an accuracy that is of too few speakers or clips to have an interval.
FEW_MARK = "*"
# A longer vocabulary cannot be read with a column for each word.
MOST_WORD_COLUMNS = 30
ROWS_OF_A_LONG_TABLE = 30
# Of a table with a column for each dialect.
MOST_DIALECT_COLUMNS = 12

_SMALLEST_WITHOUT_DECIMALS = 100

Row = Sequence[Any]


class Lazy(Sequence[Any]):
    """Rows, or a row's cells, each of which is worked out once, when it is first read.

    So a page pays only for the corner that it shows of a large table.
    """

    def __init__(self, count: int, make: Callable[[int], Any]) -> None:
        self._indexes = range(count)
        self._make = cache(make)

    def __len__(self) -> int:
        return len(self._indexes)

    def __getitem__(self, index: Any) -> Any:
        chosen = self._indexes[index]
        return list(map(self._make, chosen)) if isinstance(chosen, range) else self._make(chosen)


def lazy_rows(items: Sequence[Any], make: Callable[[Any], Row]) -> Lazy:
    """A row for each item."""
    return Lazy(len(items), lambda index: make(items[index]))


class Kind(Enum):
    """What a column holds, which decides how it is written and aligned."""

    TEXT = auto()
    # Text that is the same in every language, such as a model's name.
    NAME = auto()
    NUMBER = auto()
    # A fraction, shown as a percentage.
    SHARE = auto()
    # A `Score`, shown with its interval and its counts.
    SCORE = auto()
    # A `Score` in a heat map, shown as a whole number of percent. The rest is there on request.
    HEAT = auto()

    @property
    def is_text(self) -> bool:
        return self in (Kind.TEXT, Kind.NAME)

    @property
    def is_score(self) -> bool:
        return self in (Kind.SCORE, Kind.HEAT)


@dataclass(frozen=True)
class Column:
    title: str
    kind: Kind = Kind.TEXT


@dataclass(frozen=True)
class Listed:
    """Several texts in one cell. They follow the page's direction, whatever their own."""

    texts: list[str]

    def __str__(self) -> str:
        return LIST_SEPARATOR.join(self.texts)


@dataclass(frozen=True)
class Cell:
    """A value with a link or a shade. A plain value will do where there is neither."""

    value: Any
    link: str = ""
    shade: str = ""


@dataclass(frozen=True)
class Panel:
    """One card of a dashboard. `name` is its id in the page, and the stem of its downloads' names.

    `layout` is "table", "wide", "grid" or "wide grid"; or "chart", where the table is folded away.
    """

    name: str
    title: str
    columns: list[Column]
    rows: Sequence[Row]
    note: str = ""
    chart: Chart = field(default_factory=dict)
    layout: str = "table"
    # A page shows only so many rows and columns, and the downloads have them all.
    most_rows: int | None = None
    most_columns: int | None = None
    # Sentences without which the figures would mislead. They follow the note, and go into a LaTeX caption.
    caveats: list[str] = field(default_factory=list)

    @property
    def is_cut_short(self) -> bool:
        return self.most_rows is not None and len(self.rows) > self.most_rows

    def as_shown(self) -> "Panel":
        """Only the rows and columns that a page shows."""
        rows = [row[: self.most_columns] for row in self.rows[: self.most_rows]]
        return replace(self, columns=self.columns[: self.most_columns], rows=rows)

    def cells(self) -> Iterator[list[tuple[Kind, Cell]]]:
        """The rows, with each value as a `Cell` beside its column's kind."""
        kinds = [column.kind for column in self.columns]
        return (list(zip(kinds, map(_as_cell, row), strict=True)) for row in self.rows)


def _as_cell(value: Any) -> Cell:
    return value if isinstance(value, Cell) else Cell(value)


def with_rows(panels: Iterable[Panel | None]) -> list[Panel]:
    """The panels that have something to show."""
    return [panel for panel in panels if panel and panel.rows]


def as_text(kind: Kind, value: Any) -> str:
    """A value of any kind but `SCORE`, rounded for people to read."""
    if value is None:
        return NO_VALUE
    if kind == Kind.HEAT:
        return _heat_text(value)
    if kind == Kind.SHARE:
        return f"{value:.1%}"
    if kind == Kind.NUMBER and isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= _SMALLEST_WITHOUT_DECIMALS else f"{value:.3g}"
    return str(value)


def _heat_text(score: Score) -> str:
    # 100 is kept for no mistakes at all.
    percent = 100 if score.right == score.clips else min(99, round(100 * score.right / score.clips))
    return f"{percent}{FEW_MARK if score.low is None else ''}"
