"""Where a version fails: by word, and by kind of speaker."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _

from arqam.corpus.dialects import dialect_name
from arqam.corpus.models import AgeBand, Campaign, Gender
from arqam.dashboards import charts
from arqam.dashboards.panels import Cell, Column, Kind, Panel, as_text, shade
from arqam.training.evaluation import results
from arqam.training.evaluation.results import Results
from recognizer.evaluation.intervals import Score
from recognizer.evaluation.metrics import label_scores

_CONFUSIONS_LISTED = 4


def trait_name(trait: str, value: str) -> str:
    names = dict(Gender.choices if trait == "gender" else AgeBand.choices if trait == "age_band" else ())
    return str(names.get(value) or dialect_name(value))


def trait_titles() -> dict[str, str]:
    return {"dialect": _("Dialect"), "gender": _("Gender"), "age_band": _("Age")}


def no_link(**_chosen: object) -> str:
    return ""


@dataclass(frozen=True, eq=False)
class Failures:
    """`link` gives the address of the clips that match its keywords. A group below `fewest` speakers is left out."""

    campaign: Campaign
    words: Results
    link: Callable[..., str] = no_link
    fewest: int = 1

    def panels(self, *, rates: bool = False) -> list[Panel]:
        if self.words.score().speakers < self.fewest:
            return []
        matrix = self.words.matrix(len(self.campaign.vocabulary))
        by_trait = [self._by(trait) for trait in ("gender", "age_band")]
        return [self._confusions(matrix, rates=rates), self._by_word(matrix), self._heat_map(), *by_trait]

    def _confusions(self, matrix: list[list[int]], *, rates: bool) -> Panel:
        labels, kind = self.campaign.vocabulary, Kind.SHARE if rates else Kind.NUMBER
        cells = [
            [
                Cell(
                    count / max(1, sum(row)) if rates else count,
                    self.link(said=said, heard=heard if heard < len(labels) else -1) if count else "",
                    shade(count / max(1, sum(row)), good=said == heard),
                )
                for heard, count in enumerate(row)
            ]
            for said, row in enumerate(matrix)
        ]
        columns, drawn = [*labels, _("No word")], [[(as_text(kind, c.value), c.shade) for c in row] for row in cells]
        return Panel(
            "matrix",
            _("Confusion matrix"),
            [Column(_("Said")), *(Column(title, kind) for title in columns)],
            [[label, *row] for label, row in zip(labels, cells, strict=True)],
            _("Each row is a word that was said, and each column what the model heard."),
            charts.grid(_("Heard"), _("Said"), columns, labels, drawn),
            "wide grid" if rates or len(labels) > 12 else "grid",
        )

    def _by_word(self, matrix: list[list[int]]) -> Panel:
        labels, rows = self.campaign.vocabulary, []
        for said, score in enumerate(label_scores(labels, matrix)):
            wrong = [(count, heard) for heard, count in enumerate(matrix[said][:-1]) if count and heard != said]
            worst = sorted(wrong, key=lambda pair: -pair[0])[:_CONFUSIONS_LISTED]
            confused = " · ".join(f"{labels[heard]}\N{NO-BREAK SPACE}({count})" for count, heard in worst)
            rows.append([score.label, score.precision, score.recall, score.f1, score.clips, confused or None])
        shares = [Column(title, Kind.SHARE) for title in (_("Precision"), _("Recall"), "F1")]
        columns = [Column(_("Word")), *shares, Column(_("Clips"), Kind.NUMBER), Column(_("Confused with"))]
        return Panel("words", _("By word"), columns, rows)

    def _groups(self, trait: str) -> dict[str, Results]:
        groups = self.words.by(results.trait_of(self.campaign, trait))
        sizes = {value: len(np.unique(group.speaker)) for value, group in groups.items()}
        hidden = 0
        # The total less the groups that are shown describes the rest, so the rest must not be small either.
        for value in sorted(sizes, key=sizes.__getitem__):
            if sizes[value] < self.fewest or 0 < hidden < self.fewest:
                hidden += sizes[value]
                del groups[value]
        return groups

    def _heat_map(self) -> Panel:
        labels, groups = self.campaign.vocabulary, self._groups("dialect")
        cells = [
            [
                self._heat(group.score(), dialect=code or "-"),
                *(self._heat(group[group.said == n].score(), dialect=code or "-", said=n) for n in range(len(labels))),
            ]
            for code, group in groups.items()
        ]
        names, columns = list(map(dialect_name, groups)), [_("All"), *labels]
        drawn = [[(_heat_text(cell.value), cell.shade) for cell in row] for row in cells]
        return Panel(
            "dialects",
            _("By dialect and word"),
            [Column(_("Dialect")), *(Column(title, Kind.SCORE) for title in columns)],
            [[name, *row] for name, row in zip(names, cells, strict=True)],
            _("Under each accuracy is its 95 percent interval, which resamples speakers."),
            charts.grid(_("Word; in brackets, too few to judge"), _("Dialect"), columns, names, drawn),
            "wide grid",
        )

    def _heat(self, score: Score, **chosen: object) -> Cell:
        if score.accuracy is None or score.speakers < self.fewest:
            return Cell(None, shade="none")
        good = score.accuracy >= 0.9
        strength = (score.accuracy - 0.899) * 10 if good else (0.9 - score.accuracy) * 2
        return Cell(score, self.link(**chosen), "none" if score.low is None else shade(strength, good=good))

    def _by(self, trait: str) -> Panel:
        groups, title = self._groups(trait), trait_titles()[trait]
        rows = [[trait_name(trait, value), group.score()] for value, group in groups.items() if any(groups)]
        return Panel(trait, title, [Column(title), Column(_("Accuracy"), Kind.SCORE)], rows)


def _heat_text(score: Score | None) -> str:
    return "" if score is None else f"({score.accuracy:.0%})" if score.low is None else f"{score.accuracy:.0%}"
