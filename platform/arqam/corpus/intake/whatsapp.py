"""A WhatsApp chat export: each sender is a speaker and each voice note a take. Names go no further than this file.

Stamps and wording vary with the phone, its language and the year. What does not is that a message opens with a stamp
and a sender, and that the message which brought a file names it.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.conf import settings
from django.utils.translation import gettext as _

from arqam.corpus.intake.folders import Folder, is_audio
from arqam.corpus.intake.plans import Described, Plan
from arqam.corpus.intake.tables import MAX_BYTES, as_text
from arqam.corpus.models import Source
from arqam.corpus.spelling import tidy
from arqam.errors import Refused
from arqam.privacy import digests
from recognizer.audio.decoding import SUFFIXES

_LONGEST_LINE = 600
_LONGEST_STAMP = 70
# "05/01/2026, 14:03 - ", "[05/01/2026, 14:03:11] " or "05.01.26 14.03.11: ".
_END_OF_STAMP = re.compile(r"\](?: [-–—])? ?| [-–—] |: ")
_SENDER = re.compile(r"(?P<sender>.{1,100}?) ?(?:: |：)(?P<text>.*)")
_END_OF_FILE_NAME = re.compile(rf"(?:{'|'.join(map(re.escape, SUFFIXES))})(?!\w)", re.IGNORECASE)
_START_OF_FILE_NAME = re.compile(r"(?<![\w.-])\w")
# "PTT-….opus (file attached)", "….opus <attached>" or "<attached: ….opus>", in any language.
_ATTACHMENT = re.compile(r"[^<>]*<[^:<>]{1,40}: ?(?P<inside>[^<>]+?) ?>|(?P<before>.+?) ?[(<（][^()<>]{1,40}[)>）]")
# Any other name was typed by a person, and may hold one.
_NAMED_BY_WHATSAPP = re.compile(r"(?:(?:PTT|AUD)-\d+-WA\d+|(?:\d+-)?AUDIO-[\d-]+)\.\w+", re.IGNORECASE)
_VIDEO_SUFFIXES = (".mp4", ".3gp", ".webm")


@dataclass(frozen=True)
class _Message:
    line: int
    sender: str
    text: str

    @property
    def place(self) -> str:
        return _("Chat line %(number)d") % {"number": self.line}

    @property
    def attachment(self) -> str:
        """The file that it says it brought, if it is worded as WhatsApp words that."""
        match = _ATTACHMENT.fullmatch(self.text)
        return (match["inside"] or match["before"]) if match else ""


def find_chat(folder: Folder, *, with_notes: bool) -> str | None:
    """The text file whose messages name recordings beside it; failing that, unless `with_notes`, any chat."""
    chats = []
    for name in folder:
        if name.lower().endswith(".txt"):
            messages = list(_messages(folder[name].opening(MAX_BYTES).decode(errors="replace")))
            if _claims(messages, _notes_beside(folder, name)):
                return name
            chats += [name] if messages else []
    return chats[0] if chats and not with_notes else None


def from_chat(folder: Folder, chat: str, plan: Plan) -> Iterator[Described]:
    plan.source_name = "WhatsApp"
    plan.source_key = Source.CHATS
    messages = list(_messages(as_text(_("The chat"), folder[chat].read(MAX_BYTES))))
    present = _notes_beside(folder, chat)
    claims = _claims(messages, present)
    plan.note_marks = note_marks(folder, claims)
    for file, claimants in claims.items():
        attaching = [message for message in claimants if message.attachment] or claimants
        first = attaching[0]
        if len({_pseudonym(message.sender) for message in attaching}) > 1:
            plan.add_problem(first.place, _("Several senders name this voice note, so whose it is cannot be told."))
        else:
            yield first.place, {"file": file, "speaker": _pseudonym(first.sender)}
    for message in messages:
        if _is_note(message.attachment) and not any(_files_named(message.text, present)):
            plan.add_problem(message.place, _("The voice note is not in the export."), _pseudonym(message.sender))
    _report_unclaimed([name for name in folder if _is_note(name) and name not in claims], plan)
    if not claims and not plan.problems:
        plan.problems.append(_("The chat has no voice notes. Export it again, with media."))


def note_marks(folder: Folder, files: Iterable[str]) -> list[str]:
    """A keyed digest of each file, in order."""
    found = []
    for file in files:
        # The import reports a file that cannot be read.
        with suppress(Refused):
            digest = hashlib.sha256(folder[file].read(settings.MAX_AUDIO_BYTES)).hexdigest()
            found.append(digests.mark("note", digest).hex()[:16])
    return found


def is_same_chat(known: list[str], exported: list[str]) -> bool:
    """Whether two lists of `note_marks` overlap and never part ways, as two chats that share a broadcast note do."""
    shared = set(known) & set(exported)
    if not shared:
        return False
    start_apart = shared.isdisjoint([known[0], exported[0]])
    end_apart = shared.isdisjoint([known[-1], exported[-1]])
    return not start_apart and not end_apart


def _messages(text: str) -> Iterator[_Message]:
    for number, typed in enumerate(text.split("\n"), start=1):
        line = tidy(typed[:_LONGEST_LINE])
        ends = _END_OF_STAMP.finditer(line, endpos=_LONGEST_STAMP)
        stamp_end = next((end for end in ends if _is_stamp(line[: end.start()])), None)
        if stamp_end and (message := _SENDER.match(line, stamp_end.end())):
            yield _Message(number, message["sender"], message["text"].strip())


def _is_stamp(text: str) -> bool:
    """A date and a time of day. Three numbers will do only where a colon shows that they are not the date alone."""
    numbers = len(re.findall(r"\d+", text))
    if re.search(r"\d:\d\d", text):
        return numbers >= 3
    return numbers >= 4 and bool(re.search(r"\d ?[.h시時] ?\d\d", text))


def _is_note(name: str) -> bool:
    if name.lower().endswith(_VIDEO_SUFFIXES):
        return bool(_NAMED_BY_WHATSAPP.fullmatch(PurePosixPath(name).name))
    return is_audio(name)


def _notes_beside(folder: Folder, chat: str) -> dict[str, str]:
    """From each note's bare name, in lower case, to its name in the folder."""
    beside = PurePosixPath(chat).parent
    paths = (PurePosixPath(name) for name in folder if _is_note(name))
    return {tidy(path.name).casefold(): str(path) for path in paths if path.parent == beside}


def _claims(messages: list[_Message], present: dict[str, str]) -> dict[str, list[_Message]]:
    """The messages that name each file, in the chat's order."""
    claims = defaultdict(list)
    for message in messages:
        for file in _files_named(message.text, present):
            claims[file].append(message)
    return claims


def _files_named(text: str, present: dict[str, str]) -> Iterator[str]:
    for end in _END_OF_FILE_NAME.finditer(text):
        starts = _START_OF_FILE_NAME.finditer(text, endpos=end.start())
        longest_first = (text[start.start() : end.end()].casefold() for start in starts)
        if name := next((name for name in longest_first if name in present), None):
            yield present[name]


def _report_unclaimed(files: list[str], plan: Plan) -> None:
    for file in files:
        name = PurePosixPath(file).name
        place = name if _NAMED_BY_WHATSAPP.fullmatch(name) else _("An audio file")
        plan.add_problem(place, _("No line of this chat names it, so its speaker is unknown."))


def _pseudonym(sender: str) -> str:
    """Keyed with the instance's secret, since a plain hash of a phone number is easily reversed."""
    return "wa-" + digests.mark("sender", sender.lstrip("~ ")).hex()[:12]
