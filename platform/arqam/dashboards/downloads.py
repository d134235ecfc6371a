"""A page of panels, or one of its tables as a file."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from arqam.corpus.spreadsheets import inert
from arqam.dashboards.panels import Kind, Panel, as_text
from recognizer.evaluation.intervals import Score

_LATEX = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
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


def show(request: HttpRequest, template: str, panels: Iterable[Panel | None], context: dict[str, Any]) -> HttpResponse:
    shown = [panel for panel in panels if panel and panel.rows]
    if not (wanted := request.GET.get("download")):
        return render(request, template, {**context, "panels": shown})
    for panel in shown:
        if wanted == f"{panel.name}.csv":
            # Excel reads a CSV as UTF-8 only after a byte-order mark.
            return attachment(as_csv(panel).encode("utf-8-sig"), wanted, "text/csv; charset=utf-8")
        if wanted == f"{panel.name}.tex":
            return attachment(as_latex(panel).encode(), wanted, "application/x-tex")
    raise Http404


def attachment(content: bytes, name: str, content_type: str) -> HttpResponse:
    disposition = str(content_disposition_header(True, name))
    return HttpResponse(content, headers={"Content-Type": content_type, "Content-Disposition": disposition})


def as_csv(panel: Panel) -> str:
    """Shares are fractions, and a score takes five columns."""
    parts, header = (_("low"), _("high"), _("speakers"), _("clips")), []
    for column in panel.columns:
        header += [column.title, *(f"{column.title}: {part}" for part in parts if column.kind == Kind.SCORE)]
    rows: list[list[Any]] = [
        [field for kind, cell in row for field in _fields(kind, cell.value)] for row in panel.cells()
    ]
    csv.writer(text := io.StringIO()).writerows(map(inert, row) for row in [header, *rows])
    return text.getvalue()


def _fields(kind: Kind, value: Any) -> list[object]:
    if kind == Kind.SCORE:
        return [value.accuracy, value.low, value.high, value.speakers, value.clips] if value else [None] * 5
    return [str(value) if kind in (Kind.TEXT, Kind.NAME) and value is not None else value]


def as_latex(panel: Panel) -> str:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(_escaped, cells)) + r" \\"

    scored = any(column.kind == Kind.SCORE for column in panel.columns)
    caption = panel.title + (". " + _("Accuracy [95 percent interval] (speakers / clips)") if scored else "")
    alignment = "".join("l" if column.kind in (Kind.TEXT, Kind.NAME) else "r" for column in panel.columns)
    body = [
        line(_brief(c.value) if kind == Kind.SCORE else as_text(kind, c.value) for kind, c in row)
        for row in panel.cells()
    ]
    return "\n".join([
        r"% Needs \usepackage{booktabs}. For Arabic text, use XeLaTeX or LuaLaTeX.",
        r"\begin{table}", r"\centering", rf"\caption{{{_escaped(caption)}}}", rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule", line(column.title for column in panel.columns), r"\midrule", *body, r"\bottomrule",
        r"\end{tabular}", r"\end{table}", "",
    ])  # fmt: skip


def _brief(score: Score | None) -> str:
    if score is None or not score.clips:
        return "–"
    interval = _("Too few to judge") if score.low is None else f"{score.low:.1%}, {score.high:.1%}"
    return f"{score.accuracy:.1%} [{interval}] ({score.speakers} / {score.clips})"


def _escaped(text: str) -> str:
    return re.sub(r"\s+", " ", str(text)).translate(str.maketrans(_LATEX))
