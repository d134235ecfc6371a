"""A WhatsApp chat export.

Stamps and wording vary with the phone, its language and the year. What does not is that a message opens with a stamp
and a sender, and that the message which brought a file names it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from arqam.corpus.intake.inputs.input_files import MAX_TEXT_BYTES, InputFiles, as_text, is_audio
from arqam.corpus.intake.readers.chats import codes
from arqam.corpus.intake.readers.listing import Item, ListedFile, Listing, Notice, Problem
from arqam.corpus.intake.tables.parsing import is_table
from arqam.corpus.models import Source
from recognizer.audio.decoding import SUFFIXES
from recognizer.text.spelling import tidy

_MAX_LINE_LENGTH = 600
_MAX_STAMP_LENGTH = 70
# A date and a time of day. Fewer numbers will do where a colon shows that they are not the date alone.
_MIN_NUMBERS_IN_STAMP = 4
_MIN_NUMBERS_WITH_COLON = 3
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
        if not match:
            return ""
        return match["inside"] or match["before"]


def recognises(files: InputFiles) -> bool:
    """Whether the files are a chat export. Beside a table, only a chat that names voice notes counts."""
    table_names = list(filter(is_table, files))
    if any("metadata" in name for name in table_names):
        return False
    chats = _chats(files)
    if table_names:
        return any(chats.values())
    return bool(chats)


def read(files: InputFiles, key_file: str) -> Listing:
    """List the voice notes of one chat: the first that names any. Other chats and audio are reported."""
    chats = _chats(files)
    with_notes = [name for name, has_notes in chats.items() if has_notes]
    chat = (with_notes or list(chats))[0]
    text = as_text(_("The chat"), files[chat].read(MAX_TEXT_BYTES))
    messages = list(_messages(text))
    notes = _notes_beside(files, chat)
    claims = _claims(messages, notes)

    items: list[Item] = [_attribute(file, claimants, key_file) for file, claimants in claims.items()]
    items += _missing_notes(messages, notes, key_file)
    items += [_unclaimed(name) for name in filter(_is_note, files) if name not in claims]
    if not items:
        items.append(Problem(place="", cause=_("The chat has no voice notes. Export it again, with media.")))
    other_chats = [name for name in [*chats, *filter(_is_zipped_export, files)] if name != chat]
    if other_chats:
        # A chat's file is named after a person, so they are only counted.
        message = _("Other chats that were not read: %(count)d. Import each chat by itself.")
        items.append(Notice(message % {"count": len(other_chats)}))
    note_digests = codes.note_digests(files, claims, key_file)
    return Listing(items, source_name="WhatsApp", source_key=Source.CHATS, note_digests=note_digests)


def _chats(files: InputFiles) -> dict[str, bool]:
    """Each text file that holds messages, and whether they name voice notes that lie beside it."""
    chats = {}
    for name, file in files.items():
        if not name.lower().endswith(".txt"):
            continue
        text = file.read_start(MAX_TEXT_BYTES).decode(errors="replace")
        if messages := list(_messages(text)):
            chats[name] = bool(_claims(messages, _notes_beside(files, name)))
    return chats


def _is_zipped_export(name: str) -> bool:
    path = PurePosixPath(name.lower())
    return path.suffix == ".zip" and "whatsapp" in path.stem


def _attribute(file: str, claimants: list[_Message], key_file: str) -> ListedFile | Problem:
    """Give a note to its sender. A message that attaches it counts before one that only names it."""
    attaching = [message for message in claimants if message.attachment] or claimants
    place = attaching[0].place
    speakers = {_pseudonym(message.sender, key_file) for message in attaching}
    if len(speakers) > 1:
        return Problem(place, _("Several senders name this voice note, so whose it is cannot be told."))
    sender = attaching[0].sender
    return ListedFile(
        place,
        file,
        {"speaker": speakers.pop()},
        chat_name_code=codes.plain_name_code(sender, key_file),
        phone_code=codes.phone_code(sender, key_file),
    )


def _missing_notes(messages: list[_Message], notes: dict[str, str], key_file: str) -> Iterator[Problem]:
    for message in messages:
        if not _is_note(message.attachment):
            continue
        if not any(_files_named(message.text, notes)):
            speaker = _pseudonym(message.sender, key_file)
            yield Problem(message.place, _("The voice note is not in the export."), speaker)


def _unclaimed(file: str) -> Problem:
    name = PurePosixPath(file).name
    place = name if _NAMED_BY_WHATSAPP.fullmatch(name) else _("An audio file")
    return Problem(place, _("No line of this chat names it, so its speaker is unknown."))


def _messages(text: str) -> Iterator[_Message]:
    for number, typed in enumerate(text.split("\n"), start=1):
        line = tidy(typed[:_MAX_LINE_LENGTH])
        ends = _END_OF_STAMP.finditer(line, endpos=_MAX_STAMP_LENGTH)
        stamp_end = next((end for end in ends if _is_stamp(line[: end.start()])), None)
        if stamp_end is None:
            continue
        if message := _SENDER.match(line, stamp_end.end()):
            yield _Message(number, message["sender"], message["text"].strip())


def _is_stamp(text: str) -> bool:
    numbers = len(re.findall(r"\d+", text))
    if re.search(r"\d:\d\d", text):
        return numbers >= _MIN_NUMBERS_WITH_COLON
    if re.search(r"\d ?[.h시時] ?\d\d", text):
        return numbers >= _MIN_NUMBERS_IN_STAMP
    return False


def _is_note(name: str) -> bool:
    if name.lower().endswith(_VIDEO_SUFFIXES):
        return bool(_NAMED_BY_WHATSAPP.fullmatch(PurePosixPath(name).name))
    return is_audio(name)


def _notes_beside(files: InputFiles, chat: str) -> dict[str, str]:
    """From each note's bare name, in lower case, to its path."""
    beside = PurePosixPath(chat).parent
    paths = (PurePosixPath(name) for name in files if _is_note(name))
    return {tidy(path.name).casefold(): str(path) for path in paths if path.parent == beside}


def _claims(messages: list[_Message], notes: dict[str, str]) -> dict[str, list[_Message]]:
    """The messages that name each file, in the chat's order."""
    claims = defaultdict(list)
    for message in messages:
        for file in _files_named(message.text, notes):
            claims[file].append(message)
    return claims


def _files_named(text: str, notes: dict[str, str]) -> Iterator[str]:
    """The notes that a message's text names."""
    for end in _END_OF_FILE_NAME.finditer(text):
        starts = _START_OF_FILE_NAME.finditer(text, endpos=end.start())
        longest_first = (text[start.start() : end.end()].casefold() for start in starts)
        name = next((name for name in longest_first if name in notes), None)
        if name:
            yield notes[name]


def _pseudonym(sender: str, key_file: str) -> str:
    return codes.WHATSAPP + codes.name_code(sender, key_file)
