"""The styles, fonts and scripts that a report carries inside it, so that it opens with no server."""

import base64
import re
from pathlib import Path

from django.conf import settings

_STYLESHEETS = ("css/site.css", "css/staff.css", "css/panels.css")
_LIBRARIES = ("vendor/chart.js/chart.umd.min.js", "vendor/chartjs-chart-matrix/chartjs-chart-matrix.min.js")
_FONT_URL = re.compile(r'url\("\.\./([^"]+)"\)')


def embedded_assets() -> dict[str, str]:
    """The text of the style and script elements of dashboards/report.html."""
    styles = "".join(_static(name).read_text() for name in _STYLESHEETS)
    return {
        "styles": _FONT_URL.sub(_embedded_font, styles),
        "libraries": "\n".join(_static(name).read_text() for name in _LIBRARIES),
        "script": _static("js/charts.js").read_text(),
    }


def _static(name: str) -> Path:
    return settings.ASSET_DIR / "static" / name


def _embedded_font(url: re.Match[str]) -> str:
    encoded = base64.b64encode(_static(url[1]).read_bytes()).decode()
    return f'url("data:font/woff2;base64,{encoded}")'
