"""What an import would do, worked out before any audio is read."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

import parse
from django.utils.translation import gettext as _

from arqam.corpus.intake import tables, values
from arqam.corpus.intake.file_finder import FileFinder, FileIndex
from arqam.corpus.intake.findings import Findings
from arqam.corpus.intake.folders import Folder, is_audio
from arqam.corpus.models import Approver, Campaign, Source, Speaker, Split
from arqam.corpus.spelling import fold
from arqam.corpus.vocabulary import Vocabulary
from arqam.errors import Refused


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

    def is_by(self, speaker: Speaker) -> bool:
        """Whether it is listed under this speaker of its own source."""
        if not speaker.known:
            return not self.speaker and self.dialect == speaker.dialect
        return self.speaker == speaker.name


@dataclass
class Plan(Findings):
    source_name: str
    # It is also the scope of the speakers' names. All chats have the same one, and `note_marks` tells them apart.
    source_key: str
    licence: str = ""
    credit: str = ""
    entries: list[Entry] = field(default_factory=list)
    note_marks: list[str] = field(default_factory=list)
    # Of the admin who will read the report.
    language: str = ""

    @property
    def is_chat(self) -> bool:
        return self.source_key == Source.CHATS

    @property
    def named_speakers(self) -> set[str]:
        mentioned = {name for names in self.about.values() for name in names}
        return ({entry.speaker for entry in self.entries} | mentioned) - {""}

    def leave_out(self, entries: list[Entry], *, names: Collection[str]) -> None:
        """Drop the entries of withdrawn speakers, and the lines about those with these names."""
        theirs = set(map(id, entries))
        self.entries = [entry for entry in self.entries if id(entry) not in theirs]
        self.withdrawn += len(entries)
        self.forget(names)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Plan":
        return cls(**{**stored, "entries": [Entry(**entry) for entry in stored["entries"]]})


Described = tuple[str, dict[str, str]]


def fill(plan: Plan, campaign: Campaign, described: Iterable[Described]) -> None:
    """`described` pairs a place with its cells. With no label column, every file is a note of the whole vocabulary."""
    vocabulary = Vocabulary.of(campaign)
    dialects = values.known_dialects(campaign)
    for place, cells in described:
        speaker = _speaker_in(cells, plan)
        dialect = cells.get("dialect", "")[:100]
        licence = cells.get("licence", "")[:200]
        try:
            entry = Entry(
                place=place,
                file=cells["file"],
                prompt=vocabulary.prompt(cells["label"]) if "label" in cells else campaign.vocabulary,
                speaker=speaker,
                split=values.split(cells.get("split", "")),
                dialect="" if values.is_blank(dialect) else dialects.setdefault(fold(dialect), dialect),
                gender=values.gender(cells.get("gender", "")),
                age_band=values.age_band(cells.get("age", "")),
                licence="" if values.is_blank(licence) else licence,
                machine_labelled=fold(cells.get("approver", "")) == Approver.MACHINE,
            )
        except Refused as error:
            plan.add_problem(place, error, speaker)
        else:
            plan.entries.append(entry)
    _reconcile_speakers(plan)
    _notice_similar_names(plan)


def _speaker_in(cells: dict[str, str], plan: Plan) -> str:
    cell = cells.get("speaker", "")
    if values.may_be_a_name(cell):
        message = _(
            "The speaker “%(cell)s” was read as a missing value. If it is a name, write it as in “Na” or “Nan”."
        )
        plan.add_notice(message % {"cell": cell})
    return values.speaker(cell)


def _notice_similar_names(plan: Plan) -> None:
    """One person under two names could end in two splits, and only the admin knows if they are one."""
    spellings = defaultdict(set)
    for name in {entry.speaker for entry in plan.entries} - {""}:
        # Between digits, punctuation tells names apart: 1-12 is not 11-2.
        spellings[re.sub(r"(?<!\d)\W|\W(?!\d)", "", fold(name))].add(name)
    for names in map(sorted, spellings.values()):
        if len(names) > 1:
            message = _(
                "The names %(names)s are nearly alike. Check on the Speakers page that each person is one speaker."
            )
            plan.add_notice(message % {"names": " / ".join(names)}, *names)


def _reconcile_speakers(plan: Plan) -> None:
    """Gives all of a speaker's entries the same details, whichever rows state them."""
    stated: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for entry in plan.entries:
        for name in ("split", "dialect", "gender", "age_band"):
            stated[entry.speaker][name] |= {getattr(entry, name)} - {""}
    if stated.pop("", None) is not None:
        plan.add_notice(_("Recordings with no named speaker are used for training only."))
    agreed: dict[str, dict[str, Any]] = {}
    for speaker, details in stated.items():
        agreed[speaker] = {name: min(given) if len(given) == 1 else "" for name, given in details.items()}
        for given in (given for given in details.values() if len(given) > 1):
            message = _("Speaker %(speaker)s is listed as %(values)s. Only one can be true, so none was used.")
            plan.add_notice(message % {"speaker": speaker, "values": " / ".join(sorted(given))}, speaker)
    plan.entries = [replace(entry, **agreed.get(entry.speaker, {"split": ""})) for entry in plan.entries]


