"""Which version is live."""

import re
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.live import ModelRef, fits, live_model, load_model, starter_for
from arqam.corpus.models import Campaign
from arqam.errors import ErrorCode, Refused
from arqam.jobs import loose_files
from arqam.training.models import PROMOTING, ModelVersion, Outcome, Purpose, TrainingRun, Verdict
from recognizer.catalogue import MODEL_NAMES
from recognizer.errors import ModelUnavailable


def contest(live: ModelRef, old: list[Outcome], new: list[Outcome]) -> dict[str, Any]:
    shared = {outcome.clip_id for outcome in old} & {outcome.clip_id for outcome in new}

    def right(outcomes: list[Outcome]) -> int:
        return sum(outcome.label == outcome.heard for outcome in outcomes if outcome.clip_id in shared)

    return {"against": live.id, "clips": len(shared), "old": right(old), "new": right(new)}


def judge(
    campaign: Campaign, run: TrainingRun, result: dict[str, Any], *, measured: bool, live_is_lost: bool = False
) -> Verdict:
    """Decide whether a run's version goes live. `result` is its `contest`, or empty if none of its kind is live."""
    if run.purpose != Purpose.LIVE:
        return Verdict.RESEARCH
    if run.model_name != campaign.model_name:
        return Verdict.NOT_CHOSEN
    if campaign.versions.filter(bundle=campaign.live_bundle, run__snapshot__tainted=True).exists():
        return Verdict.REPLACEMENT
    if live_is_lost:
        return Verdict.AFTER_LOST
    # A pinned starter is not live if the campaign's words are not the starter's.
    if campaign.pinned and live_model(campaign):
        return Verdict.PINNED
    # Nobody can say which validation speakers a loaded model has heard, so there is no contest with it.
    if measured and campaign.versions.filter(bundle=campaign.live_bundle, verdict=Verdict.LOADED).exists():
        return Verdict.AFTER_LOADED
    if not measured or (result and not result["clips"]):
        return Verdict.UNMEASURED
    if not result:
        return Verdict.FIRST
    return Verdict.NO_WORSE if result["new"] >= result["old"] else Verdict.WORSE


def go_live(campaign: Campaign, model: ModelRef, *, pinned: bool) -> None:
    """Call with the campaign locked. The kind of model that it retrains stays as it is."""
    campaign.live_bundle = model.key
    campaign.pinned = pinned
    campaign.pinned_starter = model.name if pinned and not model.key else ""
    campaign.save(update_fields=["live_bundle", "pinned", "pinned_starter"])


def pin(campaign: Campaign, model_id: str) -> ModelRef:
    """Make a model live until it is unpinned. This is also how to roll back."""
    model = find_model(campaign, model_id)
    # With a model that cannot be loaded, or that knows other words, every take would fail.
    load_model(model)
    if not fits(campaign, model):
        raise Refused(_("That model knows other words than this campaign's."))
    with transaction.atomic():
        campaign = campaigns.lock(campaign.pk)
        if campaign.versions.filter(Q(run__snapshot__tainted=True) | Q(retired=True), bundle=model.key).exists():
            raise Refused(_("That version was trained on a speaker who has withdrawn."))
        go_live(campaign, model, pinned=True)
    return model


@transaction.atomic
def unpin(campaign: Campaign, model_id: str = "") -> ModelRef | None:
    """End the pin, and return the model that is then live. With `model_id`, another model's pin is refused.

    A model of the retrained kind stays until a new version beats it. Any other gives way, if there is one to serve.
    """
    campaign = campaigns.lock(campaign.pk)
    live = live_model(campaign)
    if not campaign.pinned:
        return live
    if live and model_id not in ("", live.id):
        raise Refused(_("%(model)s has been pinned since that page was opened, and stays pinned.") % {"model": live.id})
    own = _own_model(campaign)
    own_can_serve = bool(own.key) or campaign.has_starter
    if live and (live.name == own.name or not own_can_serve):
        go_live(campaign, live, pinned=False)
    else:
        go_live(campaign, own, pinned=False)
    return live_model(campaign)


