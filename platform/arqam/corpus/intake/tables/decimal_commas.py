"""Telling "3,0" the number from "3,0" the two words, in a table whose cells are not separated by commas."""

import re
from dataclasses import replace

from django.utils.translation import gettext as _

from arqam.corpus.intake.tables.rows import Row

_WHOLE_NUMBER = re.compile(r"(?P<digits>\d+),[0٠۰]+")
# What a spreadsheet separates cells with when its decimal mark is the comma.
_SEMICOLONS = (";", "؛")


def resolve(rows: list[Row], separator: str) -> list[Row]:
    """The rows with such labels and ages as whole numbers. A label that could be either becomes its row's fault."""
    labels = {row.cells.get("label", "") for row in rows} - {""}
    numbers = set(filter(_WHOLE_NUMBER.fullmatch, labels))
    has_word_lists = any("," in label for label in labels - numbers)
    if separator in _SEMICOLONS:
        certain = not has_word_lists
    elif has_word_lists:
        return rows
    else:
        certain = len(numbers) > 1 and numbers == labels
    return [_with_whole_numbers(row, certain=certain) for row in rows]


def _with_whole_numbers(row: Row, *, certain: bool) -> Row:
    cells = dict(row.cells)
    if label := _WHOLE_NUMBER.fullmatch(cells.get("label", "")):
        if not certain:
            message = _("“%(label)s” may be one number or two words. Write it without the comma.")
            return replace(row, fault=message % {"label": label[0]})
        cells["label"] = label["digits"]
    if age := _WHOLE_NUMBER.fullmatch(cells.get("age", "")):
        cells["age"] = age["digits"]
    return replace(row, cells=cells)
