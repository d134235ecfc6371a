"""What the corpus holds."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from django.utils.translation import gettext as _

from arqam.corpus import totals
from arqam.corpus.dialects import dialect_name
from arqam.corpus.models import Campaign, Split
from arqam.corpus.studies import answer_groups
from arqam.dashboards.panels.parts import charts, long_lists, shades
from arqam.dashboards.panels.parts.panel import (
    MOST_DIALECT_COLUMNS,
    MOST_WORD_COLUMNS,
    ROWS_OF_A_LONG_TABLE,
    Cell,
    Column,
    Kind,
    Lazy,
    Panel,
    Row,
    lazy_rows,
)
from arqam.dashboards.panels.parts.traits import MINOR_TRAITS, Traits
from arqam.training.evaluation import results
from recognizer.audio import Ints

# Nobody can be asked to find speakers of these.
_UNNAMED_DIALECTS = {"", "other", "unsure"}


class Coverage:
    """Counts a campaign's speakers and approved clips, or only those with some `traits`.

    `speakers` and `test_speakers` are by dialect.
    """

    def __init__(self, campaign: Campaign, traits: dict[str, str] | None = None) -> None:
        self.campaign = campaign
        chosen = answer_groups.speakers_with(campaign, traits or {})
        everyone = totals.speakers(campaign, "dialect", "split", *MINOR_TRAITS)
        self._profiles = everyone.where(everyone.among("id", chosen.counted().values_list("pk", flat=True)))
        self.speakers = Counter(self._profiles.counts("dialect"))
        self.test_speakers = Counter(self._profiles.counts("dialect", self._profiles.among("split", [Split.TEST])))
        self._clips = totals.approved_by_dialect(campaign, chosen.values_list("pk", flat=True) if traits else None)

    @property
    def wanted_dialects(self) -> set[str]:
        """The dialects that the campaign has, offers, or has set a target for."""
        return {*self.speakers, *self.campaign.targets, *self.campaign.own_dialects} - _UNNAMED_DIALECTS

    def clips_per_word(self, dialect: str) -> Ints:
        """A dialect's approved clips of each word, in the vocabulary's order."""
        return self._clips[dialect] if dialect in self._clips else np.zeros(len(self.campaign.vocabulary), int)

    def panels(self) -> list[Panel]:
        """Clips by dialect and word, and speakers by their other traits."""
        traits = Traits(self.campaign)
        return [self.by_dialect(), *(self._by_trait(traits, trait) for trait in (*MINOR_TRAITS, *traits.questions))]

    def by_dialect(self, *, fewest_speakers: int = 0) -> Panel:
        """A heat map of approved clips, without the dialects that have fewer than `fewest_speakers`."""
        words = self.campaign.vocabulary
        known = {*self.speakers, *self._clips, *self.wanted_dialects}
        dialects = [dialect for dialect in known if self.speakers[dialect] >= fewest_speakers]
        dialects.sort(key=lambda dialect: (-self.speakers[dialect], dialect))
        counts = np.array([self.clips_per_word(dialect) for dialect in dialects], int).reshape(-1, len(words))
        most_clips = int(counts.max(initial=1))

        def cell(dialect: int, word: int) -> Cell:
            count = int(counts[dialect, word])
            return Cell(count, shade=shades.of_amount(count / most_clips))

        if len(words) > MOST_WORD_COLUMNS:
            return self._by_word(dialects, counts.sum(axis=0), cell)

        def row(index: int) -> Row:
            cells = [cell(index, word) for word in range(len(words))]
            return [dialect_name(dialects[index]), self.speakers[dialects[index]], *cells]

        rows = Lazy(len(dialects), row)
        shown = rows[:ROWS_OF_A_LONG_TABLE]
        chart_cells = [[(str(cell.value), cell.shade) for cell in row[2:]] for row in shown]
        return Panel(
            "coverage",
            _("Approved clips by dialect and word"),
            columns=[Column(_("Dialect")), *(Column(title, Kind.NUMBER) for title in (_("Speakers"), *words))],
            rows=rows,
            note=long_lists.cut_note(len(dialects), ROWS_OF_A_LONG_TABLE),
            chart=charts.grid(_("Word"), _("Dialect"), words, [row[0] for row in shown], chart_cells),
            layout="wide grid",
            most_rows=ROWS_OF_A_LONG_TABLE,
        )

    def _by_word(self, dialects: list[str], clips: Ints, cell: Callable[[int, int], Cell]) -> Panel:
        """For a long vocabulary: a row for each word, the least recorded first. `clips` has each word's total."""
        words = self.campaign.vocabulary
        titles = [_("All"), *map(dialect_name, dialects)]

        def row(word: int) -> Row:
            first = [words[word], int(clips[word])]
            return Lazy(1 + len(titles), lambda column: first[column] if column < 2 else cell(column - 2, word))

        note = _("The least recorded words. The downloads have them all. With no clip: %(none)d of %(words)d.")
        note %= {"none": np.count_nonzero(clips == 0), "words": len(words)}
        return Panel(
            "coverage",
            _("Approved clips by dialect and word"),
            columns=[Column(_("Word")), *(Column(title, Kind.NUMBER) for title in titles)],
            rows=lazy_rows(np.argsort(clips, kind="stable").tolist() if dialects else [], row),
            note=f"{note} {long_lists.cut_note(len(dialects), MOST_DIALECT_COLUMNS)}".strip(),
            layout="wide grid",
            most_rows=ROWS_OF_A_LONG_TABLE,
            most_columns=2 + MOST_DIALECT_COLUMNS,
        )

    def _by_trait(self, traits: Traits, trait: str) -> Panel:
        if trait in traits.questions:
            value_of = results.trait_of(self.campaign, trait)
            counts = dict(Counter(value_of.get(speaker, "") for speaker in self._profiles["id"].tolist()))
        else:
            counts = self._profiles.counts(trait)
        title = traits.titles[trait]
        rows = [[traits.name(trait, value), counts[value]] for value in traits.in_order(trait, counts)]
        return Panel(f"speakers-{trait}", title, [Column(title), Column(_("Speakers"), Kind.NUMBER)], rows)
