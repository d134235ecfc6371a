"""Deleting many takes, a batch at a time, as deleting a campaign and deleting an import both do."""

import uuid

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from arqam.corpus.models import Take
from arqam.corpus.takes import files, wav_cache
from arqam.jobs import loose_files
from arqam.jobs.faults import Unavailable
from arqam.jobs.models import JobStatus

# Few enough that other writers never wait long.
SIZE = 200


def require_idle(takes: QuerySet[Take]) -> None:
    """Raises `Unavailable` while a worker holds one of them."""
    if takes.filter(status=JobStatus.RUNNING, due_at__gt=timezone.now()).exists():
        raise Unavailable("A worker is still cutting one of its takes.")


def delete(take_ids: list[uuid.UUID]) -> None:
    """Delete their rows, and leave their files to the sweep. Call in a transaction."""
    loose_files.expect(map(files.key, take_ids))
    Take.objects.filter(pk__in=take_ids).delete()
    transaction.on_commit(lambda: wav_cache.drop(take_ids))
