"""One way in which a table differs from what is stored."""

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.translation import gettext as _

from arqam.privacy import digests

_KEY_BYTES = 8


@dataclass(frozen=True)
class Difference:
    """`line` says it to the admin, and is about the named `speakers`."""

    line: str
    speakers: tuple[str, ...]
    # The row, the field and both values, in no language.
    facts: tuple[object, ...]
    # Call it with the campaign locked. None where what is stored must stay, and `line` says why.
    correct: Callable[[], object] | None
    # The id of the take that it gives to the first of `speakers`, if it does.
    moved_take: str = ""

    @property
    def key(self) -> str:
        """The same while both values are, so that only what a preview showed is corrected. It holds no name."""
        return digests.keyed_digest("difference", repr(self.facts))[:_KEY_BYTES].hex()


def change(place: str, what: object, stored: object, listed: object) -> str:
    """A difference's line."""
    message = _("%(what)s: from “%(stored)s” to “%(listed)s”.")
    return f"{place}: " + message % {"what": what, "stored": stored or "–", "listed": listed}
