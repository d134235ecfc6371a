"""Showing a stored line in the page's language, when it was written in the team's other one.

An import's report keeps its lines as text. Each is a few of the catalogue's messages, joined by colons and full stops,
so the catalogue can find the messages again, with what was filled into them. Any other text stays as it is.
"""

import re
from dataclasses import dataclass
from functools import cache

from django.utils.translation import gettext, trans_real

from recognizer.audio.decoding import SUFFIXES

_JOINT = re.compile(r"(: |(?<=\.) )")
_PLACEHOLDER = re.compile(r"%\((\w+)\)(?:\.\d)?([sdf])")
# Of the messages that are no sentence, only these begin a line. Another might be taken for a file's name.
_PLACES = (
    "%(table)s, row %(number)d",
    "%(file)s, line %(number)d",
    "Chat line %(number)d",
    "Message %(number)d",
    "Speaker %(speaker)s",
    "An audio file",
)
# The placeholders that hold more of Arqam's own words. The others hold a user's.
_TERMS = ("what", "split")
_SENTENCES = ("cause",)
# A longer line is mostly a user's text, and is left alone.
_MOST_PARTS = 12
_LONGEST_LINE = 1000


@dataclass(frozen=True)
class _Message:
    english: str
    # In the stored language, with a group for each placeholder.
    pattern: re.Pattern[str]
    # Its longest run of fixed text, which rules out most lines quickly.
    clue: str


def retranslate(line: str, language: str) -> str:
    """A line that was written in `language`, in the active one."""
    # The parts are at even places, with what joined them in between.
    parts = _JOINT.split(line)
    if len(parts) > 2 * _MOST_PARTS or len(line) > _LONGEST_LINE:
        return line
    for end in range(len(parts), 0, -2):
        if (first := _as_one_message("".join(parts[:end]), language)) is not None:
            break
    else:
        first = parts[0]
    rest = parts[end:]
    return first + rest[0] + retranslate("".join(rest[1:]), language) if rest else first


def _as_one_message(text: str, language: str) -> str | None:
    if text.lower().endswith(tuple(SUFFIXES)):
        return None
    for message in _messages(language):
        if message.clue in text and (match := message.pattern.fullmatch(text)):
            return _filled(gettext(message.english), match.groupdict(), language)
    return None


def _filled(template: str, values: dict[str, str], language: str) -> str:
    for name in values.keys() & _TERMS:
        if english := _english_of(language).get(values[name]):
            values[name] = gettext(english)
    for name in values.keys() & _SENTENCES:
        values[name] = retranslate(values[name], language)
    return _PLACEHOLDER.sub(lambda placeholder: values[placeholder[1]], template)


@cache
def _english_of(language: str) -> dict[str, str]:
    """From each message as that language has it, to its English. Those with plurals are left out."""
    # Django has no public way to list a catalogue.
    catalogue = trans_real.translation("ar")._catalog  # type: ignore[attr-defined]
    messages = [(english, arabic) for english, arabic in catalogue.items() if isinstance(english, str) and english]
    return {arabic if language == "ar" else english: english for english, arabic in messages}


@cache
def _messages(language: str) -> list[_Message]:
    """Those that a line can hold, with the most particular first."""
    messages = []
    for written, english in _english_of(language).items():
        is_sentence = english.endswith((".", ": %(cause)s"))
        names = [name for name, _kind in _PLACEHOLDER.findall(written)]
        has_each_once = sorted(names) == sorted({name for name, _kind in _PLACEHOLDER.findall(english)})
        if (is_sentence or english in _PLACES) and has_each_once:
            fixed = _PLACEHOLDER.split(written)[::3]
            messages.append(_Message(english, _pattern(written, fixed), max(fixed, key=len)))
    return sorted(messages, key=lambda message: len(message.clue), reverse=True)


def _pattern(written: str, fixed: list[str]) -> re.Pattern[str]:
    groups = [_group(name, kind) for name, kind in _PLACEHOLDER.findall(written)]
    return re.compile("".join(re.escape(text) + group for text, group in zip(fixed, [*groups, ""], strict=True)))


def _group(name: str, kind: str) -> str:
    if kind != "s":
        return rf"(?P<{name}>[\d.]+)"
    # Any other value stops at a colon, or a message would swallow the place that comes before it.
    return rf"(?P<{name}>.*?)" if name in _SENTENCES else rf"(?P<{name}>(?:(?!: ).)*?)"
