"""What an import would do, worked out before any audio is read."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

import parse
from django.utils.translation import gettext as _

from arqam.corpus.errors import Refused
from arqam.corpus.intake import tables, values
from arqam.corpus.intake.folders import Folder, clean_name
from arqam.corpus.models import Approver, Campaign
from arqam.corpus.spelling import fold, tidy
from recognizer.decoding import SUFFIXES


@dataclass(frozen=True)
class Entry:
    """One recording. `place` says where it was described, for messages. With no `speaker`, that is unknown."""

    place: str
    file: str
    prompt: list[str]
    speaker: str = ""
    split: str = ""
    dialect: str = ""
    gender: str = ""
    age_band: str = ""
    licence: str = ""
    machine_labelled: bool = False


@dataclass
class Plan:
    """`problems` are recordings left out; `notices` are things to know about those that go in."""

    source_name: str
    source_key: str
    licence: str = ""
    credit: str = ""
    entries: list[Entry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Plan":
        return cls(**{**stored, "entries": [Entry(**entry) for entry in stored["entries"]]})


Described = tuple[str, dict[str, str]]


def is_audio(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def fill(plan: Plan, campaign: Campaign, described: Iterable[Described]) -> None:
    """`described` pairs a place with its cells. With no label column, every file is a note of the whole vocabulary."""
    labels, dialects = values.Labels(campaign), values.known_dialects(campaign)
    for place, cells in described:
        speaker, dialect, licence = cells.get("speaker", ""), cells.get("dialect", "")[:100], cells.get("licence", "")
        try:
            entry = Entry(
                place=place,
                file=cells["file"],
                prompt=labels.read(cells["label"]) if "label" in cells else campaign.vocabulary,
                speaker="" if values.is_blank(speaker) else values.plain(speaker)[:200],
                split=values.split(cells.get("split", "")),
                dialect="" if values.is_blank(dialect) else dialects.setdefault(fold(dialect), dialect),
                gender=values.gender(cells.get("gender", "")),
                age_band=values.age_band(cells.get("age", "")),
                licence="" if values.is_blank(licence) else licence[:200],
                machine_labelled=fold(cells.get("approver", "")) == Approver.MACHINE,
            )
        except Refused as error:
            plan.problems.append(f"{place}: {error}")
        else:
            plan.entries.append(entry)
    _reconcile_speakers(plan)


def _reconcile_speakers(plan: Plan) -> None:
    """Gives all of a speaker's entries the same details, whichever rows state them."""
    stated: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for entry in plan.entries:
        for name in ("split", "dialect", "gender", "age_band"):
            stated[entry.speaker][name] |= {getattr(entry, name)} - {""}
    if stated.pop("", None) is not None:
        plan.notices.append(_("Recordings with no named speaker are used for training only."))
    agreed: dict[str, dict[str, Any]] = {}
    for speaker, details in stated.items():
        agreed[speaker] = {name: min(given) if len(given) == 1 else "" for name, given in details.items()}
        for given in (given for given in details.values() if len(given) > 1):
            message = _("Speaker %(speaker)s is listed as %(values)s. Only one can be true, so none was used.")
            plan.notices.append(message % {"speaker": speaker, "values": " / ".join(sorted(given))})
    plan.entries = [replace(entry, **agreed.get(entry.speaker, {"split": ""})) for entry in plan.entries]


def from_tables(folder: Folder, plan: Plan) -> Iterator[Described]:
    names = [name for name in folder if name.lower().endswith(tables.SUFFIXES)]
    # AudioFolder's own name for its table rules out any others that lie beside it.
    names = [name for name in names if PurePosixPath(name).stem.lower() == "metadata"] or names
    read = {name: tables.read_table(name, folder[name].read(tables.MAX_BYTES)) for name in names}
    if all(rows is None for rows in read.values()):
        raise Refused(
            _(
                "No table describes these files. Add a CSV, TSV or xlsx table with the columns file_name and label, "
                "or give a file-name pattern such as {label}_{speaker}_{take}.wav."
            )
        )
    finder, listed = _Finder(folder), set()
    for name, rows in read.items():
        if rows is None:
            plan.notices.append(
                _("%(table)s has no file_name and label columns, so it was not used.") % {"table": name}
            )
        elif rows and "label" not in rows[0].cells:
            raise Refused(_("%(table)s has no label column. For a whole note, list its words in it.") % {"table": name})
        path = PurePosixPath(name)
        # The one folder of a zip that happens to be called "test" names no split.
        words = (path.parent.name if len(read) > 1 else "", path.stem)
        implied = next((word for word in words if word in ("train", "validation", "test")), "")
        for row in rows or ():
            place = _("%(table)s, row %(number)d") % {"table": name, "number": row.number}
            try:
                if row.overflows:
                    raise Refused(_("The row has more cells than the header."))
                listed.add(file := finder.find(str(path.parent), row.cells["file"]))
            except Refused as error:
                plan.problems.append(f"{place}: {error}")
            else:
                yield place, {"split": implied, **row.cells, "file": file}
    if unlisted := sum(is_audio(name) and name not in listed for name in folder):
        plan.notices.append(_("Audio files that no row lists, and so were left out: %(count)d.") % {"count": unlisted})


class _Finder:
    """Finds a file as a table names it: exactly, in another letter case, or by its bare name if that is unique."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._loosely: dict[str, set[str]] = defaultdict(set)
        for name in folder:
            path = PurePosixPath(name)
            for spelling in (name, path.name, *([path.stem, str(path.with_suffix(""))] if is_audio(name) else [])):
                self._loosely[tidy(spelling).casefold()].add(name)

    def find(self, beside: str, cell: str) -> str:
        if not cell:
            raise Refused(_("The file name is empty."))
        name = posixpath.normpath(posixpath.join(beside, clean_name(cell)))
        if name.startswith(("/", "../")) or cell[1:3] in (":\\", ":/"):
            raise Refused(_("“%(file)s” is outside the folder. Give its path from the table.") % {"file": cell[:200]})
        if name in self._folder:
            return name
        found = self._loosely.get(name.casefold()) or self._loosely.get(clean_name(cell).casefold(), set())
        if len(found) != 1:
            message = _("More than one file is named “%(file)s”.") if found else _("There is no file “%(file)s”.")
            raise Refused(message % {"file": cell[:200]})
        return min(found)


def from_pattern(folder: Folder, pattern: str, plan: Plan) -> Iterator[Described]:
    """The pattern is matched against the end of each path. Fields that Arqam has no use for are ignored."""
    try:
        matcher = parse.compile(pattern)
        matcher.parse("")
    except (ValueError, NotImplementedError) as error:
        raise Refused(_("The pattern cannot be read: %(cause)s") % {"cause": error}) from error
    columns = {field: column for field in matcher.named_fields if (column := tables.column_for(field))}
    if not {"label", "speaker"} & set(columns.values()):
        raise Refused(_("The pattern needs {label} or {speaker}, as in {label}_{speaker}_{take}.wav."))
    for name in folder:
        if match := matcher.parse("/".join(name.split("/")[-1 - pattern.count("/") :])):
            yield name, {**{column: str(match[field]) for field, column in columns.items()}, "file": name}
        elif is_audio(name):
            plan.problems.append(f"{name}: " + _("The name does not fit the pattern."))
