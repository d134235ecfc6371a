"""Which of a snapshot's clips a run trains on and is scored on.

An experiment may keep some training speakers out, but no run ever trains on a validation or test speaker.
"""

import random
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from arqam.corpus.models import Split
from arqam.training.models import HELD_OUT, Purpose, Snapshot, SnapshotClip, TrainingRun
from arqam.training.runs.research import one_speaker


@dataclass(frozen=True)
class Partition:
    """The clips that a run trains on, and those that it is scored on."""

    train: QuerySet[SnapshotClip]
    # Validation first, then the clips that the run reports on.
    scored: dict[str, QuerySet[SnapshotClip]]
    # Under the protocol of `one_speaker` alone: the training speaker's other clips.
    kept_out: QuerySet[SnapshotClip] | None = None


def partition(run: TrainingRun, snapshot: Snapshot) -> Partition:
    """Divide a snapshot's clips as `run.partition` says."""
    clips = snapshot.clips.order_by("clip_id")
    train, validation, test = (clips.filter(split=split) for split in Split.values)
    if run.purpose == Purpose.AUTOMATIC:
        return Partition(train, {Split.VALIDATION: validation})
    match run.partition:
        case {"dialect": dialect}:
            held = Q(clip__take__speaker__dialect=dialect)
        case {"only_speaker": speaker_id}:
            own = train.filter(clip__take__speaker=speaker_id)
            taught, kept_out = one_speaker.divide(own, one_speaker.words_of(run.campaign))
            return Partition(taught, {Split.VALIDATION: validation.none()}, kept_out)
        case {"speaker_ids": speaker_ids}:
            held = Q(clip__take__speaker__in=speaker_ids)
        case {"fold": fold, "folds": folds}:
            held = Q(clip__take__speaker__in=_shuffled_speakers(train, run.seed)[fold - 1 :: folds])
        case {"percent": percent}:
            speakers = _shuffled_speakers(train, run.seed)
            how_many = max(1, round(len(speakers) * percent / 100))
            held = Q(clip__take__speaker__in=speakers[:how_many])
        case {"speakers": count}:
            fewer = train.filter(clip__take__speaker__in=_shuffled_speakers(train, run.seed)[:count])
            return Partition(fewer, {Split.VALIDATION: validation, Split.TEST: test})
        case _:
            return Partition(train, {Split.VALIDATION: validation, Split.TEST: test})
    named = clips.filter(held, clip__take__speaker__known=True)
    return Partition(train.exclude(held), {Split.VALIDATION: validation.exclude(held), HELD_OUT: named})


def _shuffled_speakers(clips: QuerySet[SnapshotClip], seed: int) -> list[int]:
    named = clips.filter(clip__take__speaker__known=True).order_by("clip__take__speaker_id")
    speakers = list(named.values_list("clip__take__speaker_id", flat=True).distinct())
    random.Random(seed).shuffle(speakers)
    return speakers
