"""The `instant` versions that a campaign with no other model learns by itself, whenever its approved clips change.

They are ordinary runs and versions, on a snapshot that is kept small enough to learn in seconds.
"""

from collections import Counter
from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, Clip, Split
from arqam.jobs import leases
from arqam.jobs.models import UNFINISHED, JobStatus
from arqam.training.models import Purpose, Selection, Snapshot, TrainingRun
from arqam.training.runs import changes, examples, freezing, snapshots
from arqam.training.runs.partitions import Partition
from arqam.training.versions import promotion
from recognizer.errors import TooLittleData
from recognizer.models.bundle import Bundle
from recognizer.progress import Monitor
from recognizer.systems.instant import Instant
from recognizer.training.system_fitting import fit_system

# One word cannot be told from anything.
_FEWEST_WORDS = 2
_TRAINING_CLIPS = 600
_LEAST_CLIPS_OF_A_WORD = 3
_VALIDATION_CLIPS = 100

# A run is followed by a rest of so many times its length, so that reviewing leaves the workers time for speakers.
_REST_PER_RUN = 2
_LONGEST_REST = timedelta(minutes=1)
# The one before the live version may have been chosen for a take a moment ago.
_VERSIONS_KEPT = 2


def open_run_if_due(campaign: Campaign) -> TrainingRun | None:
    """A new run, if the campaign learns automatically and has something new to learn from."""
    if not promotion.learns_automatically(campaign):
        return None
    last = _runs(campaign).last()
    if last and not _is_outdated(last, campaign):
        return None
    if len(_taught_words(campaign)) < _FEWEST_WORDS:
        return None
    state = changes.corpus_state(campaign)
    digest = _lesson_digest(campaign)
    with transaction.atomic():
        is_as_seen = campaigns.lock(campaign.pk).live_bundle == campaign.live_bundle
        if not is_as_seen or _runs(campaign).last() != last:
            return None
        return campaign.runs.create(
            purpose=Purpose.AUTOMATIC,
            model_name=Instant.name,
            settings=asdict(Instant()),
            corpus_digest=digest,
            corpus_marker=changes.marker(state, digest),
            due_at=leases.lease_end(),
        )


def is_quick(campaign: Campaign) -> bool:
    """Whether a run is short enough for an audio worker, where it waits for no other model's training."""
    return len(_taught_words(campaign)) * _LEAST_CLIPS_OF_A_WORD <= _TRAINING_CLIPS


def _runs(campaign: Campaign) -> QuerySet[TrainingRun]:
    return campaign.runs.filter(purpose=Purpose.AUTOMATIC).order_by("pk")


def _is_outdated(last: TrainingRun, campaign: Campaign) -> bool:
    if last.finished_at is None or last.unfinished:
        return False
    if last.status == JobStatus.DONE and last.version.bundle != campaign.live_bundle:
        return True
    rest = min(_REST_PER_RUN * (last.finished_at - last.created_at), _LONGEST_REST)
    return timezone.now() >= last.finished_at + rest and changes.changed_since(last, _lesson_digest)


def _taught_words(campaign: Campaign) -> list[str]:
    """The words of the vocabulary that have an approved clip from a training speaker."""
    covered = snapshots.words_in_training(campaign)
    return [word for word in campaign.vocabulary if word in covered]


def _lesson(campaign: Campaign) -> QuerySet[Clip]:
    """Some training clips of each word that has any, and a few validation clips of those words."""
    words = _taught_words(campaign)
    usable = snapshots.usable_clips(campaign)
    of_words = usable.filter(label__in=words)
    each = max(_LEAST_CLIPS_OF_A_WORD, _TRAINING_CLIPS // max(1, len(words)))
    train = _newest_of_each_word(of_words.filter(take__speaker__split=Split.TRAIN), each)
    each = max(1, _VALIDATION_CLIPS // max(1, len(words)))
    validation = _newest_of_each_word(of_words.filter(take__speaker__split=Split.VALIDATION), each)
    return usable.filter(pk__in=train + validation[:_VALIDATION_CLIPS])


def _newest_of_each_word(clips: QuerySet[Clip], each: int) -> list[int]:
    """Speakers take turns, so that the clips are in as many voices as they can be."""
    turn = Window(RowNumber(), partition_by=[F("label"), F("take__speaker_id")], order_by="-pk")
    counts: Counter[str] = Counter()
    chosen = []
    for clip_id, label in clips.annotate(turn=turn).order_by("turn", "-pk").values_list("pk", "label").iterator():
        counts[label] += 1
        if counts[label] <= each:
            chosen.append(clip_id)
    return chosen


def _lesson_digest(campaign: Campaign) -> str:
    return freezing.digest_of(_lesson(campaign))


def take_snapshot(campaign: Campaign) -> Snapshot:
    """The snapshot that an automatic run learns from. Hold no lock."""
    return freezing.freeze(campaign.pk, Selection.LESSON, _lesson)


def fit(run: TrainingRun, clips: Partition, monitor: Monitor) -> Bundle:
    """Fit `instant` on whichever words the snapshot has. Raises `TooLittleData`."""
    train = examples.from_clips(clips.train, seed=run.seed)
    taught = {example.label for example in train}
    labels = tuple(word for word in run.campaign.vocabulary if word in taught)
    if len(labels) < _FEWEST_WORDS:
        raise TooLittleData("The approved clips were taken back before they could be learned.")
    train = [example for example in train if example.label in labels]
    validation = examples.from_clips(clips.scored[Split.VALIDATION].filter(label__in=labels), seed=run.seed)
    monitor.note(device="CPU", speakers=len({example.speaker for example in train}))
    return fit_system(Instant(), labels, train, validation, seed=run.seed, monitor=monitor)


@transaction.atomic
def delete_superseded(campaign: Campaign) -> None:
    """Delete the automatic runs before the newest few versions, with their files and snapshots.

    One that is live, or was downloaded, stays.
    """
    campaign = campaigns.lock(campaign.pk)
    kept = list(_runs(campaign).filter(status=JobStatus.DONE).reverse()[:_VERSIONS_KEPT])
    if not kept:
        return
    older = _runs(campaign).filter(pk__lt=kept[-1].pk).exclude(status__in=UNFINISHED)
    for run in older.exclude(version__bundle=campaign.live_bundle).exclude(version__downloaded=True):
        promotion.delete_run(run)
        if run.snapshot_id:
            snapshots.delete_unused(campaign.snapshots.filter(pk=run.snapshot_id))
