"""The table of one split's clips, which every format has."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from arqam.corpus.models import Question, QuestionKind
from arqam.corpus.spreadsheets import inert
from arqam.corpus.studies import answers
from arqam.releases.audio import WrittenClip
from arqam.releases.contents import UNKNOWN
from arqam.releases.folder import ReleaseFolder

COLUMNS = {
    "file_name": "The audio, from the table's folder.",
    "id": "A withdrawal is announced by these. They change only if two speakers are found to be one.",
    "label": "The word that was said.",
    "speaker": "A pseudonym, or unknown.",
    "dialect": "As the speaker or the source gave it. For Arabic, an ISO 639-3 code, with a country where needed.",
    "gender": "As given, or unknown.",
    "age_band": "As given, or unknown.",
    "split": "train, validation or test.",
    "seconds": "The clip's length.",
    "approved_by": (
        "reviewer: approved here, at the review desk or through the API. import: the label came with the recording. "
        "machine: a model alone."
    ),
    "licence": "The terms for this clip.",
}


class Column(NamedTuple):
    name: str
    meaning: str
    is_number: bool


def columns_of(questions: list[Question]) -> list[Column]:
    """The `COLUMNS`, and then one for each released question."""
    own = [Column(name, meaning, name == "seconds") for name, meaning in COLUMNS.items()]
    return own + [Column(one.key, _describe(one), answers.is_numeric(one)) for one in questions]


def _describe(question: Question) -> str:
    """What its column holds, with the question in each language in which it was asked."""
    asked = " / ".join(f"“{text}” ({language})" for language, text in sorted(question.text.items()))
    if question.kind == QuestionKind.NUMBER:
        return f"The answer to {asked}. A number, or empty."
    values = f"One of {', '.join(question.choices)}" if question.choices else "Free text"
    return f"The answer to {asked}. {values}, or {'empty' if answers.is_numeric(question) else UNKNOWN}."


def row_of(clip: WrittenClip) -> dict[str, Any]:
    """A clip's value for each of the `COLUMNS`, and then for each released question."""
    info = clip.info
    speaker = info.speaker
    return {
        "file_name": info.path.removeprefix(f"{speaker.split}/"),
        "id": info.id,
        "label": info.label,
        "speaker": speaker.pseudonym if speaker.known else UNKNOWN,
        "dialect": speaker.dialect,
        "gender": speaker.gender,
        "age_band": speaker.age_band,
        "split": speaker.split,
        "seconds": clip.seconds,
        "approved_by": info.approved_by,
        "licence": info.licence,
        **dict(speaker.answers),
    }


def write_table(folder: ReleaseFolder, split: str, clips: Iterable[WrittenClip]) -> str:
    """Write the split's metadata.csv, and return its checksum."""
    return folder.write(f"{split}/metadata.csv", _lines(clips))


def _lines(clips: Iterable[WrittenClip]) -> Iterator[bytes]:
    for position, row in enumerate(map(row_of, clips)):
        if position == 0:
            yield _csv_line(row)
        yield _csv_line(row.values())


def _csv_line(cells: Iterable[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(map(inert, cells))
    return text.getvalue().encode()