def choose_model(campaign: Campaign, name: str, *, keeping_pin: bool = False) -> None:
    """Retrain this kind of model from now on, and make it live unless a pin is kept."""
    live = live_model(campaign)
    campaign.model_name = name
    campaign.save(update_fields=["model_name"])
    if live and campaign.pinned and keeping_pin:
        go_live(campaign, live, pinned=True)
    else:
        go_live(campaign, _own_model(campaign), pinned=False)


def _own_model(campaign: Campaign) -> ModelRef:
    """Of the retrained kind: the last promoted version, else the starter, else the newest version, else the next."""
    name = campaign.model_name
    trained = listed(campaign).exclude(verdict=Verdict.LOADED)
    sound = trained.filter(name=name, retired=False).exclude(run__snapshot__tainted=True)
    version = sound.filter(verdict__in=PROMOTING).first()
    if version is None and not starter_for(campaign, name):
        version = sound.first()
    return version.ref if version else ModelRef(name)


@transaction.atomic
def retire_tainted(campaign: Campaign, *, sparing_live: bool = False) -> None:
    """Delete the versions that learned from a withdrawn voice. Their figures stay."""
    campaign = campaigns.lock(campaign.pk)
    for version in campaign.versions.filter(run__snapshot__tainted=True, retired=False):
        if version.bundle == campaign.live_bundle:
            if sparing_live:
                continue
            choose_model(campaign, campaign.model_name)
        retire(version)


@transaction.atomic
def retire(version: ModelVersion) -> None:
    ModelVersion.objects.filter(pk=version.pk).update(retired=True)
    loose_files.discard([version.bundle])


def listed(campaign: Campaign) -> QuerySet[ModelVersion]:
    return campaign.versions.exclude(run__purpose=Purpose.TRIAL)


def measured_live_version(campaign: Campaign) -> ModelVersion | None:
    """None while a starter or a loaded model is live, since neither is scored here."""
    return campaign.versions.exclude(verdict=Verdict.LOADED).filter(bundle=campaign.live_bundle).first()


def find_version(campaign: Campaign, wanted: str) -> ModelVersion:
    """By its id or number, or the newest of a model's name."""
    wanted = wanted.strip().lower()
    usable = listed(campaign).filter(retired=False)
    if wanted in MODEL_NAMES:
        version = usable.filter(name=wanted).first()
    else:
        parts = re.fullmatch(r"(?:(.+)-)?v?([0-9]{1,9})", wanted)
        version = campaign.versions.filter(number=parts[2]).first() if parts else None
        version = version if parts and version and parts[1] in (None, version.name) else None
    if version is None:
        choices = ", ".join([*filter(partial(starter_for, campaign), MODEL_NAMES), *map(str, usable[:10])])
        advice = f"Train one first, with `arqam train --model {wanted}`." if wanted in MODEL_NAMES else ""
        advice = advice or (f"Choose from: {choices}." if choices else "None has been trained yet.")
        raise Refused(f"There is no model {wanted[:60]!r} in this campaign. {advice}", ErrorCode.UNKNOWN_MODEL)
    return version


def find_model(campaign: Campaign, wanted: str | None) -> ModelRef:
    """A version's id or number, a model's name (its newest version, else its starter), or nothing for the live one."""
    wanted = (wanted or "").strip().lower()
    if not wanted:
        if model := live_model(campaign):
            return model
        raise ModelUnavailable(f"The campaign {campaign.slug} has no model yet. Approve some clips and train one.")
    starter = starter_for(campaign, wanted.removesuffix("-starter"))
    if starter and not listed(campaign).filter(name=wanted, retired=False).exists():
        return starter
    version = find_version(campaign, wanted)
    if version.retired:
        raise Refused(_("That version has been retired, and its file deleted."), ErrorCode.UNKNOWN_MODEL)
    return version.ref
