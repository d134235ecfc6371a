"""Having an imported take cut into clips, while its speaker may withdraw at any moment."""

import time
import uuid
from collections.abc import Callable

from django.utils import timezone

from arqam.corpus.models import Take
from arqam.corpus.takes.processing import process_take
from arqam.jobs import leases
from arqam.jobs.models import JobStatus

_POLL_SECONDS = 0.5


def process_unless_withdrawn(take_id: uuid.UUID | str) -> None:
    """Cut a take into clips. A failure is ignored if the take was withdrawn meanwhile."""
    try:
        process_take(take_id)
    except Exception:
        # A withdrawal takes away the row and the files from under the work, which may then fail in any way.
        if Take.objects.filter(pk=take_id).exists():
            raise


def is_held_elsewhere(take_id: uuid.UUID) -> bool:
    """Whether another process has a lease on the take. One that was killed keeps it until it ends."""
    return Take.objects.filter(pk=take_id, status=JobStatus.RUNNING, due_at__gte=timezone.now()).exists()


def finish_cutting(take_id: uuid.UUID, on_wait: Callable[[], object]) -> Take | None:
    """The finished take, or None if it was withdrawn. `on_wait` is called each time that it has to be waited for."""
    row = Take.objects.filter(pk=take_id).select_related("speaker")
    while True:
        process_unless_withdrawn(take_id)
        take = row.first()
        if take is None or not take.unfinished:
            return take
        on_wait()
        leases.give_up_exhausted(Take.objects.filter(pk=take_id))
        time.sleep(_POLL_SECONDS)
