"""Rank approved clips by how strongly models that never trained on them disagree with their labels."""

import numpy as np
from django.db import transaction

from arqam.corpus.models import Campaign, Clip, ClipStatus
from arqam.corpus.takes import exposure, files
from arqam.jobs.batches import batched
from recognizer.audio import Floats, Ints

_FOLDS = 5
_FEWEST_CLIPS = 2 * _FOLDS
_ROWS_PER_TRANSACTION = 500

# An outline is a word's lowest coefficients, averaged over equal parts of it.
_PARTS = 10
_FRAMES_PER_PART = 8
_COEFFICIENTS = 13
_BACKGROUND_PERCENTILE = 10
# A frame is in the word until it falls this share of the way from the peak to the background.
_DROP_SHARE = 0.6

_INVERSE_REGULARISATION = 0.05
_MOST_ITERATIONS = 500
_MOST_TRAINING_CLIPS = 10_000
_LEAST_CHANCE = 1e-4


def rank(campaign: Campaign) -> None:
    """Store the `suspicion` of each approved clip.

    Two opinions are averaged: a small classifier fitted to the other clips, and the tagger's from intake.
    """
    approved = campaign.clips.filter(status=ClipStatus.APPROVED).order_by("pk")
    fields = ("pk", "label", "confidence", "take_id", "features__mfcc")
    heard_before = set(exposure.heard_by_starters(campaign).values_list("pk", flat=True))
    ids = []
    labels = []
    outlines = []
    at_intake = []
    for pk, label, confidence, take_id, mfcc in approved.values_list(*fields).iterator():
        ids.append(pk)
        labels.append(label)
        outlines.append(_outline(files.unpack_mfcc(mfcc)))
        has_fair_opinion = confidence is not None and take_id not in heard_before
        at_intake.append(confidence if has_fair_opinion else np.nan)
    if len(set(labels)) < 2 or len(ids) < _FEWEST_CLIPS:
        return
    _words, label_indices = np.unique(labels, return_inverse=True)
    chances = np.stack([_out_of_fold(np.array(outlines), label_indices), at_intake])
    suspicions = np.nanmean(-np.log(np.maximum(chances, _LEAST_CHANCE)), axis=0)
    for batch in batched(zip(ids, labels, suspicions, strict=True), _ROWS_PER_TRANSACTION):
        with transaction.atomic():
            for pk, label, suspicion in batch:
                Clip.objects.filter(pk=pk, label=label).update(suspicion=float(suspicion))


def _outline(mfcc: Floats) -> Floats:
    """From (frames, coefficients) to a vector of one length for every word."""
    level = mfcc[:, 0]
    peak = level.max()
    background = np.percentile(level, _BACKGROUND_PERCENTILE)
    loud = np.flatnonzero(level >= peak - _DROP_SHARE * (peak - background))
    word = mfcc[loud[0] : loud[-1] + 1, :_COEFFICIENTS]
    frames = np.linspace(0, len(word) - 1, _PARTS * _FRAMES_PER_PART).round().astype(int)
    parts = word[frames].reshape(_PARTS, _FRAMES_PER_PART, -1).mean(axis=1)
    return (parts - word.mean(axis=0) / 2).ravel()


def _out_of_fold(outlines: Floats, labels: Ints) -> Floats:
    """The chance that a classifier which never saw a clip gives to its label."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import scale

    outlines = scale(outlines.astype(np.float64))
    rng = np.random.default_rng(0)
    folds = rng.permutation(len(labels)) % _FOLDS
    chances = np.ones(len(labels))
    for fold in range(_FOLDS):
        train = rng.permutation(np.flatnonzero(folds != fold))[:_MOST_TRAINING_CLIPS]
        if len(set(labels[train])) < 2:
            continue
        classifier = LogisticRegression(C=_INVERSE_REGULARISATION, max_iter=_MOST_ITERATIONS)
        classifier.fit(outlines[train], labels[train])
        held_out = folds == fold
        by_label = np.ones((held_out.sum(), labels.max() + 1))
        by_label[:, classifier.classes_] = classifier.predict_proba(outlines[held_out])
        chances[held_out] = by_label[np.arange(held_out.sum()), labels[held_out]]
    return chances
