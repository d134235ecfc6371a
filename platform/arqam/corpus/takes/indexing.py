"""Giving fingerprints to the takes that have none: those of an earlier version, and those that no worker has cut."""

import logging
import math
import time

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from arqam.corpus import campaigns
from arqam.corpus.models import Take
from arqam.corpus.takes import copies, files
from recognizer.audio import RATE, Audio
from recognizer.errors import UnusableAudio

log = logging.getLogger(__name__)


def ensure_indexed(takes: QuerySet[Take], *, seconds: float = math.inf) -> None:
    """Fingerprint those of `takes` that need it, for at most so long. It reads storage, so hold no lock."""
    deadline = time.monotonic() + seconds
    # In no fixed order, so that two workers share the work, and takes with lost files cannot hold up the rest.
    for take_id in takes.filter(stored_fingerprint=None).order_by("?").values_list("pk", flat=True):
        if time.monotonic() > deadline:
            return
        if take := Take.objects.filter(pk=take_id, stored_fingerprint=None).first():
            _index(take)


def _index(take: Take) -> None:
    try:
        audio = files.original_audio(take.pk)
    except FileNotFoundError:
        log.info("%s has no file, so it has no fingerprint", take)
        return
    except UnusableAudio:
        # An empty fingerprint, so that it is not tried again.
        audio = Audio(np.zeros(RATE, np.float32))
    identity = copies.identify(audio)
    with transaction.atomic():
        campaigns.lock_with_speakers(take.campaign_id)
        if Take.objects.filter(pk=take.pk).exists():
            copies.index(take, identity)
