"""A panel's table as LaTeX."""

import re
from collections.abc import Iterable

from django.utils.translation import gettext as _

from arqam.dashboards.panels.panel import NO_VALUE, Cell, Kind, Panel, as_text
from recognizer.evaluation.intervals import Score

_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a line break, either would be read as its option.
        "[": "{[}",
        "*": "{*}",
        "–": "--",
    }
)


def as_latex(panel: Panel) -> str:
    """A `table` environment in the style of booktabs, to paste into a paper."""
    alignment = "".join("l" if column.kind.is_text else "r" for column in panel.columns)
    body = [_line(_cell_text(kind, cell) for kind, cell in row) for row in panel.cells()]
    lines = [
        r"% Needs \usepackage{booktabs}. For Arabic text, use XeLaTeX or LuaLaTeX.",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_escaped(_caption(panel))}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _line(column.title for column in panel.columns),
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _caption(panel: Panel) -> str:
    if any(column.kind == Kind.SCORE for column in panel.columns):
        return panel.title + ". " + _("Accuracy [95 percent interval] (speakers / clips)")
    return panel.title


def _line(texts: Iterable[str]) -> str:
    return " & ".join(map(_escaped, texts)) + r" \\"


def _cell_text(kind: Kind, cell: Cell) -> str:
    return _score_text(cell.value) if kind == Kind.SCORE else as_text(kind, cell.value)


def _score_text(score: Score | None) -> str:
    if score is None or not score.clips:
        return NO_VALUE
    interval = _("Too few to judge") if score.low is None else f"{score.low:.1%}, {score.high:.1%}"
    return f"{score.accuracy:.1%} [{interval}] ({score.speakers} / {score.clips})"


def _escaped(text: str) -> str:
    return re.sub(r"\s+", " ", str(text)).translate(_ESCAPES)
