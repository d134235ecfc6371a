"""A running server, through real HTTP. The client shares the machine's two cores with it."""

import math
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import soxr

from benchmarks.support.api_client import ApiClient, new_key
from benchmarks.support.scratch import scratch_instance, shell
from recognizer.audio import RATE
from recognizer.training.starters.corpora import read
from tests import sounds
from tests.instance.conftest import postgres_server, redis_server
from tests.running import eventually

BURST = 1000
BURST_CLIENTS = 50
SPEED_RANGE = (0.84, 1.16)
OPUS_RATE = 48_000
CLIPS_PER_TAKE = """
from collections import Counter
from django.db.models import Count, Max, Min
from arqam.corpus.models import Take
ends = Take.objects.aggregate(first=Min("created_at"), last=Max("finished_at"))
clips = Counter(Take.objects.annotate(n=Count("clips")).values_list("status", "n"))
print(dict(clips), f"{Take.objects.count() / (ends['last'] - ends['first']).total_seconds():.1f} a second")
"""
LAST_FINISH = "print(Take.objects.latest('finished_at').finished_at.timestamp())"


def resident_mb(instance, role):
    return max(process.memory_info().rss for process in instance.children(role)) // 2**20


def memory(instance):
    web = resident_mb(instance, "gunicorn")
    audio = resident_mb(instance, "audio")
    print(f"Resident memory: a web worker {web} MB, an audio worker {audio} MB.", flush=True)


def notes(corpora, count):
    """The calm notes as Opus files, each several times at another speed, since a copy would be refused."""
    calm = [read(path).samples for path in sorted(corpora.root.glob("voice-notes/calm-*"))]
    print(f"The notes last {np.mean([len(note) for note in calm]) / RATE:.1f} s on average.")
    speeds = np.linspace(*SPEED_RANGE, math.ceil(count / len(calm)))

    def encoded(index):
        lap, note = divmod(index, len(calm))
        samples = soxr.resample(calm[note], RATE * speeds[lap], OPUS_RATE)
        return sounds.encode(samples, "ogg", "libopus", rate=OPUS_RATE)

    with ThreadPoolExecutor(2) as encoders:
        return list(encoders.map(encoded, range(count)))


def one_at_a_time(instance, sent):
    times = []
    for note in sent:
        tiles = instance.send_take("arabic-digits", note)
        while not tiles():
            time.sleep(0.05)
        times.append(time.perf_counter() - instance.uploaded_at)
    print(f"From upload to tiles: median {np.median(times):.2f} s, worst {max(times):.2f} s.", flush=True)


def wait_until_processed(instance, key):
    session = instance.browserless()

    def is_idle():
        # Seldom, so that asking does not slow the workers.
        time.sleep(2)
        metrics = session.get("/metrics", headers={"Authorization": f"Bearer {key}"}).text
        return all(f'arqam_jobs{{kind="takes",status="{status}"}} 0.0' in metrics for status in ("queued", "running"))

    eventually(is_idle, seconds=900)


def upload(instance, key, sent):
    def send(share):
        client = ApiClient(instance, key)
        statuses = []
        for note in share:
            status, speaker = client.call("speakers/", {"dialect": "arz", "consent_version": "1"})
            statuses += [status, client.call("takes/", {"speaker": speaker["id"], "audio": ("note", note)})[0]]
        return statuses

    began = time.perf_counter()
    shares = [sent[first::BURST_CLIENTS] for first in range(BURST_CLIENTS)]
    with ThreadPoolExecutor(BURST_CLIENTS) as threads:
        statuses = Counter(chain.from_iterable(threads.map(send, shares)))
    seconds = time.perf_counter() - began
    print(f"{BURST_CLIENTS} clients sent {len(sent)} notes in {seconds:.0f} s. Statuses: {dict(statuses)}.")


def burst(instance, key, sent):
    upload(instance, key, sent)
    wait_until_processed(instance, key)
    print("Takes by status and clips:", shell(instance, CLIPS_PER_TAKE).strip())
    memory(instance)


def backlog(instance, key, sent):
    """The workers alone: they are paused while the notes arrive."""
    with instance.paused("audio"):
        upload(instance, key, sent)
    resumed = time.time()
    wait_until_processed(instance, key)
    print(f"The workers cut {len(sent) / (float(shell(instance, LAST_FINISH)) - resumed):.1f} a second.")


def run(corpora):
    sent = notes(corpora, BURST)
    with scratch_instance() as instance:
        began = time.perf_counter()
        with instance:
            print(f"From `arqam serve` in an empty folder to ready: {time.perf_counter() - began:.1f} s.")
            one_at_a_time(instance, sent[:10])
            memory(instance)
    print("\nOn SQLite:")
    with scratch_instance() as instance, instance:
        burst(instance, new_key(instance), sent)
    print("\nA backlog, on SQLite:")
    with scratch_instance() as instance, instance:
        backlog(instance, new_key(instance), sent)
    print("\nOn PostgreSQL and Redis:")
    with postgres_server() as postgres, redis_server() as broker:
        services = {"DATABASE_URL": postgres.create("load"), "REDIS_URL": broker}
        with scratch_instance(**services) as instance, instance:
            burst(instance, new_key(instance), sent)
