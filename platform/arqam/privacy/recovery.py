"""Finishing what a stop left undone. Every process does this before it reads a voice, and again while it runs."""

import logging
import threading
import time

from django.conf import settings
from django.db import connection

from arqam.corpus.models import Campaign
from arqam.errors import Refused
from arqam.jobs.faults import is_passing_fault
from arqam.privacy import digests, ledger, sweeping, withdrawal
from arqam.privacy.models import Installation

log = logging.getLogger(__name__)


def recover() -> None:
    """Apply the ledger, and finish the withdrawals and deletions that were cut short.

    Raises `Refused`, or a database's error, unless every withdrawn voice is out of reach afterwards.
    """
    if backup := Installation.objects.exclude(restoring="").values_list("restoring", flat=True).first():
        raise Refused(f"Restoring {backup} was stopped halfway. Run `arqam restore {backup} --overwrite` again.")
    ledger.check_folder()
    withdrawal.apply_ledger()
    ledger.even_out()
    sweeping.sweep_scratch()
    try:
        sweeping.delete_loose_files()
        withdrawal.finish_interrupted()
    except Exception as error:
        # Nothing can read those files, so the command may go on.
        log.warning("Some files are left for the sweep to delete: %s", error, exc_info=not is_passing_fault(error))


def keep_recovering() -> None:
    """Watch over what belongs to this machine and so is out of a distant worker's reach: the ledger, and scratch."""
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    applied = None
    while True:
        try:
            sweeping.sweep_scratch()
            if (revision := ledger.revision()) != applied:
                withdrawal.apply_ledger()
                applied = revision
            for key_file in Campaign.objects.key_files():
                digests.load_key(key_file)
        except Exception as error:
            log.warning("Could not apply the list of withdrawals: %s", error, exc_info=not is_passing_fault(error))
        finally:
            connection.close()
        time.sleep(settings.LEASE_SECONDS / 3)
