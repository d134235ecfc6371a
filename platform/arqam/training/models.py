"""Snapshots, the runs that train on them, and the versions that those make."""

import math
from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db import models

from arqam.corpus.live import ModelRef
from arqam.corpus.models import Campaign, Clip, Split, Take
from arqam.jobs.models import UNFINISHED, Job
from arqam.training.evaluation.models import (  # noqa: F401 (an app's models are found here)
    CLEAN,
    HELD_OUT,
    OUTSIDE,
    Evaluation,
    Occasion,
    Origin,
    Outcome,
    OutsideRecording,
    OutsideSpeaker,
    StringOutcome,
    TestSet,
)
from arqam.training.runs.research.presets import PRESETS
from recognizer.audio import Span

MOST_SEED = 2**31 - 1


class Selection(models.TextChoices):
    """Which of the usable clips a snapshot has."""

    ALL = "all"
    TEST = "test"
    # The few that an automatic version learns from.
    LESSON = "lesson"


class SnapshotSeries(models.Model):
    """A campaign's snapshots of one selection. They are numbered, and share the rows of unchanged clips."""

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="snapshot_series")
    selection = models.CharField(max_length=12, choices=Selection)
    # The number of the last snapshot that was begun. No number is used twice.
    latest = models.PositiveIntegerField(default=0)
    # The lease of the process that is storing that one.
    held_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "selection"], name="one_series_per_selection")]

    def __str__(self) -> str:
        return f"Snapshot series {self.pk}"


class SnapshotQuerySet(models.QuerySet["Snapshot"]):
    def holding(self, takes: Iterable[Take | UUID], *, split: str | None = None) -> "SnapshotQuerySet":
        """Those that have a clip of one of these takes, in any split or in the one given."""
        rows = SnapshotClip.objects.filter(clip__take__in=takes)
        if split:
            rows = rows.filter(split=split)
        lives = list(rows.values_list("series", "since", "until").distinct())
        candidates = self.filter(series__in={series for series, _since, _until in lives})
        held = [
            snapshot.pk
            for snapshot in candidates
            if any(
                series == snapshot.series_id and since <= snapshot.number < (until or math.inf)
                for series, since, until in lives
            )
        ]
        return self.filter(pk__in=held)


class Snapshot(models.Model):
    """The approved clips at one moment. Only a withdrawal changes it."""

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="snapshots")
    series = models.ForeignKey(SnapshotSeries, on_delete=models.CASCADE, related_name="snapshots")
    number = models.PositiveIntegerField(default=0)
    # Empty until all its clips are stored.
    digest = models.CharField(max_length=64)
    # One of its training speakers has withdrawn, so what was trained on it must be retired.
    tainted = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = SnapshotQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Snapshot {self.digest[:8]}"

    @property
    def clips(self) -> models.QuerySet["SnapshotClip"]:
        """Its rows. Other snapshots share them, so each is given `snapshot_id`, to say whose it was read as."""
        rows = SnapshotClip.objects.of(self.series_id, self.number)
        return rows.annotate(snapshot_id=models.Value(self.pk))


class SnapshotClipQuerySet(models.QuerySet["SnapshotClip"]):
    def of(self, series: Any, number: Any) -> "SnapshotClipQuerySet":
        """The rows of the snapshot with this number in this series. Either may be an `OuterRef`."""
        return self.filter(models.Q(until=None) | models.Q(until__gt=number), series=series, since__lte=number)


class SnapshotClip(models.Model):
    """A clip as it was in some snapshots of a series: from number `since`, up to but not in number `until`.

    A copy, since reviewers may change the clip later. With no label it is a stray sound.
    """

    series = models.ForeignKey(SnapshotSeries, on_delete=models.CASCADE, related_name="+", db_index=False)
    since = models.PositiveIntegerField()
    until = models.PositiveIntegerField(null=True)
    clip = models.ForeignKey(Clip, on_delete=models.CASCADE, related_name="+")
    label = models.CharField(max_length=100, blank=True)
    start = models.FloatField()
    end = models.FloatField()
    split = models.CharField(max_length=12, choices=Split)

    objects = SnapshotClipQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["series", "clip"], name="snapshot_clips_in_order"),
            models.Index(fields=["series", "until"], condition=models.Q(until__isnull=False), name="ended_clips"),
        ]

    def __str__(self) -> str:
        return f"Clip {self.clip_id} since snapshot {self.since}"

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class Experiment(models.Model):
    """A set of runs on one snapshot, from one of the `PRESETS`."""

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="experiments")
    preset = models.CharField(max_length=32)
    # The names of the settings that differ between its runs.
    varied = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return str(PRESETS[self.preset].title)


