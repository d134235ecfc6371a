"""Reading a CSV, TSV or xlsx table as people really save one."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import openpyxl
from django.utils.translation import gettext as _

from arqam.corpus.intake import delimited
from arqam.corpus.spelling import fold, tidy
from arqam.corpus.spreadsheets import restored
from arqam.errors import Refused

SUFFIXES = (".csv", ".tsv", ".xlsx")
MAX_BYTES = 50 * 2**20
MAX_ROWS = 200_000

_SEPARATORS = ",;\t|،؛"
_HEADER_WITHIN_ROWS = 30
_WIDEST = 200
_DECIMAL_COMMA = re.compile(r"(\d+),[0٠۰]+")
# Each column's names. Where a table has several of them, the earliest here is used.
_COLUMNS = {
    "file": "file name, file, file path, path, audio, audio file, audio path, recording, wav, اسم الملف, الملف, ملف",
    "label": "label, digit, word, class, prompt, transcription, transcript, sentence, text, التسمية, الرقم, الكلمة",
    "speaker": "speaker id, speaker, speaker name, client id, participant, المتحدث, المتكلم, اسم المتحدث",
    "split": "split, subset, set, القسم",
    "dialect": "dialect, accent, اللهجة",
    "gender": "gender, sex, الجنس",
    "age": "age band, age, age group, العمر, الفئة العمرية",
    "licence": "licence, license, الرخصة",
    "approver": "approved by",
}


@dataclass(frozen=True)
class Row:
    number: int
    cells: dict[str, str]
    # Why the row cannot be trusted, if it cannot.
    fault: str = ""


@dataclass(frozen=True)
class Table:
    """A CSV file, or one sheet of a workbook. `rows` is None if it has no column of files."""

    file: str
    sheet: str
    rows: list[Row] | None

    def __str__(self) -> str:
        return f"{self.file} [{self.sheet}]" if self.sheet else self.file


def _squeeze(heading: str) -> str:
    return re.sub(r"[\W_]", "", fold(heading))


_HEADINGS = {column: [_squeeze(name) for name in names.split(",")] for column, names in _COLUMNS.items()}


def column_for(heading: str) -> str | None:
    return next((column for column, names in _HEADINGS.items() if _squeeze(heading) in names), None)


def read_tables(name: str, data: bytes) -> list[Table]:
    """The file's one table, or a table for each sheet that holds anything."""
    try:
        if not name.lower().endswith(".xlsx"):
            return [Table(name, "", _read_text(name, as_text(name, data)))]
        sheets = dict(_sheets(name, data))
    except csv.Error as error:
        raise Refused(_("%(table)s cannot be read: %(cause)s") % {"table": name, "cause": error}) from error
    return [Table(name, title if len(sheets) > 1 else "", _read(name, rows)) for title, rows in sheets.items()]


def as_text(name: str, data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        message = _("%(table)s is not UTF-8 text. In Excel, choose Save As and then “CSV UTF-8”, or save it as .xlsx.")
        raise Refused(message % {"table": name}) from error


def _read_text(name: str, text: str) -> list[Row] | None:
    """The right separator is the one under which a header appears."""
    for separator in _SEPARATORS:
        rows = _read(name, delimited.rows(text, separator), separator)
        if rows is not None:
            return rows
    return None


def _read(name: str, rows: Iterable[list[str]], separator: str = "") -> list[Row] | None:
    numbered = enumerate(([tidy(restored(cell)) for cell in row] for row in rows), start=1)
    for _number, header in islice(numbered, _HEADER_WITHIN_ROWS):
        if columns := _find_columns(name, header):
            body = _body(name, numbered, columns, width=len(header) if separator else None)
            return body if separator == "," else _with_decimal_commas(body, separator)
    return None


def _with_decimal_commas(rows: list[Row], separator: str) -> list[Row]:
    """Where commas do not separate cells, "3,0" is the number 3, unless the table also lists words with commas."""
    labels = {row.cells.get("label", "") for row in rows} - {""}
    numbers = set(filter(_DECIMAL_COMMA.fullmatch, labels))
    has_lists = any("," in label for label in labels - numbers)
    # Semicolons are what a spreadsheet separates with when its decimal mark is the comma.
    semicolons = separator in (";", "؛")
    if has_lists and not semicolons:
        return rows
    all_alike = len(numbers) > 1 and numbers == labels
    certain = all_alike or (semicolons and not has_lists)
    return [_with_whole_numbers(row, certain=certain) for row in rows]


def _with_whole_numbers(row: Row, *, certain: bool) -> Row:
    cells = dict(row.cells)
    for column in ("label", "age"):
        if number := _DECIMAL_COMMA.fullmatch(cells.get(column, "")):
            if column == "label" and not certain:
                message = _("“%(label)s” may be one number or two words. Write it without the comma.")
                return replace(row, fault=message % {"label": number[0]})
            cells[column] = number[1]
    return replace(row, cells=cells)


def _sheets(name: str, data: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > 4 * MAX_BYTES:
            raise ValueError("it is too large once unpacked")
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()
            rows = islice(sheet.iter_rows(values_only=True), MAX_ROWS + _HEADER_WITHIN_ROWS + 1)
            cells = [["" if cell is None else str(cell) for cell in row[:_WIDEST]] for row in rows]
            if any(map(any, cells)):
                yield tidy(sheet.title), cells
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise Refused(_("%(table)s cannot be read: %(cause)s") % {"table": name, "cause": error}) from error


def _find_columns(name: str, header: list[str]) -> dict[str, int]:
    headings = [_squeeze(cell) for cell in header]
    chosen = {column: next((n for n in names if n in headings), "") for column, names in _HEADINGS.items()}
    found = {column: heading for column, heading in chosen.items() if heading}
    if "file" not in found or len(found) < 2:
        return {}
    for heading in found.values():
        if headings.count(heading) > 1:
            message = _("%(table)s has two columns named “%(column)s”. Rename one.")
            raise Refused(message % {"table": name, "column": header[headings.index(heading)]})
    return {column: headings.index(heading) for column, heading in found.items()}


def _body(name: str, rows: Iterator[tuple[int, list[str]]], columns: dict[str, int], *, width: int | None) -> list[Row]:
    """`width` is the header's, in a text file. A sheet's cells cannot slip out of their columns."""
    body: list[Row] = []
    for number, row in rows:
        if len(body) > MAX_ROWS:
            raise Refused(_("%(table)s has more than %(rows)d rows.") % {"table": name, "rows": MAX_ROWS})
        cells = {column: row[index] if index < len(row) else "" for column, index in columns.items()}
        if any(row) and _squeeze(cells["file"]) not in _HEADINGS["file"]:
            body.append(Row(number, cells, _fault(cells, row[width:]) if width else ""))
    return body


def _fault(cells: dict[str, str], beyond_the_header: list[str]) -> str:
    if any(map(delimited.has_stray_quote, cells.values())):
        return _("The row has a quote mark with no partner.")
    if any(beyond_the_header):
        return _("The row has more cells than the header.")
    return ""
