"""One version's dashboard, and its files."""

import base64
import io
import re
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from arqam.accounts.access import StaffRequest, researchers_only
from arqam.corpus.models import Split
from arqam.corpus.spelling import without_nul
from arqam.dashboards import downloads, learning, reliability
from arqam.dashboards.failures import Failures, no_link, trait_name, trait_titles
from arqam.dashboards.panels import Panel
from arqam.training.evaluation import results
from arqam.training.models import HELD_OUT, ModelVersion
from arqam.training.runs import monitoring
from arqam.training.versions import sharing
from arqam.training.versions.verdicts import explain_verdict

_SCRIPTS = ("vendor/chart.js/chart.umd.min.js", "vendor/chartjs-chart-matrix/chartjs-chart-matrix.min.js")


def find(slug: str, number: int) -> ModelVersion:
    return get_object_or_404(ModelVersion.objects.select_related("run", "campaign"), campaign__slug=slug, number=number)


def address(version: ModelVersion) -> str:
    return reverse("version", args=[version.campaign.slug, version.number])


def chosen_split(request: HttpRequest, version: ModelVersion) -> str:
    return Split.VALIDATION if request.GET.get("split") == Split.VALIDATION else results.reported_split(version)


def chosen_traits(request: HttpRequest) -> dict[str, str]:
    return {trait: value for trait in results.TRAITS if (value := without_nul(request.GET.get(trait, "")))}


@researchers_only
def dashboard(request: StaffRequest, slug: str, number: int) -> HttpResponse:
    version = find(slug, number)
    clips = reverse("outcomes", args=[slug, number])
    filters = {"split": chosen_split(request, version), **chosen_traits(request)}

    def link(**chosen: Any) -> str:
        return f"{clips}?{urlencode(filters | chosen)}"

    panels, context = _contents(request, version, link)
    context["filters"] = _filters(version, chosen_traits(request))
    context["may_download"] = request.user.is_admin or not sharing.holds_voices(version.name)
    return downloads.show(request, "dashboards/version.html", panels, context)


def _contents(
    request: HttpRequest, version: ModelVersion, link: Callable[..., str] = no_link
) -> tuple[list[Panel | None], dict[str, Any]]:
    """The panels and the heading under the request's filters, for the dashboard and its report alike."""
    split = chosen_split(request, version)
    found = results.load(version, split, **chosen_traits(request))
    failures = Failures(version.campaign, found.words, link).panels(rates=request.GET.get("show") == "rates")
    return [*failures, *_other_panels(version, found)], _heading(version, split, found)


def _heading(version: ModelVersion, split: str, found: results.Results) -> dict[str, Any]:
    score = found.words.score()
    return {
        "campaign": version.campaign,
        "version": version,
        "is_live": version.bundle == version.campaign.live_bundle,
        "verdict": explain_verdict(version),
        "split": split,
        "score": score,
    }


def _other_panels(version: ModelVersion, found: results.Results) -> list[Panel | None]:
    run = version.run
    trust = [reliability.noise(found), reliability.calibration(found.words), reliability.rejection(found)]
    return [*trust, *learning.curves(run), learning.error_histogram(run), learning.record(run)]


def _filters(version: ModelVersion, traits: dict[str, str]) -> list[dict[str, Any]]:
    speakers = version.campaign.speakers.counted()
    return [
        {
            "name": trait,
            "title": title,
            "chosen": traits.get(trait),
            "options": [(x, trait_name(trait, x)) for x in sorted(set(speakers.values_list(trait, flat=True))) if x],
        }
        for trait, title in trait_titles().items()
    ]


def _scope(split: str, traits: dict[str, str]) -> dict[str, str]:
    """The split and each filter, by their titles."""
    scope = {_("Speakers"): _("Held-out speakers") if split == HELD_OUT else str(Split(split).label)}
    for trait, title in trait_titles().items():
        scope[title] = trait_name(trait, traits[trait]) if trait in traits else _("All")
    return scope


@researchers_only
def report(request: StaffRequest, slug: str, number: int) -> HttpResponse:
    """One file that needs no server. It holds no audio."""
    version = find(slug, number)
    static = settings.ASSET_DIR / "static"
    panels, context = _contents(request, version)

    def embedded(font: re.Match[str]) -> str:
        return f'url("data:font/woff2;base64,{base64.b64encode((static / font[1]).read_bytes()).decode()}")'

    styles = "".join((static / "css" / name).read_text() for name in ("site.css", "staff.css", "panels.css"))
    context |= {
        "scope": _scope(context["split"], chosen_traits(request)),
        "panels": [panel for panel in panels if panel and panel.rows],
        "styles": re.sub(r'url\("\.\./([^"]+)"\)', embedded, styles),
        "libraries": "\n".join((static / name).read_text() for name in _SCRIPTS),
        "script": (static / "js/charts.js").read_text(),
        "offline": True,
    }
    page = render_to_string("dashboards/report.html", context, request)
    return downloads.attachment(page.encode(), f"{version}.html", "text/html; charset=utf-8")


@researchers_only
def tensorboard(request: StaffRequest, slug: str, number: int) -> HttpResponse:
    """Written afresh from the run's curves, since the run may have been on another machine."""
    version, packed = find(slug, number), io.BytesIO()
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(packed, "w") as archive:
        monitoring.write_logs(Path(folder), version.run.curves)
        for file in Path(folder).iterdir():
            archive.write(file, f"{version}/events.out.tfevents.{version.number}")
    return downloads.attachment(packed.getvalue(), f"{version}-tensorboard.zip", "application/zip")
