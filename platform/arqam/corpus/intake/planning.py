"""Working out an import's plan from what its reader lists, before any audio is decoded."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from arqam.corpus import dialects
from arqam.corpus.intake.inputs import recordings
from arqam.corpus.intake.inputs.input_files import InputFiles
from arqam.corpus.intake.plans import Plan, PlanEntry
from arqam.corpus.intake.readers.choice import choose_reader
from arqam.corpus.intake.readers.credits import read_credit
from arqam.corpus.intake.readers.listing import ListedFile, Listing, Notice, Problem
from arqam.corpus.intake.tables import values
from arqam.corpus.intake.tables.answer_columns import AnswerColumns
from arqam.corpus.intake.tiers import timed_words
from arqam.corpus.models import Approver, Campaign, Split
from arqam.corpus.vocabulary import Vocabulary
from arqam.errors import Refused
from recognizer.segmentation.splitting import MAX_PROMPT_WORDS
from recognizer.text.spelling import fold

_VALUES_QUOTED = 10
_MAX_QUOTED_LENGTH = 60
_SPEAKER_DETAILS = ("split", "dialect", "gender", "age_band")
# Between digits, punctuation tells names apart: 1-12 is not 11-2.
_IDLE_PUNCTUATION = re.compile(r"(?<!\d)\W|\W(?!\d)")


def make_plan(
    campaign: Campaign, files: InputFiles, *, name: str, identity: str, pattern: str = "", licence: str = ""
) -> Plan:
    """Plan the import of a folder or zip. Raises `Refused` if it lists no recordings.

    Imports with the same `identity` are one source, and share their speakers. A chat is known by its notes instead.
    """
    credit = read_credit(files)
    read = choose_reader(files, campaign.key_file, pattern=pattern)
    listing = read(files)
    listing = replace(
        listing,
        source_name=listing.source_name or name[: values.MAX_NAME_LENGTH],
        source_key=listing.source_key or hashlib.sha256(identity.encode(errors="replace")).hexdigest(),
        licence=listing.licence or licence,
        credit=listing.credit or credit,
    )
    plan = _Planner(campaign, listing).build()
    if not plan.entries and not plan.problems:
        raise Refused(" ".join([_("There are no recordings to import."), *plan.notices]))
    return plan


def make_public_plan(campaign: Campaign, files: InputFiles) -> Plan:
    """Plan the import of the campaign's words from the downloaded public corpus."""
    read = choose_reader(files, campaign.key_file, is_public=True)
    return _Planner(campaign, read(files)).build()


def _quoted(texts: Iterable[str]) -> str:
    """The first few different texts."""
    different = list(dict.fromkeys(texts))
    quoted = [_("“%(text)s”") % {"text": text[:_MAX_QUOTED_LENGTH]} for text in different[:_VALUES_QUOTED]]
    return " ".join(quoted) + (" …" if len(different) > _VALUES_QUOTED else "")


