"""Campaigns, and the consent that their speakers give."""

from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from arqam.corpus import texts
from arqam.privacy import digests
from recognizer.models.bundle import DIGITS


class Register(models.TextChoices):
    """How speakers are asked to say the words."""

    DIALECT = "dialect", _("In the speaker's dialect")
    STANDARD = "standard", _("In the standard language")


class ReviewPolicy(models.TextChoices):
    ONE_VOTE = "one", _("One reviewer decides")
    TWO_AGREE = "two", _("Two reviewers must agree")
    MACHINE = "machine", _("The model approves confident clips from training speakers")


class Stage(models.TextChoices):
    DRAFT = "draft", _("Draft")
    OPEN = "open", _("Open")
    CLOSED = "closed", _("Closed")
    # Hidden, until a worker has deleted it.
    DELETED = "deleted"


class Access(models.TextChoices):
    """Who may join an open campaign."""

    LISTED = "listed", _("Anyone: it is on the first page")
    UNLISTED = "unlisted", _("Anyone who has its link")
    CODE = "code", _("Those who know an access code")
    LINKS = "links", _("Those who were sent a single-use link")


class Minors(models.TextChoices):
    """Whether people under 18 may take part."""

    WITH_GUARDIAN = "guardian", _("May take part if a guardian agrees")
    NEVER = "never", _("May not take part")
    FREELY = "freely", _("May take part like anyone else")


class CampaignManager(models.Manager["Campaign"]):
    def get_queryset(self) -> models.QuerySet["Campaign"]:
        return super().get_queryset().exclude(stage=Stage.DELETED)

    def listed(self) -> models.QuerySet["Campaign"]:
        """Those that anyone may find and record for just now."""
        return self.filter(stage=Stage.OPEN, access=Access.LISTED, paused=False)

    def key_files(self) -> set[str]:
        """The files of all the keys that digests here were made with."""
        return {digests.KEY_FILE, *self.exclude(moved_key_file="").values_list("moved_key_file", flat=True)}


