"""Telegram Desktop's export as JSON: `result.json`, with the voice messages below it."""

import posixpath
from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

from django.utils.translation import gettext as _

from arqam.corpus.intake.inputs.input_files import InputFiles, clean_name, is_audio
from arqam.corpus.intake.readers.chats import codes
from arqam.corpus.intake.readers.listing import Item, ListedFile, Listing, Notice, Problem
from arqam.corpus.intake.tables.records import objects_in, read_json
from arqam.corpus.models import Source
from arqam.errors import Refused

_EXPORT = "result.json"
_HTML_EXPORT = "messages.html"
_SOUND = ("voice_message", "audio_file")
# A whole account's export lists its contacts before its chats.
_RECOGNISED_WITHIN_BYTES = 2**22

_Message = dict[str, Any]


def recognises(files: InputFiles) -> bool:
    """Whether the files are an export, even one as HTML, which `read` explains."""
    folders = {PurePosixPath(name).parent.name for name in files}
    return bool(_exports(files)) or ("voice_messages" in folders and bool(_named(files, _HTML_EXPORT)))


def read(files: InputFiles, key_file: str) -> Listing:
    """List the voice messages of one chat: the first that has any. Other chats are counted."""
    exports = _exports(files)
    if not exports:
        raise Refused(_("This Telegram export is in HTML. Export the chat again, and choose JSON as the format."))
    contents = {name: read_json(name, files[name]) for name in exports}
    chats = [(name, chat) for name, content in contents.items() for chat in _chats(content)]
    with_notes = [(name, chat) for name, chat in chats if any(map(_is_note, chat))]
    items: list[Item] = []
    if with_notes:
        export, messages = with_notes[0]
        accounts = _accounts_by_name(messages)
        phones = _phones_by_account(contents[export])
        notes = ((number, message) for number, message in enumerate(messages, start=1) if _is_note(message))
        items += [_read_note(files, export, *note, accounts, phones, key_file) for note in notes]
    else:
        items.append(Problem(place="", cause=_("The chat has no voice notes. Export it again, with media.")))
    if len(with_notes) > 1:
        message = _("Other chats that were not read: %(count)d. Import each chat by itself.")
        items.append(Notice(message % {"count": len(with_notes) - 1}))
    listed = [item.file for item in items if isinstance(item, ListedFile)]
    note_digests = codes.note_digests(files, listed, key_file)
    return Listing(items, source_name="Telegram", source_key=Source.CHATS, note_digests=note_digests)


def _named(files: InputFiles, file_name: str) -> list[str]:
    return [name for name in files if PurePosixPath(name).name == file_name]


def _exports(files: InputFiles) -> list[str]:
    named = _named(files, _EXPORT)
    return [name for name in named if b'"messages"' in files[name].read_start(_RECOGNISED_WITHIN_BYTES)]


def _chats(export: Any) -> list[list[_Message]]:
    """The messages of each chat, in the export of one chat or of a whole account."""
    if not isinstance(export, dict):
        return []
    of_account = export.get("chats")
    chats = objects_in(of_account.get("list")) if isinstance(of_account, dict) else [export]
    return [objects_in(chat.get("messages")) for chat in chats]


def _is_note(message: _Message) -> bool:
    if "media_type" in message:
        return message["media_type"] in _SOUND
    return is_audio(str(message.get("file", "")))


def _accounts_by_name(messages: list[_Message]) -> dict[str, set[str]]:
    accounts = defaultdict(set)
    for message in messages:
        if message.get("from") and message.get("from_id"):
            accounts[str(message["from"])].add(str(message["from_id"]))
    return accounts


def _phones_by_account(export: dict[str, Any]) -> dict[str, str]:
    """Only a whole account's export has any: its owner's, and those of the contacts whose accounts it gives."""
    contacts = export.get("contacts")
    people = objects_in([export.get("personal_information")])
    people += objects_in(contacts.get("list")) if isinstance(contacts, dict) else []
    return {f"user{one['user_id']}": str(one.get("phone_number", "")) for one in people if one.get("user_id")}


def _author(message: _Message, accounts: dict[str, set[str]]) -> tuple[str, str]:
    """The name and the account of whoever spoke, which for a forwarded note is not who sent it."""
    if "forwarded_from" not in message:
        return str(message.get("from") or ""), str(message.get("from_id") or "")
    name = str(message["forwarded_from"] or "")
    namesakes = accounts.get(name, set())
    in_this_chat = min(namesakes) if len(namesakes) == 1 else ""
    return name, str(message.get("forwarded_from_id") or in_this_chat)


def _read_note(
    files: InputFiles,
    export: str,
    number: int,
    message: _Message,
    accounts: dict[str, set[str]],
    phones: dict[str, str],
    key_file: str,
) -> Item:
    place = _("Message %(number)d") % {"number": number}
    name, account = _author(message, accounts)
    if not name and not account:
        return Problem(place, _("The export does not say whose voice note this is."))
    speaker = codes.TELEGRAM + (codes.account_code(account, key_file) if account else codes.name_code(name, key_file))
    file = posixpath.normpath(PurePosixPath(export).parent / clean_name(str(message.get("file", ""))))
    if file not in files:
        return Problem(place, _("The voice note is not in the export."), speaker)
    return ListedFile(
        place,
        file,
        {"speaker": speaker},
        chat_name_code=codes.plain_name_code(name, key_file) if name else "",
        phone_code=codes.phone_code(phones.get(account, ""), key_file),
    )
