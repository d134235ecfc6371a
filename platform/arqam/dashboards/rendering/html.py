"""A panel's rows as HTML. They are built here, since a template takes too long over a matrix of 100 words."""

from collections.abc import Iterable
from html import escape
from typing import Any

from django.utils.html import conditional_escape, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from arqam.dashboards.panels.parts.panel import LIST_SEPARATOR, NO_VALUE, Cell, Kind, Listed, Panel, as_text
from arqam.dashboards.rendering.subject import Subject, file_stem
from arqam.web.formatting import percent
from recognizer.evaluation.intervals import Score

_WRAPPERS = {
    Kind.TEXT: "<bdi>{}</bdi>",
    Kind.NAME: '<bdi translate="no">{}</bdi>',
    Kind.NUMBER: '<bdi dir="ltr">{}</bdi>',
    Kind.SHARE: '<bdi dir="ltr">{}</bdi>',
    Kind.HEAT: '<bdi dir="ltr" aria-hidden="true">{}</bdi>',
}


def panels_context(panels: list[Panel], subject: Subject = ()) -> dict[str, object]:
    """What dashboards/parts/panels.html needs: each panel with its table's body and the stem of its files' names."""
    return {
        "panels": panels,
        "tables": [(panel, _body(panel), file_stem(subject, panel.name)) for panel in panels],
        "subject": [topic.title for topic in subject],
    }


def score_html(score: Score | None) -> SafeString:
    """An accuracy, above its interval and its counts."""
    if score is None or not score.clips:
        return conditional_escape(NO_VALUE)
    # Only the words need escaping, and a table has hundreds of these.
    accuracy = percent(score.accuracy)
    clips = escape(_("Clips"))
    counts = f"<span>{clips}: {score.clips}</span>"
    # An outside test set may name no speakers.
    if score.speakers:
        speakers = escape(_("Speakers"))
        counts = f"<span>{speakers}: {score.speakers}</span> {counts}"
    if score.low is None or score.high is None:
        too_few = escape(_("Too few to judge"))
        figure = f'<span class="few">{accuracy}</span><small>{too_few}</small>'
    else:
        figure = f'<b>{accuracy}</b><small><bdi dir="ltr">{100 * score.low:.1f}–{100 * score.high:.1f}</bdi></small>'
    return SafeString(f"{figure}<small>{counts}</small>")


def _body(panel: Panel) -> SafeString:
    return SafeString("\n".join(f"<tr>{_row(cells)}</tr>" for cells in panel.as_shown().cells()))


def _row(cells: Iterable[tuple[Kind, Cell]]) -> str:
    return "".join(_cell(kind, cell, is_heading=index == 0) for index, (kind, cell) in enumerate(cells))


def _cell(kind: Kind, cell: Cell, *, is_heading: bool) -> str:
    content = _content(kind, cell.value)
    if cell.link:
        content = f'<a href="{escape(cell.link)}">{content}</a>'
    classes = f'class="is-{kind.name.lower()} {escape(cell.shade)}"'
    return f'<th scope="row" {classes}>{content}</th>' if is_heading else f"<td {classes}>{content}</td>"


def _content(kind: Kind, value: Any) -> str:
    if kind == Kind.SCORE:
        return score_html(value)
    if isinstance(value, Listed):
        return format_html_join(LIST_SEPARATOR, "{}", ([_in_page_order(text)] for text in value.texts))
    shown = _WRAPPERS[kind].format(escape(as_text(kind, value)))
    if kind == Kind.HEAT and value:
        # A screen reader says these in place, and static/js/heat-map.js shows them beside the cell.
        return f'{shown}<span class="unseen details">{score_html(value)}</span>'
    return shown


def _in_page_order(text: str) -> SafeString:
    """A word and what follows it after a no-break space, each isolated so that neither pulls the other about."""
    return format_html_join("\N{NO-BREAK SPACE}", "<bdi>{}</bdi>", ([part] for part in text.rsplit("\xa0", 1)))
