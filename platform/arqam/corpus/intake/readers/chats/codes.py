"""The keyed codes that stand for a chat's senders and voice notes."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from django.conf import settings

from arqam.corpus.intake.inputs.input_files import InputFiles
from arqam.errors import Refused
from arqam.privacy import digests
from recognizer.text.spelling import tidy, western_digits

_NOTE_DIGEST_LENGTH = 16
_CODE_LENGTH = 12
_PHONE_NUMBER = re.compile(r"(?:\+|00)([0-9]{8,15})")
_PHONE_MARKS = re.compile(r"[-\s().\N{NON-BREAKING HYPHEN}]")
# Unicode's categories of pictures, skin tones, keycaps, private pictures and those newer than this Python.
_EMOJI_CATEGORIES = {"So", "Sk", "Me", "Co", "Cn"}
_EMOJI_SELECTORS = "\N{VARIATION SELECTOR-15}\N{VARIATION SELECTOR-16}"

# What a speaker's name starts with.
WHATSAPP = "wa-"
TELEGRAM = "tg-"
PHONE = "tel-"


def name_code(sender: str, key_file: str) -> str:
    """A code keyed with the campaign's secret, since a plain hash of a phone number is easily reversed."""
    return digests.keyed_digest("sender", tidy(sender).lstrip("~ "), key_file).hex()[:_CODE_LENGTH]


def plain_name_code(sender: str, key_file: str) -> str:
    """The code by which a sender is found when someone types their name."""
    return name_code(plain_name(sender), key_file)


def plain_name(sender: str) -> str:
    """A name without its emoji, unless it is nothing else."""
    plain = "".join(" " if _is_emoji(letter) else letter for letter in tidy(sender))
    return tidy(plain if plain.strip("~ ") else sender)


def _is_emoji(letter: str) -> bool:
    return letter in _EMOJI_SELECTORS or unicodedata.category(letter) in _EMOJI_CATEGORIES


def phone_digits(text: str) -> str:
    """The digits of an international number that starts with + or 00, however it is grouped. Or else nothing."""
    number = _PHONE_NUMBER.fullmatch(_PHONE_MARKS.sub("", western_digits(tidy(text))))
    return number[1] if number else ""


def phone_code(text: str, key_file: str) -> str:
    """The same in every app for one international number. Empty for any other text."""
    digits = phone_digits(text)
    return digests.keyed_digest("phone", digits, key_file).hex()[:_CODE_LENGTH] if digits else ""


def account_code(account: str, key_file: str) -> str:
    """Like `name_code`, for the id of an account, which outlasts a change of name."""
    return digests.keyed_digest("account", account, key_file).hex()[:_CODE_LENGTH]


def note_digests(files: InputFiles, names: Iterable[str], key_file: str) -> list[str]:
    """A keyed digest of each named file, in order."""
    keyed = []
    for name in names:
        # The import reports a file that cannot be read.
        with suppress(Refused):
            digest = hashlib.sha256(files[name].read(settings.MAX_AUDIO_BYTES)).hexdigest()
            keyed.append(digests.keyed_digest("note", digest, key_file).hex()[:_NOTE_DIGEST_LENGTH])
    return keyed