class Campaign(models.Model):
    """One vocabulary to collect, with its rules for recording, review and training."""

    DEFAULT_SLUG = "arabic-digits"
    OF_A_MOVE = ("moved_key_file", "id_shift", "speaker_shift", "clip_shift")

    slug = models.SlugField(unique=True)
    # {language: text}
    name = models.JSONField(default=dict)
    # Of the speakers' pages, until a speaker chooses another. Empty means the site's.
    default_language = models.CharField(max_length=12, blank=True)
    # Of the words.
    language = models.CharField(max_length=12, default="ar")
    vocabulary = models.JSONField()
    # No longer asked for, learned or released. Their clips are kept.
    retired_words = models.JSONField(default=list, blank=True)
    # {dialect: {word: [form, …]}}
    spoken_forms = models.JSONField(default=dict, blank=True)
    # Names to offer in place of the Arabic varieties.
    own_dialects = models.JSONField(default=list, blank=True)
    # {dialect: speakers wanted}
    targets = models.JSONField(default=dict, blank=True)
    register = models.CharField(max_length=12, choices=Register, default=Register.DIALECT)
    shuffled = models.BooleanField(default=False)
    # The most words in a take. A longer list is recorded in blocks.
    block_size = models.PositiveSmallIntegerField(default=20)
    # How many words of the list each speaker says. None means all.
    words_per_speaker = models.PositiveSmallIntegerField(null=True, blank=True)
    # If set, each take is a random string of so many words, read in one go.
    string_length = models.PositiveSmallIntegerField(null=True, blank=True)
    # Speakers see only a word's picture and gloss, where it has either.
    hide_spelling = models.BooleanField(default=False)
    play_references = models.BooleanField(default=False)
    release_references = models.BooleanField(default=False)
    # In blocks, how often a speaker may go through their words.
    takes_per_speaker = models.PositiveSmallIntegerField(default=3)
    stage = models.CharField(max_length=12, choices=Stage, default=Stage.OPEN)
    access = models.CharField(max_length=12, choices=Access, default=Access.LISTED)
    access_code = models.CharField(max_length=100, blank=True)
    paused = models.BooleanField(default=False)
    review_policy = models.CharField(max_length=12, choices=ReviewPolicy, default=ReviewPolicy.ONE_VOTE)
    audit_percent = models.PositiveSmallIntegerField(default=10)
    # The kind of model that is retrained. A pin may make another kind live.
    model_name = models.CharField(max_length=32, default="lstm")
    # The live version's file in storage. Empty means the starter, or no model where there is none.
    live_bundle = models.CharField(max_length=200, blank=True)
    # The name of the starter that is pinned, if one is.
    pinned_starter = models.CharField(max_length=32, blank=True)
    pinned = models.BooleanField(default=False)
    public_dashboard = models.BooleanField(default=False)
    # A secret of its own, in its imported speakers' ids. Their pseudonyms are public, and the instance's key leaves
    # with any packed campaign.
    speaker_salt = models.CharField(max_length=32, default=digests.new_salt)
    # It imported speakers before it had a salt. Their pseudonyms may be published, so their ids must stay as they are.
    has_unsalted_ids = models.BooleanField(default=False)

    # The rest is of a campaign that has moved here. Its digests cannot be made again, so it keeps the key of the
    # instance where it began, as this file in storage.
    moved_key_file = models.CharField(max_length=100, blank=True)
    # What has been added to its own id, and to those of its speakers and clips, since it began.
    id_shift = models.BigIntegerField(default=0)
    speaker_shift = models.BigIntegerField(default=0)
    clip_shift = models.BigIntegerField(default=0)

    objects = CampaignManager()
    with_deleted = models.Manager()  # noqa: DJ012 (the default manager comes first)

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return self.pick(self.name)

    def pick(self, own_text: texts.Texts) -> str:
        """One of this campaign's texts, in the language that suits the page."""
        return texts.pick(own_text, self.default_language)

    @property
    def is_permanent(self) -> bool:
        """Whether it can never be deleted, because commands and the API fall back on it."""
        return self.slug == self.DEFAULT_SLUG

    @property
    def first_id(self) -> int:
        """Its id where it began, which its keyed digests cover."""
        return self.pk - self.id_shift

    @property
    def key_file(self) -> str:
        """The file in storage that holds the key of its digests."""
        return self.moved_key_file or digests.KEY_FILE

    @property
    def languages(self) -> list[str]:
        """Those that its texts are asked for in: its default one, and each in which it has a name."""
        return [code for code in dict.fromkeys([self.default_language, *sorted(self.name)]) if code]

    @property
    def labels(self) -> list[str]:
        """Every word that a clip may have: the vocabulary, and then the retired words."""
        return [*self.vocabulary, *self.retired_words]

    @property
    def words_wanted(self) -> int:
        """How many different words each speaker is asked for."""
        return min(len(self.vocabulary), self.words_per_speaker or len(self.vocabulary))

    @property
    def is_in_blocks(self) -> bool:
        """Whether a take holds only a part of the list."""
        return not self.string_length and len(self.vocabulary) > min(self.block_size, self.words_wanted)

    @property
    def by_invitation(self) -> bool:
        return self.access in (Access.CODE, Access.LINKS)

    @property
    def is_recording(self) -> bool:
        return self.stage == Stage.OPEN and not self.paused

    @property
    def has_starter(self) -> bool:
        return self.language == "ar" and set(self.vocabulary) == set(DIGITS)

    @property
    def words_are_fixed(self) -> bool:
        """Whether a take or a model depends on the vocabulary and language, which then cannot change."""
        return self.pinned or self.takes.exists() or self.versions.filter(retired=False).exists()

    @property
    def consent(self) -> "Consent":
        return self.consents.latest("version")


class Consent(models.Model):
    """The terms that a speaker accepts.

    Never edited: new wording or a new licence is a new version, which speakers must accept before recording.
    """

    TERMS = ("text", "licence", "clauses", "minors", "age_required")

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="consents")
    version = models.PositiveIntegerField()
    # {language: text}
    text = models.JSONField(default=dict)
    licence = models.CharField(max_length=200)
    # [{"key": …, "required": …, "text": {language: text}}, …]
    clauses = models.JSONField(default=list)
    minors = models.CharField(max_length=12, choices=Minors, default=Minors.WITH_GUARDIAN)
    age_required = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "version"], name="one_consent_per_version")]

    def __str__(self) -> str:
        return self.campaign.pick(self.text)

    @property
    def terms(self) -> dict[str, Any]:
        """All that a version consists of."""
        return {name: getattr(self, name) for name in self.TERMS}
