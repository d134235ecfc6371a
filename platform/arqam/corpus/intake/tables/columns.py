"""The columns that an import uses, and the headings that people give them."""

import re

from django.utils.translation import gettext as _

from arqam.corpus.spelling import fold
from arqam.errors import Refused

# With fewer, a row is more likely a title that happens to say "file" than a header.
_MIN_COLUMNS = 2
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


def _fold_heading(heading: str) -> str:
    return re.sub(r"[\W_]", "", fold(heading))


_HEADINGS = {column: list(map(_fold_heading, names.split(","))) for column, names in _COLUMNS.items()}


def column_for(heading: str) -> str | None:
    """The column that a heading names, if Arqam uses it."""
    folded = _fold_heading(heading)
    return next((column for column, headings in _HEADINGS.items() if folded in headings), None)


def find_columns(table_name: str, row: list[str]) -> dict[str, int]:
    """Each column's position, or nothing if the row is no header. Raises `Refused` if a heading is there twice."""
    headings = [_fold_heading(cell) for cell in row]
    positions = {}
    for column, known_headings in _HEADINGS.items():
        if present := [heading for heading in known_headings if heading in headings]:
            positions[column] = headings.index(present[0])
    if "file" not in positions:
        return {}
    if len(positions) < _MIN_COLUMNS:
        return {}
    for position in positions.values():
        if headings.count(headings[position]) > 1:
            message = _("%(table)s has two columns named “%(column)s”. Rename one.")
            raise Refused(message % {"table": table_name, "column": row[position]})
    return positions
