"""Snapshots of a growing campaign, each beside a process that writes as uploads do. Run inside `arqam shell`."""

import multiprocessing
import time

from django.db import connection, transaction
from django.db.models import F

from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, Clip, Take
from arqam.training.runs import snapshots
from benchmarks.support.copying import copy_takes

CLIPS = 100_000
SECONDS_BETWEEN_WRITES = 0.02


def keep_writing(take, stop, longest):
    while not stop.wait(SECONDS_BETWEEN_WRITES):
        began = time.perf_counter()
        with transaction.atomic():
            campaigns.lock(take.campaign_id)
            Take.objects.filter(pk=take.pk).update(revision=F("revision") + 1)
        longest.value = max(longest.value, time.perf_counter() - began)


def stored_bytes():
    with connection.cursor() as cursor:
        pages, free, size = (
            cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
        )
    return (pages - free) * size


def beside_a_writer(work):
    before, take = stored_bytes(), Take.objects.first()
    connection.close()
    forking = multiprocessing.get_context("fork")
    stop, longest = forking.Event(), forking.Value("d")
    writer = forking.Process(target=keep_writing, args=(take, stop, longest))
    writer.start()
    began = time.perf_counter()
    work(Campaign.objects.get())
    seconds = time.perf_counter() - began
    stop.set()
    writer.join()
    return {
        "Time": f"{seconds:.1f} s",
        "Stored": f"{(stored_bytes() - before) / 1e6:.2f} MB",
        "Another's longest write": f"{1000 * longest.value:.0f} ms",
    }


def measure():
    copy_takes(CLIPS, rows_only=True)
    columns = {"Only reading the clips": beside_a_writer(snapshots.corpus_digest)}
    columns["A campaign's first"] = beside_a_writer(snapshots.take_snapshot)
    Clip.objects.alias(rest=F("pk") % 100).filter(rest=0).update(end=F("end") - 0.01)
    copy_takes(CLIPS + CLIPS // 20, rows_only=True)
    columns["The next, with 5% new clips and 1% changed"] = beside_a_writer(snapshots.take_snapshot)
    return columns
