"""Celery's entry points for withdrawals and sweeping."""

from typing import Any

from celery import signals

from arqam.jobs.celery import app
from arqam.jobs.faults import Unavailable
from arqam.privacy import deletion, import_deletion, recovery, sweeping, withdrawal

# These jobs often wait for a backup or another worker, which Celery would log as an error.
_EXPECTED = (Unavailable,)


@app.task(name="arqam.finish_withdrawal", throws=_EXPECTED)
def finish_withdrawal(withdrawal_id: str) -> None:
    withdrawal.finish(int(withdrawal_id))


@app.task(name="arqam.finish_deletion", throws=_EXPECTED)
def finish_deletion(deletion_id: str) -> None:
    deletion.finish(int(deletion_id))


@app.task(name="arqam.finish_import_deletion", throws=_EXPECTED)
def finish_import_deletion(deletion_id: str) -> None:
    import_deletion.finish(int(deletion_id))


@app.task(name="arqam.delete_loose_files")
def delete_loose_files() -> None:
    sweeping.delete_loose_files()


@app.task(name="arqam.sweep_storage")
def sweep_storage() -> None:
    sweeping.sweep_storage()


@signals.worker_ready.connect
def _keep_recovering(**_: Any) -> None:
    recovery.keep_recovering()
