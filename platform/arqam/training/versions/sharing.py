"""Bundles leaving this instance with their model card, and arriving from another."""

from contextlib import suppress
from dataclasses import replace
from importlib import resources

import numpy as np
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.live import ModelRef, load_bundle
from arqam.corpus.models import Campaign
from arqam.errors import ErrorCode, Refused
from arqam.jobs.models import JobStatus
from arqam.training.evaluation import results
from arqam.training.evaluation.summaries import summarise
from arqam.training.models import ModelVersion, Purpose, Verdict
from arqam.training.versions import storing
from recognizer.audio import RATE, Audio
from recognizer.catalogue import open_model, settings_class
from recognizer.errors import ModelUnavailable
from recognizer.evaluation.intervals import Score
from recognizer.models.bundle import Bundle
from recognizer.models.front_ends import TAGGER_NAMES


def holds_voices(name: str) -> bool:
    return settings_class(name).holds_voices


def with_card(campaign: Campaign, model: ModelRef) -> Bundle:
    if not model.key:
        return replace(load_bundle(model), card=(resources.files("recognizer") / "starters/README.md").read_text())
    version = campaign.versions.get(bundle=model.key)
    if version.retired or (version.run.snapshot and version.run.snapshot.tainted):
        raise Refused(
            _("That version has been retired, or was trained on a speaker who has withdrawn."), ErrorCode.REVOKED
        )
    bundle = load_bundle(model)
    return replace(bundle, card=_card(version)) if version.trained_here else bundle


def _card(version: ModelVersion) -> str:
    scores, split = summarise(version), results.reported_split(version)
    dialects = results.load(version, split).words.by(results.trait_of(version.campaign, "dialect"))
    rows: dict[str, Score] = {"Validation": scores.validation, "Test": scores.test}
    rows |= {
        f"Test, Gaussian noise at {level} dB": score for level, score in scores.in_noise.items() if level is not None
    }
    rows |= {f"Test, dialect {code}": part.score() for code, part in dialects.items() if code}
    assert version.run.snapshot
    terms = ("take__licence", "take__consent__licence", "take__source__licence", "take__source__credit")
    found = set(version.run.snapshot.clips.filter(split="train").values_list(*terms).distinct())
    context = {
        "version": version,
        "run": version.run,
        "campaign": version.campaign,
        "scores": {name: score for name, score in rows.items() if score.low is not None},
        "licences": sorted({next(filter(None, row[:3]), "None recorded") for row in found}),
        "credits": sorted({line for row in found for line in (row[3] or "").splitlines()}),
        "is_tagger": version.name in TAGGER_NAMES,
        "holds_voices": holds_voices(version.name),
    }
    with translation.override("en"):
        return render_to_string("releases/model_card.md", context)


def adopt(campaign: Campaign, packed: bytes) -> ModelVersion:
    """It becomes a version, and goes live only if it is pinned. Raises `Refused`."""
    try:
        bundle = Bundle.from_bytes(packed)
        _try_out(bundle)
    except ModelUnavailable as error:
        raise Refused(str(error), ErrorCode.BAD_BUNDLE) from error
    while True:
        with suppress(storing.NumberTaken), storing.store_bundle(campaign, bundle) as stored:
            return _add_loaded(campaign, stored)


@transaction.atomic
def _add_loaded(campaign: Campaign, stored: storing.StoredBundle) -> ModelVersion:
    campaign = campaigns.lock(campaign.pk)
    if sorted(stored.bundle.labels) != sorted(campaign.vocabulary):
        message = _("The model knows other words than this campaign's: %(words)s.")
        raise Refused(message % {"words": ", ".join(stored.bundle.labels)[:200]}, ErrorCode.BAD_BUNDLE)
    # A copy of a version trained on this instance shares its snapshot, so that a withdrawal reaches it too.
    original = ModelVersion.objects.filter(digest=storing.digest(stored.bundle)).exclude(run__snapshot=None).first()
    snapshot = original.run.snapshot if original else None
    if snapshot and snapshot.tainted:
        raise Refused(_("That version was trained on a speaker who has withdrawn."), ErrorCode.REVOKED)
    run = campaign.runs.create(
        model_name=stored.bundle.name,
        purpose=Purpose.COMPARISON,
        status=JobStatus.DONE,
        finished_at=timezone.now(),
        snapshot=snapshot,
    )
    return storing.add(run, stored, verdict=Verdict.LOADED)


def _try_out(bundle: Bundle) -> None:
    """A zip can be whole and its contents still not fit together."""
    model, time = open_model(bundle), np.arange(RATE, dtype=np.float32) / RATE
    try:
        found = model.predict(Audio(np.sin(2000 * time) * (abs(time - 0.5) < 0.2)))
        if not np.isfinite(found.confidence):
            raise ValueError("its answers are not numbers")
    except Exception as error:
        raise ModelUnavailable(f"The model bundle is damaged: {error}") from error
