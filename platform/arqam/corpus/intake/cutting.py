"""Having an imported take cut into clips, while its speaker may withdraw at any moment."""

import time
import uuid

from arqam.corpus.models import Take
from arqam.corpus.takes.processing import process_take
from arqam.jobs import leases

_POLL_SECONDS = 0.5


def process_unless_withdrawn(take_id: uuid.UUID | str) -> None:
    """Cut a take into clips. A failure is ignored if the take was withdrawn meanwhile."""
    try:
        process_take(take_id)
    except Exception:
        # A withdrawal takes away the row and the files from under the work, which may then fail in any way.
        if Take.objects.filter(pk=take_id).exists():
            raise


def finish_cutting(take_id: uuid.UUID) -> Take | None:
    """The finished take, or None if it was withdrawn. Another process may hold it until its lease ends."""
    row = Take.objects.filter(pk=take_id).select_related("speaker")
    while True:
        process_unless_withdrawn(take_id)
        take = row.first()
        if take is None or not take.unfinished:
            return take
        leases.give_up_exhausted(Take.objects.filter(pk=take_id))
        time.sleep(_POLL_SECONDS)
