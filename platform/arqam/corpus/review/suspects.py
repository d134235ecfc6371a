"""Rank approved clips by how strongly models that never trained on them disagree with their labels."""

import numpy as np
from django.db import transaction

from arqam.corpus.models import Campaign, Clip, ClipStatus
from arqam.corpus.takes import exposure, files
from recognizer.audio import Floats, Ints

_FOLDS = 5
_MOMENTS, _COEFFICIENTS = 10, 13
_MOST_TRAINING_CLIPS = 10_000
_LEAST_CHANCE = 1e-4


def rank(campaign: Campaign) -> None:
    """Two opinions are averaged: a small classifier fitted to the other clips, and the tagger's from intake."""
    approved = campaign.clips.filter(status=ClipStatus.APPROVED).order_by("pk")
    fields = ("pk", "label", "confidence", "take_id", "features__mfcc")
    heard_before = set(exposure.heard_by_starters(campaign).values_list("pk", flat=True))
    ids, labels, outlines, at_intake = [], [], [], []
    for pk, label, confidence, take_id, mfcc in approved.values_list(*fields).iterator():
        ids.append(pk)
        labels.append(label)
        outlines.append(_outline(files.unpack_mfcc(mfcc)))
        at_intake.append(np.nan if confidence is None or take_id in heard_before else confidence)
    if len(set(labels)) < 2 or len(ids) < 2 * _FOLDS:
        return
    chances = np.stack([_out_of_fold(np.array(outlines), np.unique(labels, return_inverse=True)[1]), at_intake])
    doubts = np.nanmean(-np.log(np.maximum(chances, _LEAST_CHANCE)), axis=0)
    for first in range(0, len(ids), 500):
        with transaction.atomic():
            for pk, label, doubt in zip(
                *(column[first : first + 500] for column in (ids, labels, doubts)), strict=True
            ):
                Clip.objects.filter(pk=pk, label=label).update(suspicion=float(doubt))


def _outline(mfcc: Floats) -> Floats:
    """The word's lowest coefficients, averaged over ten equal parts of it."""
    level = mfcc[:, 0]
    loud = np.flatnonzero(level >= level.max() - 0.6 * (level.max() - np.percentile(level, 10)))
    word = mfcc[loud[0] : loud[-1] + 1, :_COEFFICIENTS]
    stretched = word[np.linspace(0, len(word) - 1, _MOMENTS * 8).round().astype(int)]
    return (stretched.reshape(_MOMENTS, 8, -1).mean(axis=1) - word.mean(axis=0) / 2).ravel()


def _out_of_fold(outlines: Floats, labels: Ints) -> Floats:
    """The chance that a classifier which never saw a clip gives to its label."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import scale

    outlines, rng = scale(outlines.astype(np.float64)), np.random.default_rng(0)
    folds, chances = rng.permutation(len(labels)) % _FOLDS, np.ones(len(labels))
    for fold in range(_FOLDS):
        train, held = rng.permutation(np.flatnonzero(folds != fold))[:_MOST_TRAINING_CLIPS], folds == fold
        if len(set(labels[train])) > 1:
            classifier = LogisticRegression(C=0.05, max_iter=500).fit(outlines[train], labels[train])
            by_label = np.ones((held.sum(), labels.max() + 1))
            by_label[:, classifier.classes_] = classifier.predict_proba(outlines[held])
            chances[held] = by_label[np.arange(held.sum()), labels[held]]
    return chances
