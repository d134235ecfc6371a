"""Finding a speaker from what they can tell of themselves. A merged speaker leads to the one that was kept."""

import re
from collections.abc import Iterator
from itertools import combinations, islice, pairwise, product

from django.db.models import QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from arqam.corpus.intake.readers.chats import codes
from arqam.corpus.models import Campaign, Speaker, TombstoneKey
from arqam.corpus.models.speakers import pseudonym_of
from arqam.releases.models import ReleasedSpeaker
from arqam.training.models import OutsideSpeaker
from recognizer.text.spelling import fold, fold_cell, tidy

# Alone, or in the name of one of a release's clips or files.
_PSEUDONYM = re.compile(r"(?<![0-9a-z])s[0-9a-f]{12}(?![0-9a-z])")
_MOST_PHONE_GROUPS = 6
_LONGEST_COUNTRY_CODE = 3
_DASHES = ("-", "\N{NON-BREAKING HYPHEN}")
# Letters that people write for one another, at the start of a word and at its end.
_FIRST_LETTERS = ("اأإآ",)
_LAST_LETTERS = ("ةه", "يى")
_MOST_SPELLINGS = 1000


class Clue(TextChoices):
    """What a speaker was found by."""

    NAME = "name", _("Name")
    CHAT_NAME = "chat_name", _("Chat name")
    PARTICIPANT = "participant", _("Participant ID")
    PSEUDONYM = "pseudonym", _("Pseudonym in a release")


def by_name(speakers: QuerySet[Speaker], typed: str) -> list[int]:
    """The ids of those whose name holds the text in any spelling, or whose id on the site starts with it."""
    wanted = fold_cell(typed)
    start_of_id = wanted.replace("-", "") or "-"
    rows = speakers.values_list("pk", "merged_into", "name", "public_id") if wanted else []
    return [
        merged_into or pk
        for pk, merged_into, name, public_id in rows
        if (name and wanted in fold(name)) or public_id.hex.startswith(start_of_id)
    ]


def by_pseudonym(speakers: QuerySet[Speaker], typed: str) -> list[int]:
    """The ids of those whom a release calls this."""
    wanted = _pseudonyms_in(typed)
    rows = speakers.values_list("pk", "merged_into", "public_id") if wanted else []
    found = [merged_into or pk for pk, merged_into, public_id in rows if pseudonym_of(public_id) in wanted]
    # A corrected import may have given the clips that were released under it to another speaker.
    for pseudonym in wanted:
        released = ReleasedSpeaker.objects.filter(speaker__in=speakers, clip_ids__icontains=pseudonym)
        found += [merged_into or pk for pk, merged_into in released.values_list("speaker", "speaker__merged_into")]
    return list(dict.fromkeys(found))


def by_any_clue(speakers: QuerySet[Speaker], typed: str) -> dict[int, Clue]:
    """The ids of all whom the text may mean, those of the surest clues first."""
    participants = speakers.filter(participant__external_id__iexact=tidy(typed)) if tidy(typed) else speakers.none()
    by_clue = {
        Clue.PSEUDONYM: by_pseudonym(speakers, typed),
        Clue.CHAT_NAME: _by_chat_name(speakers, typed),
        Clue.PARTICIPANT: [merged_into or pk for pk, merged_into in participants.values_list("pk", "merged_into")],
        Clue.NAME: by_name(speakers, typed),
    }
    found: dict[int, Clue] = {}
    for clue, ids in by_clue.items():
        for pk in ids:
            found.setdefault(pk, clue)
    return found


def in_outside_sets(campaigns: QuerySet[Campaign], typed: str) -> dict[int, Clue]:
    """Like `by_any_clue`, among the speakers of these campaigns' outside test sets."""
    pseudonyms = _pseudonyms_in(typed)
    chat_codes = _chat_codes(typed)
    wanted = fold_cell(typed)
    named = OutsideSpeaker.objects.filter(test_set__campaign__in=campaigns).exclude(name="")
    found = {}
    for pk, name in named.values_list("pk", "name"):
        if name in pseudonyms:
            found[pk] = Clue.PSEUDONYM
        elif _has_code(name, "", chat_codes):
            found[pk] = Clue.CHAT_NAME
        elif wanted and wanted in fold(name):
            found[pk] = Clue.NAME
    return found


def has_withdrawn(campaigns: QuerySet[Campaign], typed: str) -> bool:
    """Whether the text holds the pseudonym of someone who has withdrawn from one of these campaigns."""
    return TombstoneKey.objects.filter(key__in=_pseudonyms_in(typed), tombstone__campaign__in=campaigns).exists()


def _pseudonyms_in(typed: str) -> list[str]:
    return _PSEUDONYM.findall(fold(typed))


def _by_chat_name(speakers: QuerySet[Speaker], typed: str) -> list[int]:
    wanted = _chat_codes(typed)
    rows = speakers.exclude(source=None).values_list("pk", "merged_into", "name", "chat_name_code")
    return [merged_into or pk for pk, merged_into, name, code in rows if _has_code(name, code, wanted)]


def _has_code(name: str, chat_name_code: str, wanted: set[str]) -> bool:
    return chat_name_code in wanted or name.partition("-")[2] in wanted


def _chat_codes(typed: str) -> set[str]:
    """Only a keyed digest of a chat name is stored, so each likely way of writing it is tried."""
    digits = codes.phone_digits(typed) or codes.phone_digits(f"+{typed}")
    names = {*_spellings(tidy(typed)), *_spellings(codes.plain_name(typed))}
    written = {*names, *_phone_numbers(digits)}
    wanted = set()
    for key_file in Campaign.objects.key_files():
        wanted |= {codes.name_code(sender, key_file) for sender in written}
        wanted.add(codes.phone_code(f"+{digits}", key_file))
    return wanted - {""}


def _spellings(name: str) -> Iterator[str]:
    yield from (name, name.lower(), name.upper(), name.title(), name.capitalize())
    for words in islice(product(*map(_forms_of_word, name.split())), _MOST_SPELLINGS):
        yield " ".join(words)


def _forms_of_word(word: str) -> list[str]:
    if len(word) < 2:
        return [word]
    first = next((letters for letters in _FIRST_LETTERS if word[0] in letters), word[0])
    last = next((letters for letters in _LAST_LETTERS if word[-1] in letters), word[-1])
    return [start + word[1:-1] + end for start in first for end in last]


def _phone_numbers(digits: str) -> Iterator[str]:
    """An international number in each grouping, as in +20 100 123 4567, +212 612-345678 and +1 (555) 123-4567."""
    if not digits:
        return
    yield f"+{digits}"
    for count in range(1, _MOST_PHONE_GROUPS):
        for cuts in combinations(range(1, len(digits)), count):
            if cuts[0] <= _LONGEST_COUNTRY_CODE:
                yield from _punctuated([digits[start:end] for start, end in pairwise([0, *cuts, len(digits)])])


def _punctuated(groups: list[str]) -> Iterator[str]:
    country, area, *rest = groups
    yield f"+{country} {' '.join([area, *rest])}"
    for dash in _DASHES if rest else ():
        yield f"+{country} {dash.join([area, *rest])}"
        yield f"+{country} {area} {dash.join(rest)}"
        yield f"+{country} ({area}) {dash.join(rest)}"
