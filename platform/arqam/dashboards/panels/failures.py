"""Where a version fails: by word, and by kind of speaker."""

from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _

from arqam.corpus.models import Campaign
from arqam.dashboards.panels.dialect_gap import gap_panel
from arqam.dashboards.panels.heat_map import HeatMap
from arqam.dashboards.panels.parts import charts, long_lists, shades
from arqam.dashboards.panels.parts.links import NO_WORD, ClipsLink, no_link
from arqam.dashboards.panels.parts.panel import (
    MOST_WORD_COLUMNS,
    ROWS_OF_A_LONG_TABLE,
    Cell,
    Column,
    Kind,
    Listed,
    Panel,
    Row,
    as_text,
    lazy_rows,
    with_rows,
)
from arqam.dashboards.panels.parts.traits import MINOR_TRAITS, Traits
from arqam.training.evaluation import dialect_gaps, results
from arqam.training.evaluation.results import Results
from recognizer.audio import Ints
from recognizer.evaluation.metrics import label_scores

_CONFUSIONS_LISTED = 4
_MOST_WORDS_IN_NARROW_MATRIX = 12


@dataclass(frozen=True, eq=False)
class Failures:
    """Makes the panels that break down `words`, a version's results on clean words.

    A group with fewer than `fewest_speakers` is left out.
    """

    campaign: Campaign
    words: Results
    link: ClipsLink = no_link
    fewest_speakers: int = 1

    def panels(self, *, rates: bool = False) -> list[Panel]:
        """All of them. With `rates`, the confusion matrix has shares of each row in place of counts."""
        if self.words.score().speakers < self.fewest_speakers:
            return []
        matrix = self.words.matrix(len(self.campaign.vocabulary))
        by_trait = [self._by_trait(trait) for trait in MINOR_TRAITS]
        confusions = [long_lists.confusions(self.campaign.vocabulary, self.words, self.link)] if self._is_long else []
        by_word = [*confusions, self._by_word(matrix)]
        dialects = self._groups("dialect")
        heat_map = HeatMap(self.campaign.vocabulary, dialects, self.link, self.fewest_speakers)
        by_dialect = [heat_map.panel(), gap_panel(dialect_gaps.among(dialects))]
        return with_rows([self._confusion_matrix(matrix, rates=rates), *by_word, *by_dialect, *by_trait])

    def by_answers(self) -> list[Panel]:
        """Accuracy by the answer to each released question."""
        return [self._by_trait(trait) for trait in Traits(self.campaign).questions]

    @property
    def _is_long(self) -> bool:
        return len(self.campaign.vocabulary) > MOST_WORD_COLUMNS

    def _confusion_matrix(self, matrix: Ints, *, rates: bool) -> Panel:
        shown = long_lists.most_confused(self.words) if self._is_long else list(range(len(matrix)))
        labels = [self.campaign.vocabulary[index] for index in shown]
        answers = [*labels, _("Other words"), _("No word")] if self._is_long else [*labels, _("No word")]
        note = _("Each row is a word that was said, and each column what the model heard.")
        if self._is_long:
            note += " " + _("Only the most confused words are shown.")
        kind = Kind.SHARE if rates else Kind.NUMBER
        cells = [self._confusion_row(said, matrix[said].tolist(), shown, rates=rates) for said in shown]
        chart_cells = [[(as_text(kind, cell.value), cell.shade) for cell in row] for row in cells]
        is_wide = rates or len(labels) > _MOST_WORDS_IN_NARROW_MATRIX
        return Panel(
            "matrix",
            _("Confusion matrix"),
            columns=[Column(_("Said")), *(Column(answer, kind) for answer in answers)],
            rows=[[label, *row] for label, row in zip(labels, cells, strict=True)],
            note=note,
            chart=charts.grid(_("Heard"), _("Said"), answers, labels, chart_cells),
            layout="wide grid" if is_wide else "grid",
        )

    def _confusion_row(self, said: int, counts: list[int], shown: list[int], *, rates: bool) -> list[Cell]:
        total = max(1, sum(counts))
        answers: list[tuple[object, int]] = [(heard, counts[heard]) for heard in shown]
        if self._is_long:
            answers.append((None, sum(counts[:-1]) - sum(counts[heard] for heard in shown)))
        answers.append((NO_WORD, counts[-1]))
        cells = []
        for heard, count in answers:
            rate = count / total
            link = self.link(said=said, heard=heard) if count and heard is not None else ""
            cells.append(Cell(rate if rates else count, link, _confusion_shade(rate, is_right=said == heard)))
        return cells

    def _by_word(self, matrix: Ints) -> Panel:
        columns = [
            Column(_("Word")),
            Column(_("Precision"), Kind.SHARE),
            Column(_("Recall"), Kind.SHARE),
            Column("F1", Kind.SHARE),
            Column(_("Clips"), Kind.NUMBER),
            Column(_("Confused with")),
        ]
        scores = label_scores(self.campaign.vocabulary, matrix)

        def row(said: int) -> Row:
            score = scores[said]
            return [
                score.label,
                score.precision,
                score.recall,
                score.f1,
                score.clips,
                self._confused_with(said, matrix),
            ]

        if not self._is_long:
            return Panel("words", _("By word"), columns, lazy_rows(range(len(scores)), row))
        worst_first = sorted(range(len(scores)), key=lambda said: (not scores[said].clips, scores[said].f1 or 0))
        rows = lazy_rows(worst_first, row)
        note = _("The worst first. The downloads have them all.")
        return Panel("words", _("By word"), columns, rows, note, most_rows=ROWS_OF_A_LONG_TABLE)

    def _confused_with(self, said: int, matrix: Ints) -> Listed | None:
        """The words most often heard in place of one, with their counts."""
        labels = self.campaign.vocabulary
        counts = matrix[said, : len(labels)]
        mistakes = [heard for heard in np.flatnonzero(counts).tolist() if heard != said]
        mistakes.sort(key=lambda heard: -counts[heard])
        listed = [f"{labels[heard]}\N{NO-BREAK SPACE}({counts[heard]})" for heard in mistakes[:_CONFUSIONS_LISTED]]
        return Listed(listed) if listed else None

    def _groups(self, trait: str) -> dict[str, Results]:
        """The results for each of a trait's values that may be shown."""
        groups = self.words.by(results.trait_of(self.campaign, trait))
        sizes = {value: len(group.by_speaker()[1]) for value, group in groups.items()}
        hidden_speakers = 0
        for value in sorted(sizes, key=sizes.__getitem__):
            is_small = sizes[value] < self.fewest_speakers
            # The total less the groups that are shown describes the rest, so the rest must not be small either.
            rest_is_small = 0 < hidden_speakers < self.fewest_speakers
            if is_small or rest_is_small:
                hidden_speakers += sizes[value]
                del groups[value]
        return groups

    def _by_trait(self, trait: str) -> Panel:
        groups = self._groups(trait)
        traits = Traits(self.campaign)
        title = traits.titles[trait]
        rows = []
        # A table whose only row is the speakers who left it blank says nothing.
        if any(groups.keys()):
            rows = [[traits.name(trait, value), groups[value].score()] for value in traits.in_order(trait, groups)]
        return Panel(trait, title, [Column(title), Column(_("Accuracy"), Kind.SCORE)], rows)


def _confusion_shade(rate: float, *, is_right: bool) -> str:
    return shades.of_errors(rate) if rate and not is_right else shades.of_amount(rate)
