"""A page of panels, or one of its tables as a file."""

from collections.abc import Iterable
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from arqam.dashboards.panels.panel import Panel, with_rows
from arqam.dashboards.rendering.csv import as_csv
from arqam.dashboards.rendering.html import panels_context
from arqam.dashboards.rendering.latex import as_latex
from arqam.web.attachments import attachment


def render_panels(
    request: HttpRequest, template: str, panels: Iterable[Panel | None], context: dict[str, Any]
) -> HttpResponse:
    """Renders a page with the panels that have rows. With `?download=NAME.csv` or `.tex`, sends that table instead."""
    shown = with_rows(panels)
    file_name = request.GET.get("download")
    if file_name:
        return _download(shown, file_name)
    return render(request, template, context | panels_context(shown))


def _download(panels: list[Panel], file_name: str) -> HttpResponse:
    for panel in panels:
        if file_name == f"{panel.name}.csv":
            # Excel reads a CSV as UTF-8 only after a byte-order mark.
            return attachment(as_csv(panel).encode("utf-8-sig"), file_name, "text/csv; charset=utf-8")
        if file_name == f"{panel.name}.tex":
            return attachment(as_latex(panel).encode(), file_name, "application/x-tex")
    raise Http404
