"""Records the SQL that stores and files each take, for `benchmarks/ceiling.py`. It runs inside an instance."""

import pickle
import time
import uuid
from itertools import count
from pathlib import Path


def record(notes_file, statements_file):
    """Writes a list for each note: its statements, each with the seconds that Python worked before it."""
    from django.db import connection
    from django.db.models.signals import post_init

    from arqam.corpus.models import Campaign, Clip, StoredFingerprint, Take
    from arqam.corpus.takes import processing, submission

    ids = count(1)

    def give_id(instance, **_):
        """Other rows name these, so they must get the same ids in whatever order the takes are played."""
        instance.pk = instance.pk or next(ids)

    for model in (Clip, StoredFingerprint):
        post_init.connect(give_id, model)
    connection.force_debug_cursor = True
    connection.queries_log = log = _TimedLog()
    campaign = Campaign.objects.get()
    fields = {"prompt": campaign.vocabulary, "consent_id": campaign.consent.pk, "redo_of": None}
    takes = []
    for note, speaker in zip(pickle.loads(Path(notes_file).read_bytes()), campaign.speakers.all(), strict=True):
        log.clear()
        processing.process_take(submission.submit(speaker, note, take_id=uuid.uuid4(), **fields).pk)
        takes.append(list(log))
    assert Take.objects.filter(status="done").count() == len(takes)
    Path(statements_file).write_bytes(pickle.dumps(takes))


class _TimedLog(list):
    """Stands in for Django's log of queries. Processor time leaves out the wait for the database."""

    maxlen = None
    _ended = 0.0

    def append(self, query):
        now = time.thread_time()
        super().append((now - self._ended, query["sql"]))
        self._ended = now
