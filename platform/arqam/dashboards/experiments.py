"""Starting an experiment, and reading its results."""

from dataclasses import fields
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from arqam.accounts.access import StaffRequest, researchers_only
from arqam.accounts.receipts import Done, once
from arqam.dashboards import charts, downloads, learning
from arqam.dashboards.panels import Cell, Column, Kind, Panel
from arqam.dashboards.reliability import level_name
from arqam.dashboards.version import address
from arqam.errors import Refused
from arqam.jobs.models import JobStatus
from arqam.training.evaluation import results
from arqam.training.evaluation.scoring import NOISE_LEVELS_DB
from arqam.training.evaluation.summaries import Summary, summarise_each
from arqam.training.models import HELD_OUT, MOST_SEED, Experiment, ModelVersion
from arqam.training.runs import experiments
from arqam.training.runs.presets import PRESETS, Design
from arqam.web.selection import selected_campaign
from recognizer.catalogue import MODEL_NAMES, settings_class
from recognizer.errors import RecognizerError
from recognizer.settings import allowed

Found = dict[ModelVersion, Summary]


class ExperimentForm(forms.Form):
    preset = forms.ChoiceField(
        label=gettext_lazy("Experiment"), choices=[(name, preset.title) for name, preset in PRESETS.items()]
    )
    model = forms.ChoiceField(
        label=gettext_lazy("Model"),
        required=False,
        choices=[("", gettext_lazy("The experiment's own, or else the campaign's")), *((x, x) for x in MODEL_NAMES)],
    )
    grid = forms.CharField(
        label=gettext_lazy("Settings"),
        help_text=gettext_lazy("One a line. Every combination of their values is trained."),
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 3, "dir": "ltr", "placeholder": "codebook = 32, 64, 128"}),
    )
    seed = forms.IntegerField(label=gettext_lazy("Seed"), initial=0, min_value=0, max_value=MOST_SEED, required=False)


@researchers_only
@once
def experiment_list(request: StaffRequest) -> HttpResponse:
    campaign = selected_campaign(request)
    form = ExperimentForm(request.POST or None)
    if form.is_valid():
        given = form.cleaned_data
        try:
            grid = experiments.read_grid(given["grid"].splitlines())
            started = experiments.start(
                campaign, given["preset"], model=given["model"], grid=grid, seed=given["seed"] or 0
            )
            experiments.send(started)
            return Done(reverse("experiment", args=[started.pk]))
        except (Refused, RecognizerError) as error:
            form.add_error(None, str(error))
    listed = campaign.experiments.annotate(total=Count("runs"), done=Count("runs", filter=Q(runs__status="done")))
    context = {
        "campaign": campaign,
        "form": form,
        "page": Paginator(listed.order_by("-pk"), 12).get_page(request.GET.get("page")),
        "settings": {
            name: [(x.name, x.default, allowed(x)) for x in fields(settings_class(name))] for name in MODEL_NAMES
        },
    }
    return render(request, "dashboards/experiments.html", context)


@researchers_only
def experiment(request: StaffRequest, experiment_id: int) -> HttpResponse:
    shown = get_object_or_404(Experiment, pk=experiment_id)
    runs, found = list(shown.runs.order_by("pk")), summarise_each(experiments.finished_versions(shown))
    for version in found:
        version.run.experiment = shown
    waiting = [run for run in runs if run.unfinished]
    context = {
        "campaign": shown.campaign,
        "experiment": shown,
        "busy": bool(waiting),
        "progress": sum(run.percent if run.unfinished else 100 for run in runs) // len(runs),
        "current": next((run for run in waiting if run.status == JobStatus.RUNNING), None),
        "failed": [run for run in runs if run.status == JobStatus.FAILED],
        "cancelled": sum(run.status == JobStatus.CANCELLED for run in runs),
        "picked": experiments.pick(shown),
    }
    panels = [_results(shown, found), _pooled(shown, found), _in_noise(found), *learning.overlaid(runs)]
    return downloads.show(request, "dashboards/experiment.html", panels, context)


@researchers_only
@require_POST
def cancel(request: StaffRequest, experiment_id: int) -> HttpResponse:
    experiments.cancel(get_object_or_404(Experiment, pk=experiment_id))
    return redirect("experiment", experiment_id)


def _results(shown: Experiment, found: Found) -> Panel:
    reported = _("Held-out speakers") if any(version.run.holds_out for version in found) else _("Test")
    scored = [Column(_("Validation"), Kind.SCORE), Column(reported, Kind.SCORE)]
    columns = [Column(_("Run"), Kind.NAME), *scored, Column(_("Training, in seconds"), Kind.NUMBER)]
    rows: list[list[Any]] = [
        [Cell(version.run.title, address(version)), scores.validation, scores.test, version.run.seconds]
        for version, scores in found.items()
    ]
    errors = [version.run.notes.get("validation_mse") for version in found]
    if any(errors):
        columns.append(Column(_("Validation squared error"), Kind.NUMBER))
        rows = [[*row, error] for row, error in zip(rows, errors, strict=True)]
    if PRESETS[shown.preset].design == Design.SPEAKERS and not shown.varied:
        growth = charts.series(reported, [(one.run.partition["speakers"], x.test) for one, x in found.items()])
        chart = charts.lines(_("Training speakers"), _("Accuracy"), growth)
    else:
        drawn = [
            charts.series(x.title, [(row[0].value, row[n]) for row in rows]) for n, x in enumerate(scored, start=1)
        ]
        chart = charts.bars(_("Run"), _("Accuracy"), *drawn, sideways=True)
    return Panel("results", _("Results"), columns, rows, chart=chart, layout="wide")


def _pooled(shown: Experiment, found: Found) -> Panel | None:
    if PRESETS[shown.preset].design not in (Design.FOLDS, Design.DIALECTS):
        return None
    groups: dict[str, list[results.Results]] = {}
    for version in found:
        name = " ".join([version.name, *(f"{setting}={version.run.settings[setting]}" for setting in shown.varied)])
        groups.setdefault(name, []).append(results.load(version, HELD_OUT).words)
    rows = [[name, len(parts), results.Results.joined(parts).score()] for name, parts in groups.items()]
    columns = [Column(_("Model"), Kind.NAME), Column(_("Runs"), Kind.NUMBER), Column(_("Accuracy"), Kind.SCORE)]
    return Panel("pooled", _("All held-out speakers together"), columns, rows)


def _in_noise(found: Found) -> Panel:
    levels = {level_name(level): level for level in (None, *NOISE_LEVELS_DB)}
    rows: list[list[Any]] = [
        [version.run.title, *map(scores.in_noise.get, levels.values())]
        for version, scores in found.items()
        if scores.in_noise
    ]
    drawn = [charts.series(row[0], zip(levels, row[1:], strict=True)) for row in rows]
    columns = [Column(_("Run"), Kind.NAME), *(Column(title, Kind.SCORE) for title in levels)]
    chart = charts.lines(_("Signal to noise, in decibels"), _("Accuracy"), *drawn)
    return Panel("noise", _("Accuracy in noise"), columns, rows, chart=chart, layout="chart")