class Purpose(models.TextChoices):
    """Why a run was asked for.

    Only a run for the live model can be promoted, or an automatic one while there is no other model.
    A trial is listed with its experiment and nowhere else.
    """

    LIVE = "live"
    COMPARISON = "comparison"
    TRIAL = "trial"
    AUTOMATIC = "automatic"


class TrainingRun(Job):
    """The job of training one model and scoring it."""

    task_name = "arqam.train"
    queue = "training"

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="runs")
    experiment = models.ForeignKey(Experiment, null=True, on_delete=models.CASCADE, related_name="runs")
    purpose = models.CharField(max_length=12, choices=Purpose, default=Purpose.LIVE)
    model_name = models.CharField(max_length=32)
    # Of the approved clips when it was asked for, so that the schedule does not repeat a run that failed.
    corpus_digest = models.CharField(max_length=64)
    # Says that the clips still have that digest, without reading them. See changes.py.
    corpus_marker = models.CharField(max_length=64, blank=True)
    snapshot = models.ForeignKey(Snapshot, null=True, on_delete=models.PROTECT, related_name="runs")
    settings = models.JSONField(default=dict)
    # Empty for the usual splits. See partitions.py.
    partition = models.JSONField(default=dict)
    seed = models.PositiveIntegerField(default=0)
    code_version = models.CharField(max_length=64, blank=True)
    device = models.CharField(max_length=64, blank=True)
    percent = models.PositiveSmallIntegerField(default=0)
    curves = models.JSONField(default=list)
    notes = models.JSONField(default=dict)
    seconds = models.FloatField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "model_name"],
                condition=models.Q(status__in=UNFINISHED, purpose="live"),
                name="one_run_at_a_time",
            )
        ]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    @property
    def holds_out(self) -> bool:
        """Whether it is scored on speakers that it kept out of training, in place of the test speakers."""
        return bool(self.partition) and "speakers" not in self.partition

    @property
    def title(self) -> str:
        """What sets it apart from the other runs of its experiment."""
        varied = {name: self.settings[name] for name in self.experiment.varied} if self.experiment else {}
        shown = (f"{name}={value}" for name, value in (varied | self.shown_partition).items() if name != "folds")
        return " ".join([self.model_name, *shown])

    @property
    def shown_partition(self) -> dict[str, object]:
        """Its `partition`, without the ids of speakers, which mean nothing to a reader."""
        return {name: value for name, value in self.partition.items() if name not in ("speaker_ids", "only_speaker")}


class Verdict(models.TextChoices):
    """What the promotion rule said when the version was made."""

    FIRST = "first"
    NO_WORSE = "no_worse"
    REPLACEMENT = "replacement"
    AFTER_LOADED = "after_loaded"
    AFTER_LOST = "after_lost"
    AUTOMATIC = "automatic"
    WORSE = "worse"
    UNMEASURED = "unmeasured"
    PINNED = "pinned"
    NOT_CHOSEN = "not_chosen"
    RESEARCH = "research"
    LOADED = "loaded"


PROMOTING = (
    Verdict.FIRST,
    Verdict.NO_WORSE,
    Verdict.REPLACEMENT,
    Verdict.AFTER_LOADED,
    Verdict.AFTER_LOST,
    Verdict.AUTOMATIC,
)


class ModelVersion(models.Model):
    """A stored bundle, trained here or loaded from a file. Once it is retired, only its figures are left."""

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="versions")
    run = models.OneToOneField(TrainingRun, on_delete=models.PROTECT, related_name="version")
    name = models.CharField(max_length=32)
    number = models.PositiveIntegerField()
    bundle = models.CharField(max_length=200)
    verdict = models.CharField(max_length=16, choices=Verdict)
    # A `promotion.PairedScores`, on the validation clips. Empty if it was not compared with the live model.
    paired_scores = models.JSONField(default=dict)
    # Of the bundle without its card, so that it is known again if it is downloaded and loaded.
    digest = models.CharField(max_length=64, blank=True)
    size_bytes = models.PositiveBigIntegerField(default=0)
    retired = models.BooleanField(default=False)
    # Then its row must stay, for a withdrawal to reach a copy that comes back.
    downloaded = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-number",)
        constraints = [models.UniqueConstraint(fields=["campaign", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.name}-v{self.number}"

    @property
    def ref(self) -> ModelRef:
        return ModelRef(self.name, self.bundle)

    @property
    def trained_here(self) -> bool:
        return self.verdict != Verdict.LOADED

    @property
    def promoted(self) -> bool:
        return self.verdict in PROMOTING
