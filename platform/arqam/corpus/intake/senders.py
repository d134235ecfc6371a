"""Knowing a chat's senders in another app: by their phone number for certain, and by their name only as a hint."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from arqam.corpus.intake.plans import Plan
from arqam.corpus.intake.speakers import SourceSpeakers


def remember(plan: Plan, speakers: SourceSpeakers) -> Iterator[tuple[str, str, str]]:
    """Store the codes of each stored sender's present name and number. Call with the campaign locked.

    Yields a line, and the two names in it, for each pair of speakers who may be one person.
    """
    for entry in {entry.speaker: entry for entry in plan.entries if plan.is_chat}.values():
        if (speaker := speakers.keep_codes(entry)) is None:
            continue
        if (other := speakers.with_number(entry)) and other != speaker:
            message = _("Speakers %(speaker)s and %(other)s have the same phone number. Merge them.")
        elif (other := speakers.namesake(entry)) and (other.merged_into or other) != speaker:
            message = _("Speakers %(speaker)s and %(other)s have one name in two apps. Merge them if they are one.")
        else:
            continue
        other_name = other.name if other.source and other.source.speaker_scope == plan.source_key else other.pseudonym
        yield message % {"speaker": entry.speaker, "other": other_name}, entry.speaker, other_name
