"""Keeping stored files and their rows in step, wherever a process is stopped.

A file is written before its row and deleted after it, and never inside a transaction. In between it has a `LooseFile`
row, so that whoever comes next deletes it.
"""

import logging
import os
import secrets
import socket
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from arqam.jobs import leases
from arqam.jobs.batches import batched
from arqam.jobs.faults import Unavailable, is_passing_fault
from arqam.jobs.models import LooseFile

_WAIT_FOR_A_WRITER_SECONDS = 1.0
_POLL_SECONDS = 0.05
_KEYS_AT_ONCE = 500
# What a request spends on deleting, before it leaves the rest to the sweep.
_SECONDS_IN_REQUEST = 1.5

log = logging.getLogger(__name__)


class AlreadyNamed(Exception):
    """A row already names the file that was about to be written."""


@dataclass
class Hold:
    """The sole right to write or delete one loose file."""

    key: str
    holder: str
    is_kept: bool = False

    @property
    def row(self) -> QuerySet[LooseFile]:
        return LooseFile.objects.filter(key=self.key, holder=self.holder)

    def keep(self) -> None:
        """Keep the file for good. Call inside the transaction that stores the row which names the file."""
        deleted_rows, _by_model = self.row.delete()
        if not deleted_rows:
            raise Unavailable(f"Storing {self.key} took so long that it was given up.")
        transaction.on_commit(self._note_kept)

    def _note_kept(self) -> None:
        self.is_kept = True

    def delete(self) -> None:
        """Delete the file, unless it has been kept. After a failure, the sweep tries again."""
        if self.is_kept:
            return
        try:
            if self.row.exists():
                with leases.renewing(self.row):
                    default_storage.delete(self.key)
                self.row.delete()
        finally:
            self.let_go()

    def let_go(self) -> None:
        """Give up the hold, and leave the file to the sweep."""
        self.row.update(holder="", due_at=timezone.now())


@contextmanager
def writing(key: str, content: File, *, is_named: Callable[[], bool] = lambda: False) -> Iterator[Hold]:
    """Store a file, which is deleted again unless the block commits a `keep`. Call it outside any transaction.

    Raises `AlreadyNamed` in place of overwriting a file that `is_named` finds a row for.
    """
    hold = _hold_for_writing(key, is_named)
    try:
        with leases.renewing(hold.row):
            default_storage.save(key, content)
    except BaseException:
        # Storage that has just failed is not asked to delete as well, which would double the wait.
        hold.let_go()
        raise
    try:
        yield hold
    finally:
        with _leaving_faults_to_the_sweep():
            hold.delete()


@contextmanager
def writing_many(keys: Collection[str]) -> Iterator[Callable[[], None]]:
    """Hold new files that the block writes itself. The sweep deletes them unless it calls what this yields.

    That call belongs at the start of the transaction that stores their rows. Raises `Unavailable`.
    """
    holder = _new_holder()
    rows = LooseFile.objects.filter(holder=holder)
    with ExitStack() as renewal:

        def keep() -> None:
            renewal.close()
            deleted_rows, _by_model = rows.delete()
            if deleted_rows != len(keys):
                raise Unavailable("Storing the files took so long that it was given up.")

        try:
            renewal.enter_context(leases.renewing(rows))
            release_abandoned_holds()
            for batch in batched(keys, _KEYS_AT_ONCE):
                expect(batch)
                due = LooseFile.objects.filter(key__in=batch, due_at__lte=timezone.now())
                if due.update(holder=holder, due_at=leases.lease_end()) != len(batch):
                    raise Unavailable("Another process is at work on the same files.")
            yield keep
        finally:
            with _leaving_faults_to_the_sweep():
                rows.update(holder="", due_at=timezone.now())


def discard(keys: Iterable[str]) -> None:
    """Delete files once the transaction has committed. Call inside the one that stops naming them."""
    listed = list(keys)
    expect(listed)
    transaction.on_commit(lambda: _delete_in_request(listed))


def expect(keys: Iterable[str]) -> None:
    """Have the sweep delete these files, unless a row names them by then."""
    LooseFile.objects.bulk_create((LooseFile(key=key) for key in keys), batch_size=500, ignore_conflicts=True)


def hold_if_due(key: str) -> Hold | None:
    """Take over a loose file, unless someone else is at work on it."""
    hold = Hold(key, _new_holder())
    due = LooseFile.objects.filter(key=key, due_at__lte=timezone.now())
    return hold if due.update(holder=hold.holder, due_at=leases.lease_end()) else None


def release_abandoned_holds() -> None:
    """Let go of the holds of this machine's ended processes, which need not wait for their leases."""
    own_machine = LooseFile.objects.filter(holder__startswith=f"{socket.gethostname()}:")
    for holder in list(own_machine.values_list("holder", flat=True).distinct()):
        pid = holder.split(":")[-2]
        if not Path("/proc", pid).exists():
            LooseFile.objects.filter(holder=holder).update(holder="", due_at=timezone.now())


def _new_holder() -> str:
    return f"{socket.gethostname()}:{os.getpid()}:{secrets.token_hex(4)}"


def _hold_for_writing(key: str, is_named: Callable[[], bool]) -> Hold:
    deadline = time.monotonic() + _WAIT_FOR_A_WRITER_SECONDS
    while time.monotonic() < deadline:
        with transaction.atomic():
            hold = _hold_if_new(key) or hold_if_due(key)
            if is_named():
                raise AlreadyNamed(key)
        if hold:
            return hold
        release_abandoned_holds()
        time.sleep(_POLL_SECONDS)
    raise Unavailable(f"Another request is still storing {key}.")


def _hold_if_new(key: str) -> Hold | None:
    hold = Hold(key, _new_holder())
    try:
        with transaction.atomic():
            LooseFile.objects.create(key=key, holder=hold.holder, due_at=leases.lease_end())
    except IntegrityError:
        return None
    return hold


def _delete_in_request(keys: list[str]) -> None:
    deadline = time.monotonic() + _SECONDS_IN_REQUEST
    with _leaving_faults_to_the_sweep():
        for key in keys:
            if time.monotonic() > deadline:
                return
            if hold := hold_if_due(key):
                hold.delete()


@contextmanager
def _leaving_faults_to_the_sweep() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning("A file is left for the sweep to delete: %s", error, exc_info=not is_passing_fault(error))