def from_tables(folder: Folder, plan: Plan) -> Iterator[Described]:
    usable = _usable_tables(folder, plan)
    files = {table.file for table in usable}
    index = FileIndex(folder, files)
    listed = set()
    for table in usable:
        finder = FileFinder(index, table.file, table.rows or [])
        implied = _implied_split(table, among_others=len(files) > 1)
        for row in table.rows or []:
            place = _("%(table)s, row %(number)d") % {"table": table, "number": row.number}
            try:
                if row.fault:
                    raise Refused(row.fault)
                file = finder.find(row)
            except Refused as error:
                plan.add_problem(place, error, values.speaker(row.cells.get("speaker", "").strip('"')))
            else:
                listed.add(file)
                yield place, {"split": implied, **row.cells, "file": file}
    if unlisted := sum(is_audio(name) and name not in listed for name in folder):
        plan.add_notice(_("Audio files that no row lists, and so were left out: %(count)d.") % {"count": unlisted})


def _usable_tables(folder: Folder, plan: Plan) -> list[tables.Table]:
    names = [name for name in folder if name.lower().endswith(tables.SUFFIXES)]
    # AudioFolder's own name for its table rules out any others that lie beside it.
    names = [name for name in names if PurePosixPath(name).stem.lower() == "metadata"] or names
    read = [table for name in names for table in tables.read_tables(name, folder[name].read(tables.MAX_BYTES))]
    of_files = [table for table in read if table.rows is not None]
    if not of_files:
        raise Refused(
            _(
                "No table describes these files. Add a CSV, TSV or xlsx table with the columns file_name and label, "
                "or give a file-name pattern such as {label}_{speaker}_{take}.wav."
            )
        )
    usable = [table for table in of_files if not table.rows or "label" in table.rows[0].cells]
    for table in read:
        if table in usable:
            continue
        # One sheet of a workbook may well list its files for another purpose.
        if table.rows and not any(other.file == table.file for other in usable):
            raise Refused(
                _("%(table)s has no label column. For a whole note, list its words in it.") % {"table": table}
            )
        plan.add_notice(_("%(table)s has no file_name and label columns, so it was not used.") % {"table": table})
    return usable


def _implied_split(table: tables.Table, *, among_others: bool) -> str:
    path = PurePosixPath(table.file)
    # The one folder of a zip that happens to be called "test" names no split.
    words = (table.sheet.lower(), path.parent.name if among_others else "", path.stem)
    return next((word for word in words if word in Split.values), "")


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
            plan.add_problem(name, _("The name does not fit the pattern."))
