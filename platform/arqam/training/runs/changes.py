"""Telling that a campaign's clips are as they were when a run was asked for, without reading each of them."""

import hashlib
from collections.abc import Callable

from arqam.columns import store
from arqam.columns.tables import CLIPS, SPEAKERS
from arqam.corpus.models import Campaign
from arqam.training.models import TrainingRun


def corpus_state(campaign: Campaign) -> str:
    """A digest that changes whenever the usable clips do, and sometimes else. It costs the same for any corpus."""
    state = [campaign.vocabulary, store.state(CLIPS, campaign.pk), store.state(SPEAKERS, campaign.pk)]
    return hashlib.sha256(repr(state).encode()).hexdigest()


def marker(state: str, corpus_digest: str) -> str:
    """What a run keeps, to say that in this `corpus_state` the clips had this digest. Read the state first."""
    return hashlib.sha256(f"{state} {corpus_digest}".encode()).hexdigest()


def changed_since(run: TrainingRun, digest_of: Callable[[Campaign], str]) -> bool:
    """Whether the clips differ from the run's. `digest_of` reads them all, so it is called once for each state."""
    unchanged = marker(corpus_state(run.campaign), run.corpus_digest)
    if run.corpus_marker == unchanged:
        return False
    if digest_of(run.campaign) != run.corpus_digest:
        return True
    TrainingRun.objects.filter(pk=run.pk).update(corpus_marker=unchanged)
    return False
