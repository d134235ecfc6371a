"""An instance with many approved clips, ten to a take and three or four takes to a speaker, and three scored versions.

A tenth of the takes have had two reviewers, and one speaker in a hundred is blocked.

Run inside `arqam shell`, on an instance that holds one processed note. The database copies that note's rows.
"""

import shutil
import uuid
from pathlib import Path

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import F, TextField, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast
from django.utils import timezone

from arqam.accounts.models import AuditEntry, User
from arqam.corpus import dialects
from arqam.corpus.models import Campaign, Clip, Participant, Review, Speaker, StoredFingerprint, Study, Take, Vote
from arqam.corpus.takes import files
from arqam.training.models import Outcome
from arqam.training.runs import snapshots
from arqam.training.runs.research.presets import CROSS_VALIDATION

SPLITS = ["train"] * 14 + ["validation", "test"] * 3
TAKES_PER_PENDING_TAKE = 50
TAKES_PER_SECOND_REVIEW = 10
SPEAKERS_PER_BLOCKED_ONE = 100
NOISY_CLIPS = 600
SNRS_DB = (30, 25, 20, 10, 0)
CLIPS_PER_MISTAKE = 20
FOLDS = 5
# File systems allow a file only so many names.
LINKS_PER_FILE = 30_000


def insert_from(model, rows, **columns):
    """Insert a row for each of `rows`. A column is an expression on them, a plain value, or else its default."""
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    selected = {}
    for field in fields:
        value = columns.get(field.attname, field.get_default())
        is_expression = hasattr(value, "resolve_expression")
        selected[f"new_{field.attname}"] = value if is_expression else _constant(value, field)
    select, parameters = rows.values(**selected).query.sql_with_params()
    names = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {model._meta.db_table} ({names}) {select}", parameters)


def _constant(value, field):
    kind = field.target_field if field.is_relation else field
    # PostgreSQL takes a bare value for text.
    return Cast(Value(value, kind), kind) if connection.vendor == "postgresql" else Value(value, kind)


