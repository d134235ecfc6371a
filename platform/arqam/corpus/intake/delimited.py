"""Splitting CSV text into rows, so that a stray quote mark spoils no row but its own."""

import csv
import io
from collections.abc import Iterator

from arqam.corpus.intake.folders import is_audio

QUOTE = '"'

_MOST_LINES_IN_A_ROW = 50


def rows(text: str, separator: str) -> Iterator[list[str]]:
    """A quoted cell may span lines, unless those lines are rows in their own right."""
    lines = io.StringIO(text, newline="").readlines()
    at = 0
    while at < len(lines):
        row, length = _first_row(lines[at : at + _MOST_LINES_IN_A_ROW], separator)
        yield row
        at += length


def has_stray_quote(cell: str) -> bool:
    return cell.count(QUOTE) % 2 == 1 and QUOTE in (cell[0], cell[-1])


def _first_row(lines: list[str], separator: str) -> tuple[list[str], int]:
    """The row, and how many lines it takes."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        row = next(reader)
    except csv.Error:
        return _line_alone(lines[0], separator), 1
    if reader.line_num > 1 and _are_rows(lines[: reader.line_num], separator):
        return _line_alone(lines[0], separator), 1
    return row, reader.line_num


def _are_rows(lines: list[str], separator: str) -> bool:
    """Whether several of the lines name a recording, or else are equally wide."""
    split = [_line_alone(line, separator) for line in lines]
    recordings = sum(any(is_audio(cell.strip(QUOTE + " ")) for cell in cells) for cells in split)
    if recordings:
        return recordings > 1
    first, *others = map(len, split)
    return first > 1 and first in others


def _line_alone(line: str, separator: str) -> list[str]:
    """A quote mark that the line does not close is an ordinary character."""
    cells = next(csv.reader([line.rstrip("\r\n") + "\n"], delimiter=separator, skipinitialspace=True))
    if not cells or not cells[-1].endswith("\n"):
        return cells
    *closed, unclosed = cells
    first, *rest = unclosed.removesuffix("\n").split(separator)
    return [*closed, QUOTE + first, *rest]
