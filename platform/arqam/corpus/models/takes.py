"""Takes, and the clips that they are cut into."""

import uuid

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from arqam.corpus.models.campaigns import Campaign, Consent, Register
from arqam.corpus.models.imports import Import
from arqam.corpus.models.sources import Source
from arqam.corpus.models.speakers import Speaker
from arqam.jobs.models import Job, JobStatus
from recognizer.audio import Span
from recognizer.catalogue import INSTANT
from recognizer.flags import Flag

# Below the level that flags a clip for review: moderate noise is worth having, and not worth a speaker's time.
_TOO_NOISY_SNR_DB = 8


def _is_blocked() -> models.Q:
    """A take is blocked with its speaker, or with its source."""
    # Few are blocked, so listing those is far quicker than joining every take to its speaker and source.
    by_speaker = models.Q(speaker__in=Speaker.objects.filter(blocked=True))
    by_source = models.Q(source__in=Source.objects.filter(blocked=True))
    return by_speaker | by_source


class TakeQuerySet(models.QuerySet["Take"]):
    def blocked(self) -> "TakeQuerySet":
        return self.filter(_is_blocked())

    def unblocked(self) -> "TakeQuerySet":
        return self.exclude(_is_blocked())

    def copies(self) -> "TakeQuerySet":
        """Those that repeat another speaker's take."""
        # Written as a range, or SQLite would not use the index that holds so few.
        repeats = self.filter(duplicate_of__gte=uuid.UUID(int=0), duplicate_of__lte=uuid.UUID(int=2**128 - 1))
        return repeats.exclude(duplicate_of__speaker=models.F("speaker"))

    def among_few(self, campaign: Campaign) -> "TakeQuerySet":
        """Those of a campaign, where the other conditions leave few."""
        # Written as arithmetic so that SQLite starts from the few, and not from all the campaign's takes.
        return self.alias(in_campaign=models.F("campaign_id") + 0).filter(in_campaign=campaign.pk)

    def usable(self) -> "TakeQuerySet":
        """Those that were cut into clips, and are not blocked."""
        # Written as an exclusion, or SQLite would walk the index of statuses, which holds nearly every take.
        return self.unblocked().exclude(status__in=set(JobStatus.values) - {JobStatus.DONE})


class Take(Job):
    """One recording as it was sent, and the job of cutting it into clips."""

    task_name = "arqam.process_take"
    queue = "audio"
    outlasts_faults = True

    # Made by the speaker's browser, so that sending a take twice stores it once.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="takes")
    speaker = models.ForeignKey(Speaker, on_delete=models.CASCADE, related_name="takes")
    consent = models.ForeignKey(Consent, null=True, on_delete=models.PROTECT)
    source = models.ForeignKey(Source, null=True, on_delete=models.PROTECT, related_name="takes")
    imported_by = models.ForeignKey(Import, null=True, on_delete=models.SET_NULL, related_name="takes")
    # Of the path that it was imported from, by which a table of predictions may name it. See `file_names.py`.
    path_digests = models.JSONField(default=list)
    prompt = models.JSONField()
    # When the recording page showed each word of the prompt, in seconds from the start. Empty for an uploaded file.
    shown_at = models.JSONField(default=list)
    register = models.CharField(max_length=12, choices=Register, blank=True)
    # The prompt was shown whole and read in one go, as a number is.
    is_string = models.BooleanField(default=False)
    # Its labels and edges came with it. It is one word, kept whole, unless it has `given_spans`.
    already_cut = models.BooleanField(default=False)
    # The [start, end] of each word of the prompt, from an imported file of labels.
    given_spans = models.JSONField(default=list)
    approve_on_arrival = models.BooleanField(default=False)
    # From an imported table: the row's own licence, which overrides its source's, and whether only a model checked it.
    licence = models.CharField(max_length=200, blank=True)
    machine_labelled = models.BooleanField(default=False)
    redo_of = models.ForeignKey("self", null=True, on_delete=models.CASCADE, related_name="redos")
    duplicate_of = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="duplicates")
    # Of its exact samples.
    digest = models.CharField(max_length=16, db_index=True, db_column="fingerprint")
    seconds = models.FloatField()

    model = models.CharField(max_length=64, blank=True)
    missing = models.JSONField(default=list)
    # The [start, end] of each sound as the worker found it, from which the denoised sound is made.
    words = models.JSONField(default=list)
    quality = models.JSONField(default=dict)
    flags = models.JSONField(default=list)

    needs_review = models.BooleanField(default=False)
    priority = models.PositiveSmallIntegerField(default=0)
    # Goes up with every change to its clips, so that a reviewer cannot save over what they have not seen.
    revision = models.PositiveIntegerField(default=0)
    held_by = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.SET_NULL, related_name="+")
    held_until = models.DateTimeField(null=True)

    objects = TakeQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["-priority", "created_at"], condition=models.Q(needs_review=True), name="review_queue"
            ),
            models.Index(fields=["campaign", "created_at"], name="takes_by_age"),
            # With these, counting speakers, or takes by status or by source, never visits the rows.
            models.Index(fields=["speaker", "status", "source"], name="takes_by_speaker"),
            models.Index(fields=["campaign", "status", "speaker", "source"], name="takes_by_status"),
            models.Index(
                fields=["source", "licence", "created_at"],
                condition=models.Q(source__isnull=False),
                name="takes_by_source",
            ),
        ]

    def __str__(self) -> str:
        return f"Take {self.id}"

    @property
    def heard_by_instant(self) -> bool:
        """Whether its model was `instant`, which knows no other speech, and perhaps only one voice."""
        return self.model.startswith(f"{INSTANT}-")

    @property
    def words_shown(self) -> list[str]:
        """The prompt, as far as the recording page got."""
        return self.prompt[: len(self.shown_at)] if self.shown_at else self.prompt


