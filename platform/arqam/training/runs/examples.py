"""From a snapshot to what the trainer reads. A run draws only so many clips, so only so many are listed."""

import itertools
import random
import uuid
from collections import defaultdict

from django.db.models import QuerySet

from arqam.corpus.models import Take
from arqam.corpus.takes import wavs
from arqam.training.models import SnapshotClip
from arqam.training.runs import snapshots
from recognizer.audio import Floats, Span
from recognizer.training.examples import Example

_MOST_CLIPS = 30_000
_MOST_PAUSES = 150
_LONGEST_PAUSE_SECONDS = 3
_SHORTEST_PAUSE_SECONDS = 0.25


def from_clips(clips: QuerySet[SnapshotClip], *, seed: int) -> list[Example]:
    """An example for each clip or, if there are too many, for those of a random share of the takes."""
    share = _MOST_CLIPS / max(1, clips.count())
    rng = random.Random(seed)
    rows = snapshots.read(clips, "clip__take__speaker_id", "clip__take_id", "start", "end")
    # By the take, since one clip costs as much to decode as all of them.
    is_drawn: dict[uuid.UUID, bool] = defaultdict(lambda: rng.random() < share)
    spool = wavs.ClipSpool()
    return [
        Example(label or None, str(speaker), spool.loader(take, Span(start, end)))
        for label, speaker, take, start, end in rows
        if is_drawn[take]
    ]


def pauses(in_training: QuerySet[SnapshotClip]) -> list[Floats]:
    """The longest pause of some training speakers' notes: real rooms and real phones, to mix into other strings."""
    notes = Take.objects.filter(pk__in=in_training.values("clip__take"), already_cut=False, missing=[])
    noises = []
    for take in notes.order_by("pk")[:_MOST_PAUSES].prefetch_related("clips"):
        longest = _longest_pause(take)
        if longest and longest.seconds > _SHORTEST_PAUSE_SECONDS:
            noises += [pause.samples for pause in wavs.read_clips(take.id, [longest])]
    return noises


def _longest_pause(take: Take) -> Span | None:
    gaps = [
        Span(before.end, min(after.start, before.end + _LONGEST_PAUSE_SECONDS))
        for before, after in itertools.pairwise(take.clips.all())
    ]
    return max(gaps, key=lambda gap: gap.seconds, default=None)
