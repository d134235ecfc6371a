"""What an import would do. A preview stores it as JSON, whose keys are these field names."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from typing import Any

from arqam.corpus.intake.reporting.reports import Diagnostics
from arqam.corpus.models import Source, Speaker


@dataclass(frozen=True)
class PlanEntry:
    """One recording. `place` says where it was listed, for messages. With no `speaker`, that is unknown."""

    place: str
    file: str
    prompt: list[str]
    speaker: str = ""
    split: str = ""
    dialect: str = ""
    gender: str = ""
    age_band: str = ""
    licence: str = ""
    machine_labelled: bool = False
    # To the campaign's extra questions, by key.
    answers: dict[str, str] = field(default_factory=dict)
    # The [start, end] of each word of the prompt, if they are given. Like `excerpt`, in seconds.
    spans: list[list[float]] = field(default_factory=list)
    # The [start, end] of the part of the file that is meant, if it is not all. See recordings.py.
    excerpt: list[float] = field(default_factory=list)
    # Its own corpus has not confirmed the label, so only a reviewer may approve it.
    unconfirmed: bool = False
    chat_name_code: str = ""
    phone_code: str = ""

    @property
    def name(self) -> str:
        """Its file's path. A later part of a long file is told by its start, as in `session.wav#t=12.5`."""
        start = self.excerpt[0] if self.excerpt else 0
        return f"{self.file}#t={round(start, 3)}" if start else self.file

    @property
    def already_cut(self) -> bool:
        """Whether it needs no model to place its words."""
        return len(self.prompt) == 1 or bool(self.spans)

    @property
    def speaker_key(self) -> tuple[str, str]:
        """The same for all the entries of one speaker. Those with none have a stand-in for each dialect."""
        return self.speaker, "" if self.speaker else self.dialect

    def is_by(self, speaker: Speaker) -> bool:
        """Whether it is listed under this speaker of its own source."""
        if speaker.known:
            return self.speaker == speaker.name
        if self.speaker:
            return False
        return self.dialect == speaker.dialect


@dataclass
class Plan(Diagnostics):
    """The recordings to import, and the source that they go into."""

    source_name: str
    # It is also the scope of the speakers' names. All chats have the same one, and `note_digests` tells them apart.
    source_key: str
    licence: str = ""
    credit: str = ""
    entries: list[PlanEntry] = field(default_factory=list)
    note_digests: list[str] = field(default_factory=list)
    # The ids of the source's stored takes that were listed under someone who has withdrawn.
    withdrawn_takes: list[str] = field(default_factory=list)

    @property
    def is_chat(self) -> bool:
        return self.source_key == Source.CHATS

    @property
    def speakers(self) -> set[str]:
        """The names of those with a recording to import."""
        return {entry.speaker for entry in self.entries} - {""}

    @property
    def mentioned_speakers(self) -> set[str]:
        """The names in any entry, problem or notice."""
        return self.speakers | self.mentioned

    @property
    def licences(self) -> list[str]:
        """The import's, and those that rows give in its place."""
        return sorted({entry.licence or self.licence for entry in self.entries} - {""})

    @property
    def unlicensed(self) -> int:
        """How many entries come with no licence."""
        return 0 if self.licence else sum(not entry.licence for entry in self.entries)

    def leave_out(self, entries: list[PlanEntry], *, names: Collection[str]) -> None:
        """Drop the entries of withdrawn speakers, and the lines about those with these names."""
        theirs = set(map(id, entries))
        self.entries = [entry for entry in self.entries if id(entry) not in theirs]
        self.withdrawn += len(entries)
        self.forget(names)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Plan":
        entries = [PlanEntry(**entry) for entry in stored["entries"]]
        return cls(**{**stored, "entries": entries})
