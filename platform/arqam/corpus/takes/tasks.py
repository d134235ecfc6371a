"""Celery's entry point for fingerprinting the takes that have no fingerprint."""

from arqam.corpus.models import StoredFingerprint, Take
from arqam.corpus.takes.indexing import ensure_indexed
from arqam.jobs.celery import app
from arqam.jobs.models import UNFINISHED

# Short, since speakers' takes wait in the same queue.
_SECONDS_AT_A_TIME = 5


@app.task(name="arqam.index_takes")
def index_takes() -> None:
    # Counting is far quicker than looking for each take's fingerprint.
    if Take.objects.count() != StoredFingerprint.objects.count():
        ensure_indexed(Take.objects.exclude(status__in=UNFINISHED), seconds=_SECONDS_AT_A_TIME)
