"""Processes that store and file takes, for `benchmarks/ceiling.py`. Prints its table's columns as JSON."""

import json
import multiprocessing
import pickle
import sys
import time
import uuid
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest import mock

import django
import psutil

django.setup()

from django.db import connection  # noqa: E402

from arqam.corpus import campaigns  # noqa: E402
from arqam.corpus.models import Campaign, Speaker, Take  # noqa: E402
from arqam.corpus.takes import copies, processing, submission  # noqa: E402
from arqam.corpus.takes.cuts import Cutter  # noqa: E402
from arqam.corpus.takes.filing import CutTake  # noqa: E402
from arqam.jobs import leases  # noqa: E402
from recognizer.audio import Span  # noqa: E402

WORKERS = (1, 8, 32)
# Added to each statement, as if the database were on another machine. It lets workers overlap on two cores.
LATENCY_SECONDS = 0.001
lock_speakers = campaigns.lock_speakers


@cache
def the_campaign():
    return Campaign.objects.get()


def prepared(note):
    audio = submission.usable_audio(note)
    cut = Cutter(the_campaign()).cut(Take(prompt=the_campaign().vocabulary), audio)
    return note, cut, copies.identify(audio), audio.cut(Span(*cut.words[0]))


def far_away(execute, *arguments):
    time.sleep(LATENCY_SECONDS)
    return execute(*arguments)


def lock_the_campaign_too(speakers):
    campaigns.lock(the_campaign().pk)
    lock_speakers(speakers)


def store_and_file(share, speakers, with_campaign_lock):
    peer = mock.patch.object(campaigns, "lock_speakers", lock_the_campaign_too)
    consent_id = the_campaign().consent.pk
    with connection.execute_wrapper(far_away), peer if with_campaign_lock else nullcontext():
        for (note, cut, identity, first_word), speaker in zip(share, speakers, strict=True):
            # A short stand-in with a digest of its own, so that the upload is not decoded here.
            with mock.patch.object(submission, "usable_audio", return_value=first_word):
                fields = {"prompt": the_campaign().vocabulary, "consent_id": consent_id, "redo_of": None}
                stored = submission.submit(speaker, note, take_id=uuid.uuid4(), **fields)
            with leases.claimed(Take, stored.pk) as take:
                processing.file_take(CutTake(take, cut, replace(identity, digest=take.digest)))
    connection.close()


def database_seconds(server):
    """The processor time of PostgreSQL's processes, those that have ended included."""
    return sum(sum(process.cpu_times()[:4]) for process in [server, *server.children()])


def measure(cut_notes, workers, server, *, with_campaign_lock):
    """Takes a second, and PostgreSQL's milliseconds of processor time for each."""
    Speaker.objects.all().delete()
    speakers = Speaker.objects.bulk_create(Speaker(campaign=the_campaign(), dialect="arz") for _note in cut_notes)
    connection.close()
    shares = [(cut_notes[first::workers], speakers[first::workers], with_campaign_lock) for first in range(workers)]
    processes = [multiprocessing.get_context("fork").Process(target=store_and_file, args=share) for share in shares]
    time.sleep(0.5)
    used = database_seconds(server)
    began = time.perf_counter()
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    seconds = time.perf_counter() - began
    time.sleep(0.5)
    used = database_seconds(server) - used
    assert Take.objects.filter(status="done").count() == len(cut_notes)
    return len(cut_notes) / seconds, 1000 * used / len(cut_notes)


def main(notes_file, data_folder):
    cut_notes = list(map(prepared, pickle.loads(Path(notes_file).read_bytes())))
    server = psutil.Process(int(Path(data_folder, "postmaster.pid").read_text().split()[0]))
    columns = {}
    for workers in WORKERS:
        rate, milliseconds = measure(cut_notes, workers, server, with_campaign_lock=False)
        locked_rate, _milliseconds = measure(cut_notes, workers, server, with_campaign_lock=True)
        columns[f"{workers} workers"] = {
            "Takes a second": f"{rate:.0f}",
            "The same, holding the campaign's lock": f"{locked_rate:.0f}",
            "PostgreSQL's processor time for a take": f"{milliseconds:.1f} ms",
        }
    print(json.dumps(columns))


if __name__ == "__main__":
    main(*sys.argv[1:])
