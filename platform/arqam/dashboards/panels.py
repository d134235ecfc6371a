"""A panel is a table, and perhaps a chart of it. The page, CSV, LaTeX and the report all come from the same rows."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from django.utils.html import conditional_escape, format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from arqam.web.template_tags import percent
from recognizer.evaluation.intervals import Score


class Kind(Enum):
    TEXT = auto()
    # Text that is the same in every language, such as a model's name.
    NAME = auto()
    NUMBER = auto()
    SHARE = auto()
    SCORE = auto()


@dataclass(frozen=True)
class Column:
    title: str
    kind: Kind = Kind.TEXT


@dataclass(frozen=True)
class Cell:
    """A value with a link or a shade. A plain value will do where there is neither."""

    value: Any
    link: str = ""
    shade: str = ""


@dataclass(frozen=True)
class Panel:
    """`layout` is "table", "wide", "grid" or "wide grid"; or "chart", where the table is folded away."""

    name: str
    title: str
    columns: list[Column]
    rows: list[list[Any]]
    note: str = ""
    chart: dict[str, Any] = field(default_factory=dict)
    layout: str = "table"

    def cells(self) -> list[list[tuple[Kind, Cell]]]:
        kinds = [column.kind for column in self.columns]
        return [
            [(kind, x if isinstance(x, Cell) else Cell(x)) for kind, x in zip(kinds, row, strict=True)]
            for row in self.rows
        ]

    def body(self) -> SafeString:
        """Built here, since a template takes too long over a matrix of 100 words."""
        rows = (
            format_html_join("", "{}", ([_html(*pair, heading=not n)] for n, pair in enumerate(row)))
            for row in self.cells()
        )
        return format_html_join("\n", "<tr>{}</tr>", ([row] for row in rows))


def shade(share: float, *, good: bool) -> str:
    return f"{'good' if good else 'bad'}-{min(4, int(share * 5))}" if share else "none"


def as_text(kind: Kind, value: Any) -> str:
    if value is None:
        return "–"
    if kind == Kind.SHARE:
        return f"{value:.1%}"
    if kind == Kind.NUMBER and isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)


def score_html(score: Score | None) -> SafeString:
    if score is None or not score.clips:
        return conditional_escape("–")
    counts = format_html_join(" ", "<span>{}: {}</span>", [(_("Speakers"), score.speakers), (_("Clips"), score.clips)])
    if score.low is None or score.high is None:
        few = '<span class="few">{}</span><small>{}</small><small>{}</small>'
        return format_html(few, percent(score.accuracy), _("Too few to judge"), counts)
    judged = '<b>{}</b><small><bdi dir="ltr">{}</bdi></small><small>{}</small>'
    return format_html(judged, percent(score.accuracy), f"{100 * score.low:.1f}–{100 * score.high:.1f}", counts)


def _html(kind: Kind, cell: Cell, *, heading: bool) -> SafeString:
    if kind == Kind.SCORE:
        content = score_html(cell.value)
    else:
        wrapper = {Kind.TEXT: "<bdi>{}</bdi>", Kind.NAME: '<bdi translate="no">{}</bdi>'}.get(
            kind, '<bdi dir="ltr">{}</bdi>'
        )
        content = format_html(wrapper, as_text(kind, cell.value))
    if cell.link:
        content = format_html('<a href="{}">{}</a>', cell.link, content)
    element = '<th scope="row" class="is-{} {}">{}</th>' if heading else '<td class="is-{} {}">{}</td>'
    return format_html(element, kind.name.lower(), cell.shade, content)
