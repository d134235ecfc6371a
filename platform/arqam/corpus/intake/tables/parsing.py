"""Reading a CSV, TSV or xlsx table as people really save one."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice

from django.utils.translation import gettext as _

from arqam.corpus.intake.inputs.input_files import MAX_TEXT_BYTES, InputFile, as_text
from arqam.corpus.intake.tables import decimal_commas, delimited, records
from arqam.corpus.intake.tables.columns import column_for, find_columns, fold_heading, other_columns
from arqam.corpus.intake.tables.rows import MAX_ROWS, Row, Table, too_many_rows, unreadable
from arqam.corpus.spreadsheets import restored
from recognizer.text.spelling import tidy, tidy_writing

_SUFFIXES = (".csv", ".tsv", ".xlsx")
_SEPARATORS = ",;\t|،؛"
_HEADER_WITHIN_ROWS = 30
_MAX_SHEET_COLUMNS = 200
_MAX_UNPACKED_WORKBOOK_BYTES = 4 * MAX_TEXT_BYTES


def is_table(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES) or _is_json_lines(name)


def _is_json_lines(name: str) -> bool:
    return name.lower().rpartition("/")[2] == "metadata.jsonl"


def read_tables(name: str, file: InputFile) -> list[Table]:
    """The file's one table, or a table for each sheet that holds anything. Raises `Refused`."""
    if _is_json_lines(name):
        return [
            Table(name, sheet="", rows=[records.row_of(*numbered) for numbered in records.read_records(name, file)])
        ]
    content = file.read(MAX_TEXT_BYTES)
    if name.lower().endswith(".xlsx"):
        return _read_workbook(name, content)
    try:
        return [Table(name, sheet="", rows=_read_text(name, as_text(name, content)))]
    except csv.Error as error:
        raise unreadable(name, error) from error


def read_headed(name: str, file: InputFile, key_heading: str) -> list[tuple[int, dict[str, str]]]:
    """The number and the cells, by heading, of each row below the one that has this heading. Raises `Refused`."""
    text = as_text(name, file.read(MAX_TEXT_BYTES))
    try:
        for separator in _SEPARATORS:
            numbered = enumerate(map(_tidy_cells, delimited.rows(text, separator)), start=1)
            for _number, header in islice(numbered, _HEADER_WITHIN_ROWS):
                if len(header) > 1 and fold_heading(key_heading) in map(fold_heading, header):
                    return _by_heading(name, header, numbered)
    except csv.Error as error:
        raise unreadable(name, error) from error
    return []


def _by_heading(
    name: str, header: list[str], numbered: Iterator[tuple[int, list[str]]]
) -> list[tuple[int, dict[str, str]]]:
    rows = [(number, cells) for number, cells in islice(numbered, MAX_ROWS + 1) if any(cells) and cells != header]
    if next(numbered, None):
        raise too_many_rows(name)
    return [(number, dict(zip(header, cells, strict=False))) for number, cells in rows]


def _read_text(name: str, text: str) -> list[Row] | None:
    """The right separator is the one under which a header appears."""
    for separator in _SEPARATORS:
        rows = _read_rows(name, delimited.rows(text, separator), separator)
        if rows is not None:
            return rows
    return None


def read_sheets(name: str, content: bytes) -> dict[str, list[list[str]]]:
    """The cells of a workbook's sheets that hold anything, by title. Raises `Refused`."""
    try:
        return dict(_sheets(content))
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise unreadable(name, error) from error


def _read_workbook(name: str, content: bytes) -> list[Table]:
    sheets = read_sheets(name, content)
    tables = []
    for title, grid in sheets.items():
        sheet = title if len(sheets) > 1 else ""
        tables.append(Table(name, sheet, _read_rows(name, grid)))
    return tables


def _sheets(content: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    """The title and the cells of each sheet that holds anything."""
    parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
    if sum(part.file_size for part in parts) > _MAX_UNPACKED_WORKBOOK_BYTES:
        raise ValueError("it is too large once unpacked")
    # Here, since it is slow to import, and most commands read no workbook.
    import openpyxl

    for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
        # Some programs record a sheet's size wrongly.
        sheet.reset_dimensions()
        rows = islice(sheet.iter_rows(values_only=True), MAX_ROWS + _HEADER_WITHIN_ROWS + 1)
        grid = [list(map(_cell_text, row[:_MAX_SHEET_COLUMNS])) for row in rows]
        if any(map(any, grid)):
            yield tidy(sheet.title), grid


def _cell_text(cell: object) -> str:
    return "" if cell is None else str(cell)


def _read_rows(name: str, grid: Iterable[list[str]], separator: str = "") -> list[Row] | None:
    """The rows below the header, or None if there is no header. A sheet has no `separator`."""
    numbered = enumerate(map(_tidy_cells, grid), start=1)
    for _number, header in islice(numbered, _HEADER_WITHIN_ROWS):
        if columns := find_columns(name, header):
            width = len(header) if separator else None
            rows = _body(name, numbered, columns, other_columns(header, columns), width=width)
            return rows if separator == "," else decimal_commas.resolve(rows, separator)
    return None


def _tidy_cells(cells: list[str]) -> list[str]:
    return [tidy_writing(restored(cell)) for cell in cells]


def _body(
    name: str,
    numbered: Iterator[tuple[int, list[str]]],
    columns: dict[str, int],
    others: dict[int, str],
    *,
    width: int | None,
) -> list[Row]:
    """`width` is the header's, in a text file. A sheet's cells cannot slip out of their columns."""
    rows: list[Row] = []
    for number, all_cells in numbered:
        if len(rows) > MAX_ROWS:
            raise too_many_rows(name)
        if not any(all_cells):
            continue
        cells = {column: _cell_at(all_cells, position) for column, position in columns.items()}
        repeats_the_header = column_for(cells["file"]) == "file"
        if repeats_the_header:
            continue
        fault = _fault(cells, all_cells[width:]) if width else ""
        other_cells = tuple((heading, _cell_at(all_cells, position)) for position, heading in others.items())
        rows.append(Row(number, cells, fault, other_cells))
    return rows


def _cell_at(cells: list[str], position: int) -> str:
    return cells[position] if position < len(cells) else ""


def _fault(cells: dict[str, str], beyond_the_header: list[str]) -> str:
    if any(map(delimited.has_stray_quote, cells.values())):
        return _("The row has a quote mark with no partner.")
    if any(beyond_the_header):
        return _("The row has more cells than the header.")
    return ""
