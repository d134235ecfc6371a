"""What a page shows where there are too many words, or dialects, for a column or a row each."""

from collections.abc import Mapping

import numpy as np
from django.utils.translation import gettext as _

from arqam.dashboards.panels.parts.links import NO_WORD, ClipsLink
from arqam.dashboards.panels.parts.panel import ROWS_OF_A_LONG_TABLE, Cell, Column, Kind, Panel, Row, lazy_rows
from arqam.training.evaluation.results import Results

_WORDS_SHOWN = 16


def by_mistakes(results: Results) -> list[int]:
    """The indexes of the words that were said: those with most mistakes first, and then those with most clips."""
    clips = np.bincount(results.said)
    order = np.lexsort((-clips, -np.bincount(results.said, weights=~results.right)))
    return order[clips[order] > 0].tolist()


def largest_first(sizes: Mapping[str, int], most_shown: int) -> tuple[list[str], str]:
    """Dialects in the order of a table that shows only so many, and its `cut_note`."""
    note = cut_note(len(sizes), most_shown)
    return sorted(sizes, key=lambda dialect: -sizes[dialect]) if note else list(sizes), note


def cut_note(dialects: int, most_shown: int) -> str:
    """The sentence that says that a page leaves some dialects out, if it does."""
    note = _("The largest dialects are first. The downloads have all %(count)d.")
    return note % {"count": dialects} if dialects > most_shown else ""


def most_confused(results: Results) -> list[int]:
    """The indexes of the words of the commonest confusions, each pair together, and then of the most missed."""
    pairs = [(said, heard) for said, heard, _clips in _mistakes(results) if heard >= 0]
    words = [word for pair in pairs for word in pair] + by_mistakes(results)
    return list(dict.fromkeys(words))[:_WORDS_SHOWN]


def _mistakes(results: Results) -> list[tuple[int, int, int]]:
    """The word said, the word heard and the number of clips, for each kind of mistake. The commonest is first."""
    wrong = results[~results.right]
    # As one number, since sorting pairs is slow. The index of no word is -1.
    width = int(wrong.heard.max(initial=0)) + 2
    pairs, counts = np.unique(wrong.said * width + wrong.heard + 1, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    said, heard = np.divmod(pairs[order], width)
    return list(zip(said.tolist(), (heard - 1).tolist(), counts[order].tolist(), strict=True))


def confusions(vocabulary: list[str], results: Results, link: ClipsLink) -> Panel:
    """Every cell of the confusion matrix that holds a mistake, as a row."""

    def row(mistake: tuple[int, int, int]) -> Row:
        said, heard, clips = mistake
        answer = vocabulary[heard] if heard >= 0 else _("No word")
        return [vocabulary[said], answer, Cell(clips, link(said=said, heard=heard if heard >= 0 else NO_WORD))]

    rows = lazy_rows(_mistakes(results), row)
    columns = [Column(_("Said")), Column(_("Heard")), Column(_("Clips"), Kind.NUMBER)]
    note = _("The commonest first. The downloads have them all.")
    return Panel("confusions", _("Confusions"), columns, rows, note, most_rows=ROWS_OF_A_LONG_TABLE)
