"""What an import has to tell its admin, kept so that one speaker's lines can be taken out again."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from recognizer.text.spelling import fold


@dataclass(kw_only=True)
class Diagnostics:
    """The lines that a plan and a report share. Field names are the keys of their stored JSON.

    `problems` are recordings left out; `notices` are things to know about those that go in.
    """

    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    # For each line, the speakers whom it is known to be about. A line with an empty list is about nobody.
    about: dict[str, list[str]] = field(default_factory=dict)
    # Recordings left out because their speakers have withdrawn.
    withdrawn: int = 0
    # Of the lines.
    language: str = ""

    @property
    def all_notices(self) -> list[str]:
        """The notices, led by the count of withdrawn recordings if there are any."""
        if not self.withdrawn:
            return self.notices
        message = _("Recordings left out because their speakers have withdrawn: %(count)d.")
        return [message % {"count": self.withdrawn}, *self.notices]

    @property
    def mentioned(self) -> set[str]:
        """The names that any line is about."""
        return {name for names in self.about.values() for name in names} - {""}

    def add_problem(self, place: str, cause: object, speaker: str = "") -> None:
        """Record why a recording is left out. With no `place`, the cause concerns the whole import."""
        line = f"{place}: {cause}" if place else str(cause)
        self.problems.append(line)
        if speaker:
            self.about[line] = [speaker]

    def add_notice(self, line: str, *speakers: str) -> None:
        """Record a line about these speakers, once."""
        if line not in self.about:
            self.notices.append(line)
            self.about[line] = list(speakers)

    def forget(self, speakers: Collection[str]) -> None:
        """Remove the lines about these speakers. One whose speaker is unknown goes if it holds their name."""
        names = set(speakers) - {""}
        if not names:
            return
        mention = re.compile("|".join(rf"\b{re.escape(fold(name))}\b" for name in names))

        def is_theirs(line: str) -> bool:
            if line in self.about:
                return not names.isdisjoint(self.about[line])
            return bool(mention.search(fold(line)))

        theirs = {line for lines in self._lists() for line in lines if is_theirs(line)}
        self.withdrawn += len([line for line in self.problems if line in theirs])
        for lines in self._lists():
            lines[:] = [line for line in lines if line not in theirs]
        self.about = {line: named for line, named in self.about.items() if line not in theirs}

    def _lists(self) -> list[list[str]]:
        return [self.problems, self.notices]


@dataclass(kw_only=True)
class Report(Diagnostics):
    """What an import did or, in a preview, would do."""

    imported: int = 0
    already_there: int = 0
    source_name: str = ""
    speaker_scope: str = ""
    # How the table differs from what its source brought before, and the key of each, by which it can be corrected.
    differences: list[str] = field(default_factory=list)
    difference_keys: list[str] = field(default_factory=list)
    corrected: list[str] = field(default_factory=list)
    # For each take that a difference would move, by its id, the name of the speaker who would get it.
    moves: dict[str, str] = field(default_factory=dict)
    # In a preview, the source's takes that no row lists.
    unlisted: int = 0

    def add_difference(self, line: str, key: str, *speakers: str) -> None:
        self.differences.append(line)
        self.difference_keys.append(key)
        self.about[line] = list(speakers)

    def add_corrected(self, line: str, *speakers: str) -> None:
        self.corrected.append(line)
        self.about[line] = list(speakers)

    def forget(self, speakers: Collection[str]) -> None:
        super().forget(speakers)
        self.moves = {take_id: name for take_id, name in self.moves.items() if name not in speakers}

    def _lists(self) -> list[list[str]]:
        return [*super()._lists(), self.differences, self.corrected]

    @property
    def left_out(self) -> int:
        return len(self.problems) + self.withdrawn
