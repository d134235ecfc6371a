"""An instance with 100,000 approved clips by 3,000 speakers of 20 dialects, and three scored versions.

A tenth of the takes have had two reviewers.

Run inside `arqam shell`, on an instance that holds one processed note. Takes share that note's files, by hard links.
"""

import os
import uuid

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction

from arqam.accounts.models import User
from arqam.corpus import dialects
from arqam.corpus.models import Clip, Review, Speaker, Take, Vote
from arqam.corpus.takes import files
from arqam.training.evaluation.summaries import summarise
from arqam.training.models import Outcome
from arqam.training.runs import snapshots


def add_clips(takes=10_000):
    take, clips = Take.objects.values().order_by("created_at")[0], list(Clip.objects.values()[:10])
    codes, splits = list(dialects.KNOWN)[:20], ["train"] * 14 + ["validation", "test"] * 3
    speakers = Speaker.objects.bulk_create(
        Speaker(
            campaign_id=1,
            split=splits[(n // 20 + 7 * n) % 20],
            dialect=codes[n % 20],
            gender=("female", "male")[n % 7 % 2],
        )
        for n in range(takes * 3 // 10)
    )
    copies = Take.objects.bulk_create(
        Take(**take | {"id": uuid.uuid4(), "speaker_id": speakers[n % len(speakers)].pk, "needs_review": n % 50 == 0})
        for n in range(takes + takes // 49)
    )
    reviewers = [User.objects.create_user(name) for name in ("first", "second")]
    for number, copy in enumerate(copies):
        state = {"status": "pending"} if copy.needs_review else {"status": "approved", "approver": "reviewer"}
        # No two clips have the same edges, or a release would take them for duplicates.
        edges = [{"start": c["start"] + number % 101 / 8000, "end": c["end"] - number // 101 / 8000} for c in clips]
        made = (clip | state | edge | {"id": None, "take_id": copy.pk} for clip, edge in zip(clips, edges, strict=True))
        stored = Clip.objects.bulk_create(Clip(**fields) for fields in made)
        for reviewer in reviewers[: 0 if copy.needs_review else 2 if number % 10 == 1 else 1]:
            review = Review.objects.create(take=copy, reviewer=reviewer, before={}, after={}, revision=1)
            Vote.objects.bulk_create(Vote(review=review, clip=clip, label=clip.label) for clip in stored)
        for kind in files.KINDS:
            os.renames(_link(take["id"], kind), default_storage.path(files.key(copy.pk, kind)))


def _link(take_id, kind):
    os.link(source := default_storage.path(files.key(take_id, kind)), f"{source}.link")
    return f"{source}.link"


def add_version(campaign, snapshot):
    number, rng = campaign.versions.count() + 1, np.random.default_rng(campaign.versions.count())
    run = campaign.runs.create(model_name="lstm", snapshot=snapshot, status="done", notes={"clips": number})
    version = campaign.versions.create(run=run, name="lstm", number=number, bundle=str(number), verdict="unmeasured")
    held_out = list(snapshot.clips.exclude(split="train").values_list("clip_id", "split", "label"))
    noisy = [(*row, level) for row in [x for x in held_out if x[1] == "test"][:600] for level in (30, 25, 20, 10, 0)]
    Outcome.objects.bulk_create(
        Outcome(
            version=version, clip_id=clip, split=split, label=label, snr_db=level, confidence=rng.beta(8, 1),
            heard=label if rng.random() < 0.95 else str(rng.integers(10)),
        )
        for clip, split, label, level in [*((*row, None) for row in held_out), *noisy]
    )  # fmt: skip
    summarise(version)


@transaction.atomic
def fill(takes=10_000):
    add_clips(takes)
    campaign = Take.objects.first().campaign
    campaign.public_dashboard = True
    campaign.save()
    snapshot = snapshots.take_snapshot(campaign)
    for _ in range(3):
        add_version(campaign, snapshot)