def add_speakers(campaign, count, codes):
    # The odd strides spread the splits and the genders over every dialect.
    return Speaker.objects.bulk_create(
        Speaker(
            campaign=campaign,
            split=SPLITS[(number // len(codes) + 7 * number) % len(SPLITS)],
            dialect=codes[number % len(codes)],
            gender=("female", "male")[number % 7 % 2],
            blocked=number % (SPEAKERS_PER_BLOCKED_ONE + 1) == SPEAKERS_PER_BLOCKED_ONE,
        )
        for number in range(count)
    )


def add_takes(original, speakers, count):
    """Copies of a take, numbered from 1 by their `revision`."""
    fields = Take._meta.concrete_fields
    row = {field.attname: field.get_db_prep_save(getattr(original, field.attname), connection) for field in fields}
    rows = []
    for number in range(count):
        speaker = speakers[number % len(speakers)]
        changes = {
            "id": Take._meta.pk.get_db_prep_save(uuid.uuid4(), connection),
            "campaign_id": speaker.campaign_id,
            "speaker_id": speaker.pk,
            "digest": f"{speaker.campaign_id:08x}{number:08x}",
            "needs_review": number % TAKES_PER_PENDING_TAKE == 0,
            "revision": number + 1,
        }
        rows.append(list((row | changes).values()))
    names = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO corpus_take ({names}) VALUES ({', '.join(['%s'] * len(fields))})", rows)


def add_clips(original, campaign):
    """Give each copy the original's clips. A copy's `revision` is its number."""
    fields = [field.column for field in Clip._meta.concrete_fields if not field.primary_key]
    label = f"CAST((10 * (take.revision * 7919 % 10007) + clip.id) % {len(campaign.vocabulary)} AS TEXT)"
    suspicion = "CAST(clip.id AS BIGINT) * take.revision * 7919 % 100003 / 9973.0"
    changes = {
        "take_id": "take.id",
        "campaign_id": "take.campaign_id",
        "label": label,
        "heard": label,
        "status": "CASE WHEN take.needs_review THEN 'pending' ELSE 'approved' END",
        "approver": "CASE WHEN take.needs_review THEN '' ELSE 'reviewer' END",
        # No two clips have the same edges, or a release would take them for duplicates.
        "start": "clip.start + take.revision % 331 / 16000.0",
        "end": 'clip."end" - take.revision / 331 / 16000.0',
        "suspicion": f"CASE WHEN NOT take.needs_review THEN {suspicion} END",
    }
    values = ", ".join(changes.get(name, f'clip."{name}"') for name in fields)
    names = ", ".join(f'"{name}"' for name in fields)
    of_original = ", ".join(map(str, original.clips.values_list("pk", flat=True)))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO corpus_clip ({names}) SELECT {values} FROM corpus_take take CROSS JOIN corpus_clip clip "
            f"WHERE take.revision > 0 AND clip.id IN ({of_original})"
        )


def add_reviews(copies):
    reviewed = copies.filter(needs_review=False)
    twice = reviewed.alias(rest=F("revision") % TAKES_PER_SECOND_REVIEW).filter(rest=2)
    for name, takes in (("first", reviewed), ("second", twice)):
        reviewer = User.objects.create_user(name)
        state = {"before": {}, "after": {}, "revision": 1, "created_at": timezone.now()}
        insert_from(Review, takes, take_id=F("pk"), reviewer_id=reviewer.pk, **state)
    of_clip = {"clip_id": F("take__clips"), "label": F("take__clips__label")}
    insert_from(Vote, Review.objects.order_by("pk"), review_id=F("pk"), **of_clip)


def add_version(campaign, snapshot, scored, **of_run):
    """A version with made-up outcomes. `scored` has the speakers of each test set, and a test split gets noise too."""
    number = campaign.versions.count() + 1
    run = campaign.runs.create(model_name="lstm", snapshot=snapshot, status="done", notes={"clips": number}, **of_run)
    bundle = f"none/lstm-v{number}.arqam"
    version = campaign.versions.create(run=run, name="lstm", number=number, bundle=bundle, verdict="unmeasured")
    draw = f"corpus_clip.id * {7919 * number + 2} %% 10007"
    any_word = f"CAST(corpus_clip.id / 7 %% {len(campaign.vocabulary)} AS TEXT)"
    heard = f"CASE WHEN {draw} %% {CLIPS_PER_MISTAKE} = 0 THEN {any_word} ELSE corpus_clip.label END"
    answers = {
        "clip_id": F("pk"),
        "label": F("label"),
        "heard": RawSQL(heard, []),
        "confidence": RawSQL(f"1 - ({draw}) * ({draw}) / 200000000.0", []),
    }
    for test_set, speakers in scored.items():
        facts = {"origin": "version", "model": str(version), "occasion": "training", "finished_at": timezone.now()}
        evaluation = version.evaluations.create(campaign=campaign, test_set=test_set, status="done", **facts)
        clips = Clip.objects.filter(take__speaker__in=speakers, take__needs_review=False).order_by("pk")
        insert_from(Outcome, clips, evaluation_id=evaluation.pk, **answers)
        if test_set.split == "test":
            sample = Clip.objects.filter(pk__in=list(clips.values_list("pk", flat=True)[:NOISY_CLIPS]))
            for snr_db in SNRS_DB:
                insert_from(Outcome, sample, evaluation_id=evaluation.pk, snr_db=snr_db, **answers)


def add_the_rest(campaign):
    """Something for every other page: a live model, a study, an import, a release, a cross-validation and a log."""
    now = timezone.now()
    campaign.live_bundle = campaign.versions.first().bundle
    campaign.save()
    campaign.evaluations.filter(version__number=1).update(occasion="request")
    campaign.releases.create(format="audiofolder", status="done")
    campaign.questions.create(key="city", text={"en": "City"}, kind="text")

    Study.objects.create(campaign=campaign, completion_code="DONE")
    external_id = Cast("pk", TextField())
    taking_part = {"external_id": external_id, "id_digest": external_id, "started": True, "finished_at": now}
    insert_from(Participant, campaign.speakers.all(), campaign_id=campaign.pk, speaker_id=F("pk"), **taking_part)
    entry = {"created_at": now, "origin": "command", "action": "blocked", "campaign_id": campaign.pk}
    insert_from(AuditEntry, campaign.takes.all(), speaker_id=F("speaker"), **entry)

    source = campaign.sources.create(key="old", name="An older corpus", licence="CC0")
    job = campaign.imports.create(name="old.zip", source=source, status="done", plan={}, total=0)
    campaign.takes.alias(rest=F("revision") % 2).filter(rest=1).update(source=source, imported_by=job)

    experiment = campaign.experiments.create(preset=CROSS_VALIDATION)
    snapshot = campaign.snapshots.get()
    for fold in range(FOLDS):
        held_out = campaign.speakers.alias(fold=F("pk") % FOLDS).filter(split="train", fold=fold)
        scored = {campaign.test_sets.create(split="held_out", snapshot=snapshot): held_out}
        partition = {"fold": fold, "folds": FOLDS}
        add_version(campaign, snapshot, scored, experiment=experiment, purpose="trial", partition=partition)


def add_campaigns(count, original):
    """Small open campaigns, each with one speaker and one take."""
    speakers = []
    for number in range(count):
        words = [str(word) for word in range(10)]
        other = Campaign.objects.create(slug=f"list-{number}", name={"en": f"List {number}"}, vocabulary=words)
        other.consents.create(version=1, text={"en": "We record you."}, licence="CC0")
        speakers += add_speakers(other, 1, ["other"])
    add_takes(original, speakers, count)


def link_files():
    """Give every copy the original take's file, by hard links."""
    original, *copies = Take.objects.order_by("revision").values_list("pk", flat=True)
    source = default_storage.path(files.key(original))
    for number, take_id in enumerate(copies):
        path = Path(default_storage.path(files.key(take_id)))
        path.parent.mkdir(parents=True, exist_ok=True)
        if number % LINKS_PER_FILE == 0:
            source = shutil.copyfile(source, path)
        else:
            path.hardlink_to(source)


@transaction.atomic
def fill(takes=10_000, *, words=10, dialect_count=20, campaigns=1, rows_only=False):
    """Copy the one real take until so many copies are approved, with a few more left pending.

    With `rows_only` the copies have no files, which no page reads.
    """
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA cache_size=-1000000")
    original = Take.objects.get()
    campaign = original.campaign
    codes = [*dialects.KNOWN, *(f"Village {number}" for number in range(dialect_count))][:dialect_count]
    campaign.vocabulary = [str(word) for word in range(words)]
    campaign.targets = dict.fromkeys(codes, takes)
    campaign.public_dashboard = True
    campaign.save()

    speakers = add_speakers(campaign, takes * 3 // 10, codes)
    add_takes(original, speakers, takes + takes // (TAKES_PER_PENDING_TAKE - 1))
    add_campaigns(campaigns - 1, original)
    add_clips(original, campaign)
    copies = Take.objects.exclude(pk=original.pk)
    # They stand for different recordings, so their fingerprints have no keys to be found by.
    insert_from(StoredFingerprint, copies, take_id=F("pk"), landmarks=bytes(original.stored_fingerprint.landmarks))
    add_reviews(copies)

    if not rows_only:
        link_files()
    snapshot = snapshots.take_snapshot(campaign)
    test_sets = [
        campaign.test_sets.create(split="validation", snapshot=snapshot),
        campaign.test_sets.create(split="test", snapshot=snapshot, digest="made up"),
    ]
    for _ in range(3):
        add_version(campaign, snapshot, {one: campaign.speakers.filter(split=one.split) for one in test_sets})
    return campaign
