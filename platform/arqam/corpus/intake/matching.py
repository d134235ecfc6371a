"""Which stored take an entry's recording is. A preview and an import ask in the same way."""

import uuid
from collections.abc import Container
from dataclasses import dataclass

from arqam.corpus.intake.decoding import Decoded
from arqam.corpus.intake.plans import PlanEntry
from arqam.corpus.models import Source, Speaker, Take
from arqam.errors import ErrorCode


@dataclass(frozen=True)
class Match:
    """An entry, and the take that holds its recording."""

    entry: PlanEntry
    take_id: uuid.UUID
    is_new: bool
    is_whole: bool
    truncated: bool

    @classmethod
    def of(cls, decoded: Decoded, take: Take, *, is_new: bool = False) -> "Match":
        return cls(decoded.entry, take.pk, is_new, decoded.is_all_of(take), decoded.truncated)


def came_from(take: Take, source: Source | None) -> bool:
    """Whether the source brought the take, even if it still waits for its licence."""
    if source is None or take.source is None:
        return False
    return source.pk in (take.source_id, take.source.waits_for_id)


def stored_take(
    decoded: Decoded,
    same_sound: list[Take],
    speaker: Speaker | None,
    source: Source | None,
    *,
    just_stored: Container[uuid.UUID] = (),
) -> Take | None:
    """The speaker's take of this recording, or else the one that the source brought before under another name."""
    own = [take for take in same_sound if speaker and take.speaker_id == speaker.pk]
    earlier = [take for take in same_sound if take.pk not in just_stored]
    renamed = [take for take in earlier if decoded.is_all_of(take) and came_from(take, source)]
    accepted = [take for take in own + renamed if take.error_code != ErrorCode.DUPLICATE]
    return next(iter(accepted + own), None)


def lost_its_original(take: Take) -> bool:
    """Whether it was refused as a copy of a take that has since been deleted."""
    return take.error_code == ErrorCode.DUPLICATE and take.duplicate_of_id is None