class _Planner:
    """Turns one listing's text into a campaign's words, splits and dialects."""

    def __init__(self, campaign: Campaign, listing: Listing) -> None:
        self._listing = listing
        self._words = campaign.vocabulary
        self._vocabulary = Vocabulary.of(campaign)
        self._dialects = values.known_dialects(campaign)
        self._listed_dialects = {*dialects.KNOWN, *campaign.own_dialects}
        self._answer_columns = AnswerColumns(campaign)
        self._other_words = 0
        # The cells that could not be used, by what they were meant to be.
        self._unread: dict[str, list[str]] = defaultdict(list)
        self._plan = Plan(
            source_name=listing.source_name,
            source_key=listing.source_key,
            licence=listing.licence,
            credit=listing.credit,
            note_digests=listing.note_digests,
            language=get_language() or "",
        )

    def build(self) -> Plan:
        for item in self._listing.items:
            if isinstance(item, Notice):
                self._plan.add_notice(item.text)
            elif self._is_of_other_words(item):
                self._other_words += 1
            elif isinstance(item, Problem):
                self._plan.add_problem(item.place, item.cause, item.speaker)
            else:
                self._add(item)
        self._point_out_what_is_dropped()
        self._reconcile_speakers()
        self._point_out_similar_names()
        self._point_out_unused_columns()
        return self._plan

    def _is_of_other_words(self, item: ListedFile | Problem) -> bool:
        if not self._listing.has_other_words:
            return False
        label = item.label if isinstance(item, Problem) else item.cells["label"]
        return not all(map(self._vocabulary.find, self._vocabulary.loose_prompt(label)))

    def _add(self, listed: ListedFile) -> None:
        cells = listed.cells
        speaker = self._speaker(cells.get("speaker", ""))
        try:
            prompt, spans = self._words_of(listed, speaker)
            entry = PlanEntry(
                place=listed.place,
                file=listed.file,
                prompt=prompt,
                speaker=speaker,
                split=values.split(cells.get("split", "")),
                dialect=self._dialect(cells.get("dialect", "")),
                gender=self._trait(cells, "gender", values.gender),
                age_band=self._trait(cells, "age", values.age_band),
                licence=values.licence(cells.get("licence", "")),
                machine_labelled=fold(cells.get("approver", "")) == Approver.MACHINE,
                answers=self._answers(listed, speaker),
                spans=spans,
                excerpt=recordings.checked_excerpt(listed.excerpt),
                unconfirmed=listed.unconfirmed,
                chat_name_code=listed.chat_name_code,
                phone_code=listed.phone_code,
            )
        except Refused as error:
            self._plan.add_problem(listed.place, error, speaker)
        else:
            self._plan.entries.append(entry)

    def _words_of(self, listed: ListedFile, speaker: str) -> tuple[list[str], list[list[float]]]:
        """The recording's words and, if a file of labels gives them, their spans. Raises `Refused`."""
        label = listed.cells.get("label")
        timed = timed_words(listed.tiers, self._vocabulary)
        if listed.tiers and not timed.words and not label:
            raise Refused(_("None of its labels is one of this campaign's words."))
        if not timed.words:
            return self._whole_list() if label is None else self._vocabulary.prompt(label), []
        words = [word.text for word in timed.words]
        if label and self._vocabulary.prompt(label) != words:
            message = _("It is listed as “%(label)s”, but its file of labels says “%(words)s”.")
            raise Refused(message % {"label": label[:_MAX_QUOTED_LENGTH], "words": " ".join(words)})
        if timed.others:
            message = _("Labels that are not this campaign's words get no clip: %(values)s.")
            self._plan.add_notice(f"{listed.place}: {message % {'values': _quoted(timed.others)}}", speaker)
        return words, [[max(word.start, 0), word.end] for word in timed.words]

    def _trait(self, cells: dict[str, str], column: str, read: Callable[[str], str]) -> str:
        cell = cells.get(column, "")
        trait = read(cell)
        if not trait and not values.is_blank(cell):
            self._unread[column].append(cell)
        return trait

    def _point_out_what_is_dropped(self) -> None:
        """Call before the speakers are reconciled, while each entry has what its own row asked for."""
        plan = self._plan
        unnamed = [entry for entry in plan.entries if not entry.speaker]
        unconfirmed = sum(entry.unconfirmed for entry in plan.entries)
        overruled = sum(entry.split in (Split.VALIDATION, Split.TEST) for entry in unnamed)
        counted = {
            _("Recordings of words that this campaign does not have, and so left out: %(count)d."): self._other_words,
            _("Recordings that their corpus has not confirmed, and so wait for a reviewer: %(count)d."): unconfirmed,
            _("Validation or test recordings that name no speaker, and so go to training: %(count)d."): overruled,
        }
        quoted = {
            _("Genders that Arqam has no value for, and so left blank: %(values)s."): self._unread["gender"],
            _("Ages that fit no one age band, and so left blank: %(values)s."): self._unread["age"],
            _("Dialects that are not on the list, and so kept as written: %(values)s."): self._unread["dialect"],
        }
        for message, count in counted.items():
            if count:
                plan.add_notice(message % {"count": count})
        for message, cells in quoted.items():
            if cells:
                plan.add_notice(message % {"values": _quoted(cells)})
        if any(entry.gender or entry.age_band for entry in unnamed):
            plan.add_notice(_("Gender and age are not kept for recordings with no named speaker."))

    def _whole_list(self) -> list[str]:
        """What a note with no label is taken to hold."""
        if len(self._words) > MAX_PROMPT_WORDS:
            raise Refused(_("The file has no label, and this campaign's list is too long for one note."))
        return self._words

    def _speaker(self, cell: str) -> str:
        if values.may_be_a_name(cell):
            message = _(
                "The speaker “%(cell)s” was read as a missing value. If it is a name, write it as in “Na” or “Nan”."
            )
            self._plan.add_notice(message % {"cell": cell})
        return values.speaker(cell)

    def _answers(self, listed: ListedFile, speaker: str) -> dict[str, str]:
        """A row's answers to the extra questions. One that cannot be read costs a notice, and not the recording."""
        read = self._answer_columns.read(listed.others)
        if not speaker:
            if read.answers or read.faults:
                self._plan.add_notice(_("Answers in rows with no named speaker were not kept."))
            return {}
        for key, cause in read.faults.items():
            message = _("Speaker %(speaker)s, column %(column)s: %(cause)s The answer was not kept.")
            self._plan.add_notice(message % {"speaker": speaker, "column": key, "cause": cause}, speaker)
        return read.answers

    def _point_out_unused_columns(self) -> None:
        if unused := self._answer_columns.unused:
            message = _("Columns that were not used: %(columns)s. To keep one, add a question with its name first.")
            self._plan.add_notice(message % {"columns": ", ".join(unused)})

    def _dialect(self, cell: str) -> str:
        """The stored form of a known dialect. A new one is spelled throughout as it was first."""
        dialect = cell[: values.MAX_DIALECT_LENGTH].rstrip(". ")
        if values.is_blank(dialect):
            return ""
        stored = self._dialects.setdefault(fold(dialect), dialect)
        if stored not in self._listed_dialects:
            self._unread["dialect"].append(stored)
        return stored

    def _reconcile_speakers(self) -> None:
        """Give all of a speaker's entries the same details, whichever rows state them."""
        plan = self._plan
        entries_by_speaker = defaultdict(list)
        for entry in plan.entries:
            entries_by_speaker[entry.speaker].append(entry)
        if entries_by_speaker.pop("", None):
            plan.add_notice(_("Recordings with no named speaker are used for training only."))
        details: dict[str, dict[str, Any]] = {"": {"split": ""}}
        for speaker, entries in entries_by_speaker.items():
            details[speaker] = {
                detail: self._agreed(speaker, {getattr(entry, detail) for entry in entries})
                for detail in _SPEAKER_DETAILS
            }
            details[speaker]["answers"] = self._agreed_answers(speaker, entries)
        plan.entries = [replace(entry, **details[entry.speaker]) for entry in plan.entries]

    def _agreed_answers(self, speaker: str, entries: list[PlanEntry]) -> dict[str, str]:
        keys = sorted({key for entry in entries for key in entry.answers})
        agreed = {key: self._agreed(speaker, {entry.answers.get(key, "") for entry in entries}) for key in keys}
        return {key: answer for key, answer in agreed.items() if answer}

    def _agreed(self, speaker: str, cells: set[str]) -> str:
        """The one value that a speaker's entries state. If they disagree, there is none, and a notice says so."""
        stated = sorted(cells - {""})
        if len(stated) > 1:
            message = _("Speaker %(speaker)s is listed as %(values)s. Only one can be true, so none was used.")
            self._plan.add_notice(message % {"speaker": speaker, "values": " / ".join(stated)}, speaker)
            return ""
        return stated[0] if stated else ""

    def _point_out_similar_names(self) -> None:
        """One person under two names could end in two splits, and only the admin knows if they are one."""
        spellings = defaultdict(list)
        for name in sorted(self._plan.speakers):
            spellings[_IDLE_PUNCTUATION.sub("", fold(name))].append(name)
        for names in spellings.values():
            if len(names) > 1:
                message = _(
                    "The names %(names)s are nearly alike. Check on the Speakers page that each person is one speaker."
                )
                self._plan.add_notice(message % {"names": " / ".join(names)}, *names)
