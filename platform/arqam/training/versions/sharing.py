"""Bundles leaving this instance with their model card, and arriving from another."""

from contextlib import suppress
from dataclasses import replace
from importlib import resources

import numpy as np
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from arqam.corpus import campaigns, dialects
from arqam.corpus.live import ModelRef, load_bundle
from arqam.corpus.models import Campaign, Split, Take
from arqam.corpus.words.respellings import Respeller
from arqam.errors import ErrorCode, Refused
from arqam.jobs.models import JobStatus
from arqam.training.evaluation import lookup, results
from arqam.training.evaluation.summaries import summarise
from arqam.training.models import ModelVersion, Purpose, Snapshot, Verdict
from arqam.training.versions import storing
from recognizer.audio import RATE, Audio
from recognizer.catalogue import open_model, settings_class
from recognizer.errors import ModelUnavailable
from recognizer.evaluation.intervals import Score
from recognizer.models.bundle import Bundle
from recognizer.models.front_ends import TAGGER_NAMES, require_tagger

_TRIAL_TONE_HZ = 300


def holds_voices(name: str) -> bool:
    """Whether a bundle of this model holds features of its training clips, so that not everyone may have it."""
    try:
        return settings_class(name).holds_voices
    except ModelUnavailable:
        # Its package is gone, and cannot say.
        return True


def with_card(campaign: Campaign, model: ModelRef) -> Bundle:
    """A model's bundle with its model card, ready to download. Raises `Refused`."""
    if not model.key:
        card = (resources.files("recognizer") / "starters/README.md").read_text()
        return replace(load_bundle(model), card=card, language=campaign.language)
    version = campaign.versions.get(bundle=model.key)
    snapshot = version.run.snapshot
    is_tainted = snapshot is not None and snapshot.tainted
    if version.retired or is_tainted:
        raise Refused(
            _("That version has been retired, or was trained on a withdrawn speaker or a deleted import."),
            ErrorCode.REVOKED,
        )
    campaign.versions.filter(pk=version.pk).update(downloaded=True)
    bundle = load_bundle(model)
    return replace(bundle, card=_card(version, bundle), language=campaign.language) if version.trained_here else bundle


def as_onnx(campaign: Campaign, model: ModelRef) -> bytes:
    """A tagger as one ONNX file, ready to download. Raises `Refused` or `NeedsTagger`."""
    # Here, since few processes ever need the `onnx` package.
    from recognizer.portable.tagger import PURPOSE, to_onnx

    # First, or a refused version would count as having left the instance.
    require_tagger(model.name, PURPOSE)
    return to_onnx(with_card(campaign, model))


def _card(version: ModelVersion, bundle: Bundle) -> str:
    scores = summarise(version)
    by_dialect = results.of(lookup.of_version(version)).words.by(results.trait_of(version.campaign, "dialect"))
    rows: dict[str, Score] = {"Validation": scores.validation, "Test": scores.test}
    for level, score in scores.in_noise.items():
        if level is not None:
            rows[f"Test, Gaussian noise at {level} dB"] = score
    rows |= {f"Test, dialect {code}": part.score() for code, part in by_dialect.items() if code}
    assert version.run.snapshot
    licences, credits = _licences_and_credits(version.run.snapshot)
    context = {
        "version": version,
        "words": bundle.labels,
        "run": version.run,
        "campaign": version.campaign,
        "scores": {name: score for name, score in rows.items() if score.low is not None},
        "licences": licences,
        "credits": credits,
        "is_tagger": version.name in TAGGER_NAMES,
        "holds_voices": holds_voices(version.name),
    }
    with translation.override("en"):
        return render_to_string("releases/model_card.md", context)


def _licences_and_credits(snapshot: Snapshot) -> tuple[list[str], list[str]]:
    """Those of a snapshot's training clips."""
    licences: set[str] = set()
    credits: set[str] = set()
    takes = Take.objects.filter(pk__in=snapshot.clips.filter(split=Split.TRAIN).values("clip__take"))
    terms = takes.values_list("licence", "consent__licence", "source__licence", "source__credit")
    for of_take, of_consent, of_source, credit in terms.distinct():
        licences.add(of_take or of_consent or of_source or "None recorded")
        credits.update((credit or "").splitlines())
    return sorted(licences), sorted(credits)


def adopt(campaign: Campaign, packed: bytes) -> ModelVersion:
    """Store a bundle from another instance as a version, which goes live only if it is pinned. Raises `Refused`."""
    try:
        bundle = Bundle.from_bytes(packed)
        _try_out(bundle)
    except ModelUnavailable as error:
        raise Refused(str(error), ErrorCode.BAD_BUNDLE) from error
    _require_same_language(campaign, bundle)
    while True:
        with suppress(storing.NumberTaken), storing.store_bundle(campaign, bundle) as stored:
            return _add_loaded(campaign, stored)


def _require_same_language(campaign: Campaign, bundle: Bundle) -> None:
    """Numerals are written alike in many languages, so labels that match do not show that the words do."""
    has_numerals = any(label.isdecimal() for label in bundle.labels)
    if has_numerals and bundle.language and _base_language(bundle.language) != _base_language(campaign.language):
        message = _("The model knows the numbers of another language (%(its)s) than this campaign's (%(ours)s).")
        raise Refused(message % {"its": bundle.language[:12], "ours": campaign.language}, ErrorCode.BAD_BUNDLE)


def _base_language(tag: str) -> str:
    """A tag without its region, or "ar" for any dialect of Arabic."""
    code = tag.partition("-")[0].lower()
    return "ar" if code in dialects.KNOWN else code


@transaction.atomic
def _add_loaded(campaign: Campaign, stored: storing.StoredBundle) -> ModelVersion:
    campaign = campaigns.lock(campaign.pk)
    known = [word for word in map(Respeller(campaign), stored.bundle.labels) if word not in campaign.retired_words]
    if sorted(known) != sorted(campaign.vocabulary):
        message = _("The model knows other words than this campaign's: %(words)s.")
        raise Refused(message % {"words": ", ".join(stored.bundle.labels)[:200]}, ErrorCode.BAD_BUNDLE)
    # A copy of a version trained on this instance shares its snapshot, so that a withdrawal reaches it too.
    original = ModelVersion.objects.filter(digest=storing.digest(stored.bundle)).exclude(run__snapshot=None).first()
    snapshot = original.run.snapshot if original else None
    if snapshot and snapshot.tainted:
        raise Refused(
            _("That version was trained on a speaker who has withdrawn, or on a deleted import."), ErrorCode.REVOKED
        )
    run = campaign.runs.create(
        model_name=stored.bundle.name,
        purpose=Purpose.COMPARISON,
        status=JobStatus.DONE,
        finished_at=timezone.now(),
        snapshot=snapshot,
    )
    return storing.add(run, stored, verdict=Verdict.LOADED)


def _try_out(bundle: Bundle) -> None:
    """Run the model on a short tone, since a zip can be whole and its contents still not fit together."""
    model = open_model(bundle)
    time = np.arange(RATE, dtype=np.float32) / RATE
    tone = Audio(np.sin(2 * np.pi * _TRIAL_TONE_HZ * time) * np.hanning(RATE).astype(np.float32))
    try:
        if not np.isfinite(model.predict(tone).confidence):
            raise ValueError("its answers are not numbers")
    except Exception as error:
        raise ModelUnavailable(f"The model bundle is damaged: {error}") from error
