"""An instance with 100,000 approved clips by 3,000 speakers of 20 dialects, and three scored versions.

A tenth of the takes have had two reviewers.

Run inside `arqam shell`, on an instance that holds one processed note. Takes share that note's files, by hard links.
"""

import uuid
from pathlib import Path

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction

from arqam.accounts.models import User
from arqam.corpus import dialects
from arqam.corpus.models import Clip, Review, Speaker, StoredFingerprint, Take, Vote
from arqam.corpus.takes import files
from arqam.training.evaluation import after_training
from arqam.training.evaluation.scoring import Scored
from arqam.training.evaluation.summaries import summarise
from arqam.training.models import Outcome
from arqam.training.runs import snapshots

DIALECTS = 20
SPLITS = ["train"] * 14 + ["validation", "test"] * 3
TAKES_PER_PENDING_TAKE = 50
TAKES_PER_SECOND_REVIEW = 10
NOISY_CLIPS = 600
SNRS_DB = (30, 25, 20, 10, 0)
ACCURACY = 0.95


def add_speakers(count):
    codes = list(dialects.KNOWN)[:DIALECTS]
    # The odd strides spread the splits and the genders over every dialect.
    return Speaker.objects.bulk_create(
        Speaker(
            campaign_id=1,
            split=SPLITS[(number // DIALECTS + 7 * number) % len(SPLITS)],
            dialect=codes[number % DIALECTS],
            gender=("female", "male")[number % 7 % 2],
        )
        for number in range(count)
    )


def add_takes(approved):
    """Copy the one real take until so many copies are approved, with a few more left pending."""
    original = Take.objects.values().order_by("created_at")[0]
    original_clips = list(Clip.objects.values()[:10])
    speakers = add_speakers(approved * 3 // 10)
    takes = []
    for number in range(approved + approved // (TAKES_PER_PENDING_TAKE - 1)):
        changes = {
            "id": uuid.uuid4(),
            "digest": f"{number:016x}",
            "speaker_id": speakers[number % len(speakers)].pk,
            "needs_review": number % TAKES_PER_PENDING_TAKE == 0,
        }
        takes.append(Take(**original | changes))
    reviewers = [User.objects.create_user(name) for name in ("first", "second")]
    Take.objects.bulk_create(takes)
    # They stand for different recordings, so their fingerprints have no keys to be found by.
    landmarks = StoredFingerprint.objects.get().landmarks
    StoredFingerprint.objects.bulk_create(StoredFingerprint(take=take, landmarks=landmarks) for take in takes)
    for number, take in enumerate(takes):
        clips = Clip.objects.bulk_create(_copy_clip(fields, take, number) for fields in original_clips)
        if not take.needs_review:
            _review(take, clips, reviewers[0])
        if number % TAKES_PER_SECOND_REVIEW == 1:
            _review(take, clips, reviewers[1])
        _link(files.key(original["id"]), files.key(take.pk))


def _copy_clip(fields, take, number):
    state = {"status": "pending"} if take.needs_review else {"status": "approved", "approver": "reviewer"}
    # No two clips have the same edges, or a release would take them for duplicates.
    earlier, later = divmod(number, 101)
    edges = {"start": fields["start"] + later / 8000, "end": fields["end"] - earlier / 8000}
    return Clip(**fields | state | edges | {"id": None, "take_id": take.pk})


def _review(take, clips, reviewer):
    review = Review.objects.create(take=take, reviewer=reviewer, before={}, after={}, revision=1)
    Vote.objects.bulk_create(Vote(review=review, clip=clip, label=clip.label) for clip in clips)


def _link(source_key, key):
    path = Path(default_storage.path(key))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.hardlink_to(default_storage.path(source_key))


def add_version(campaign, snapshot):
    """A version with made-up outcomes on every held-out clip, and on some test clips in noise."""
    rng = np.random.default_rng(campaign.versions.count())
    number = campaign.versions.count() + 1
    run = campaign.runs.create(model_name="lstm", snapshot=snapshot, status="done", notes={"clips": number})
    version = campaign.versions.create(run=run, name="lstm", number=number, bundle=str(number), verdict="unmeasured")

    def outcome(clip, snr_db):
        confidence = rng.beta(8, 1)
        heard = clip["label"] if rng.random() < ACCURACY else str(rng.integers(10))
        return Outcome(snr_db=snr_db, confidence=confidence, heard=heard, **clip)

    held_out = {
        split: snapshot.clips.filter(split=split).values("clip_id", "label") for split in ("validation", "test")
    }
    by_split = {split: Scored(outcomes=[outcome(clip, None) for clip in clips]) for split, clips in held_out.items()}
    by_split["test"].outcomes += [
        outcome(clip, snr_db) for clip in held_out["test"][:NOISY_CLIPS] for snr_db in SNRS_DB
    ]
    after_training.store(version, by_split)
    summarise(version)


@transaction.atomic
def fill(takes=10_000):
    add_takes(takes)
    campaign = Take.objects.first().campaign
    campaign.public_dashboard = True
    campaign.save()
    snapshot = snapshots.take_snapshot(campaign)
    for _ in range(3):
        add_version(campaign, snapshot)