class ClipStatus(models.TextChoices):
    PENDING = "pending", _("Awaiting review")
    APPROVED = "approved", _("Approved")
    REJECTED = "rejected", _("Rejected")
    # Redone by its speaker, or merged away by a reviewer.
    REPLACED = "replaced", _("Replaced")


class Approver(models.TextChoices):
    REVIEWER = "reviewer"
    MACHINE = "machine"
    IMPORT = "import"


class ClipQuerySet(models.QuerySet["Clip"]):
    def blocked(self) -> "ClipQuerySet":
        return self.filter(take__in=Take.objects.blocked())

    def unblocked(self) -> "ClipQuerySet":
        return self.exclude(take__in=Take.objects.blocked())

    def counted(self) -> "ClipQuerySet":
        """Those that figures count: neither blocked nor reference recordings."""
        references = Take.objects.filter(speaker__in=Speaker.objects.filter(is_reference=True))
        return self.unblocked().exclude(take__in=references)

    def count_by_status(self) -> dict[str, int]:
        """The counts that pages and commands show, which are of the `counted` clips."""
        counts = self.counted().order_by().values_list("status").annotate(models.Count("pk"))
        return dict.fromkeys(ClipStatus.values, 0) | dict(counts)


class Clip(models.Model):
    """A span of a take, in seconds. With no label it is a stray sound."""

    take = models.ForeignKey(Take, on_delete=models.CASCADE, related_name="clips")
    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="clips")
    label = models.CharField(max_length=100, blank=True)
    start = models.FloatField()
    end = models.FloatField()
    heard = models.CharField(max_length=100, blank=True)
    confidence = models.FloatField(null=True)
    quality = models.JSONField(default=dict)
    flags = models.JSONField(default=list)
    status = models.CharField(max_length=12, choices=ClipStatus, default=ClipStatus.PENDING)
    approver = models.CharField(max_length=12, choices=Approver, blank=True)
    reject_reason = models.CharField(max_length=16, blank=True)
    # The label that the machine would have approved, on a clip drawn for audit.
    audited_label = models.CharField(max_length=100, blank=True)
    # How strongly models that never trained on this clip disagree with its label, in nats.
    suspicion = models.FloatField(null=True)
    # The label that a reviewer gave it from the list of suspects. While it has that one, it is not suspected again.
    confirmed_label = models.CharField(max_length=100, blank=True)

    objects = ClipQuerySet.as_manager()

    class Meta:
        ordering = ("start", "pk")
        indexes = [
            # Wide enough that counting, by campaign and by speaker, never visits the rows.
            models.Index(fields=["campaign", "status", "label", "id", "take", "suspicion", "audited_label"]),
            models.Index(fields=["take", "status", "label"]),
        ]

    def __str__(self) -> str:
        return f"Clip {self.pk}"

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def is_spoiled(self) -> bool:
        """Whether it is cut off or lost in noise, and nobody has approved it all the same."""
        if self.status != ClipStatus.PENDING:
            return False
        return Flag.CUT_OFF in self.flags or self.quality["snr_db"] < _TOO_NOISY_SNR_DB


class ClipFeatures(models.Model):
    """A clip's MFCCs, as a .npy file: float16, (frames, 40). They are apart so that lists of clips stay small."""

    clip = models.OneToOneField(Clip, primary_key=True, on_delete=models.CASCADE, related_name="features")
    mfcc = models.BinaryField()

    def __str__(self) -> str:
        return f"Features of clip {self.pk}"
