"""The results of a cross-validation, in which each speaker counts once."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from arqam.dashboards.panels.failures import Failures
from arqam.dashboards.panels.parts.panel import Column, Kind, Panel, Row, with_rows
from arqam.training.evaluation import pooling
from arqam.training.models import Experiment


def pooled_panels(experiment: Experiment) -> list[Panel]:
    """A score for each model and settings. Where there is only one, also where it fails."""
    pools = pooling.pool(experiment)
    columns = [Column(_("Model"), Kind.NAME), Column(_("Accuracy"), Kind.SCORE), Column(_("Runs"), Kind.NUMBER)]
    rows: list[Row] = [[pooled.name, pooled.words.score(), len(pooled.evaluations)] for pooled in pools]
    note = ""
    if any(pooled.heard_speakers for pooled in pools):
        columns.append(Column(_("Speakers left out"), Kind.NUMBER))
        rows = [[*row, pooled.heard_speakers] for row, pooled in zip(rows, pools, strict=True)]
        note = _("A speaker is left out if the model has heard them, through its starter, its encoder or a copy.")
    together = Panel("pooled", _("All held-out speakers together"), columns, rows, note, layout="wide")
    if len(pools) != 1:
        return [together]
    return [together, *Failures(experiment.campaign, pools[0].words).panels()]


def has_cells_too_small(panels: Iterable[Panel | None]) -> bool:
    """Whether a heat map among these has a cell that is too small to judge, which a cross-validation may mend."""
    cells = (entry for panel in with_rows(panels) for row in panel.as_shown().cells() for entry in row)
    return any(kind == Kind.HEAT and cell.value and cell.value.low is None for kind, cell in cells)
