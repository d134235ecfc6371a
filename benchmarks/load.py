"""A running server, through real HTTP. The client shares the machine's two cores with it."""

import http.client
import json
import math
import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import soxr
from urllib3 import encode_multipart_formdata

from benchmarks.support.scratch import scratch_instance, shell
from recognizer.audio import RATE
from recognizer.audio.wav import to_wav
from recognizer.training.starters.corpora import read
from tests import sounds
from tests.instance.conftest import postgres_server, redis_server
from tests.running import eventually

BURST = 1000
BURST_CLIENTS = 50
SPEED_RANGE = (0.84, 1.16)
OPUS_RATE = 48_000
STALLED_UPLOADS = 50
SUSTAINED_CLIENTS = 8
SUSTAINED_SECONDS = 20
TIMED_REQUESTS = 250
WARM_UP_REQUESTS = 50
CLIPS_PER_TAKE = """
from collections import Counter
from django.db.models import Count, Max, Min
from arqam.corpus.models import Take
ends = Take.objects.aggregate(first=Min("created_at"), last=Max("finished_at"))
clips = Counter(Take.objects.annotate(n=Count("clips")).values_list("status", "n"))
print(dict(clips), f"{Take.objects.count() / (ends['last'] - ends['first']).total_seconds():.1f} a second")
"""


class ApiClient:
    """A client of the API. Lighter than `requests`, which would take as much of the processor as the server."""

    def __init__(self, instance, key):
        self.port = int(instance.address.rpartition(":")[2])
        self.key = key
        self.connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def call(self, path, form=None):
        body, kind = encode_multipart_formdata(form) if form else (None, "text/plain")
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": kind}
        self.connection.request("POST" if form else "GET", f"/api/v1/{path}", body, headers)
        response = self.connection.getresponse()
        return response.status, json.loads(response.read())

    def median_ms(self, path, form, status):
        times = []
        for _ in range(WARM_UP_REQUESTS + TIMED_REQUESTS):
            began = time.perf_counter()
            assert self.call(path, form)[0] == status
            times.append(time.perf_counter() - began)
        return 1000 * np.median(times[WARM_UP_REQUESTS:])

    def stall(self):
        """Start an upload that never finishes."""
        connection = socket.create_connection(("127.0.0.1", self.port))
        connection.sendall(b"POST /takes/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900000\r\n\r\n" + bytes(9000))
        return connection


def resident_mb(instance, role):
    return max(process.memory_info().rss for process in instance.children(role)) // 2**20


def memory(instance):
    web = resident_mb(instance, "gunicorn")
    audio = resident_mb(instance, "audio")
    print(f"Resident memory: a web worker {web} MB, an audio worker {audio} MB.", flush=True)


def predicting(instance, key, clip):
    client = ApiClient(instance, key)
    form = {"audio": ("word.wav", clip)}
    alone = client.median_ms("predict/", form, 200)
    empty = client.median_ms("predict/", {"model": ""}, 400)
    print(f"Predict: {alone:.1f} ms. A keyed request with no audio: {empty:.1f} ms. Ratio {alone / empty:.1f}.")
    stalled = [client.stall() for _ in range(STALLED_UPLOADS)]
    print(f"Beside {STALLED_UPLOADS} stalled uploads: {client.median_ms('predict/', form, 200):.1f} ms.")
    for connection in stalled:
        connection.close()

    def count_answers(_):
        sender = ApiClient(instance, key)
        until = time.monotonic() + SUSTAINED_SECONDS
        statuses = []
        while time.monotonic() < until:
            statuses.append(sender.call("predict/", form)[0])
        return statuses.count(200)

    with ThreadPoolExecutor(SUSTAINED_CLIENTS) as threads:
        rate = sum(threads.map(count_answers, range(SUSTAINED_CLIENTS))) / SUSTAINED_SECONDS
    print(f"Sustained by {SUSTAINED_CLIENTS} clients for {SUSTAINED_SECONDS} s: {rate:.0f} a second.", flush=True)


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


def burst(instance, key, sent):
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
    wait_until_processed(instance, key)
    print("Takes by status and clips:", shell(instance, CLIPS_PER_TAKE).strip())
    memory(instance)


def storage(instance, takes):
    for kind in ("*.original", "*.wav", "arqam.sqlite3"):
        size = sum(file.stat().st_size for file in (instance.folder / "data").rglob(kind))
        print(f"Stored for each take, in {kind}: {size / takes / 1000:.0f} KB.")


def new_key(instance):
    return instance.output("create_api_key", "load", "--scope", "all").strip()


def run(corpora):
    sent = notes(corpora, BURST)
    with scratch_instance() as instance:
        began = time.perf_counter()
        with instance:
            print(f"From `arqam serve` in an empty folder to ready: {time.perf_counter() - began:.1f} s.")
            one_at_a_time(instance, sent[:10])
            predicting(instance, new_key(instance), to_wav(corpora.digits("test")[0].load()))
            memory(instance)
    print("\nOn SQLite:")
    with scratch_instance() as instance, instance:
        burst(instance, new_key(instance), sent)
        storage(instance, len(sent))
    print("\nOn PostgreSQL and Redis:")
    with postgres_server() as postgres, redis_server() as broker:
        services = {"DATABASE_URL": postgres.create("load"), "REDIS_URL": broker}
        with scratch_instance(**services) as instance, instance:
            burst(instance, new_key(instance), sent)
