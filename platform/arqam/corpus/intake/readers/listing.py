"""What every reader returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils.translation import gettext as _

from arqam.corpus.intake.inputs.input_files import InputFiles


class Segment(NamedTuple):
    """A stretch of a recording, in seconds, and its label as it was written."""

    start: float
    end: float
    text: str


class Tier(NamedTuple):
    """One row of labels along a recording, such as its words or its phones."""

    name: str
    segments: list[Segment]


@dataclass(frozen=True)
class ListedFile:
    """A recording, and what its layout says of it."""

    # Where it was listed, for messages: "metadata.csv, row 3".
    place: str
    file: str
    # Text as it was written, by the column names of `tables.columns`. With no label, it is a note of every word.
    cells: dict[str, str]
    # The heading and cell of each of a table's other columns.
    others: tuple[tuple[str, str], ...] = ()
    # From a file of labels. One of them says where the recording's words are.
    tiers: tuple[Tier, ...] = ()
    # The start and the end, in seconds, where only a part of the file is meant.
    excerpt: tuple[float, float] | None = None
    # Its own corpus has not confirmed the label, so only a reviewer may approve it.
    unconfirmed: bool = False
    # Of the name that a chat showed for its speaker, and of their phone number if the export gives it.
    chat_name_code: str = ""
    phone_code: str = ""


@dataclass(frozen=True)
class Problem:
    """Why a recording is left out. With no `place`, it concerns the whole input."""

    place: str
    cause: str
    speaker: str = ""
    label: str = ""


@dataclass(frozen=True)
class Notice:
    """Something for the admin to know about the input as a whole."""

    text: str


Item = ListedFile | Problem | Notice


@dataclass(frozen=True)
class Listing:
    """What a reader found, in the order that a report tells it."""

    items: list[Item]
    # A layout that knows its source states these. Otherwise they are the admin's to give.
    source_name: str = ""
    source_key: str = ""
    licence: str = ""
    credit: str = ""
    # The keyed digests by which a chat is known again.
    note_digests: list[str] = field(default_factory=list)
    # Whether labels outside the campaign's vocabulary are to be expected, and so counted in place of being reported.
    has_other_words: bool = False


Reader = Callable[[InputFiles], Listing]


def row_in(table: object, number: int) -> str:
    """A place in a table, for messages."""
    return _("%(table)s, row %(number)d") % {"table": table, "number": number}


def line_of(file: str, number: int) -> str:
    """A place in a text file, for messages."""
    return _("%(file)s, line %(number)d") % {"file": file, "number": number}
