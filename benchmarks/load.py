"""A running server, through real HTTP. The client shares the machine's two cores with it."""

import http.client
import json
import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import soxr
from urllib3 import encode_multipart_formdata

from benchmarks.scratch import scratch_instance, shell
from recognizer.audio.wav import to_wav
from recognizer.training.starters.corpora import read
from tests import sounds
from tests.instance.conftest import postgres_server, redis_server
from tests.running import eventually

BURST = 1000
CLIPS_PER_TAKE = """
from collections import Counter
from django.db.models import Count, Max, Min
from arqam.corpus.models import Take
ends = Take.objects.aggregate(first=Min("created_at"), last=Max("finished_at"))
clips = Counter(Take.objects.annotate(n=Count("clips")).values_list("status", "n"))
print(dict(clips), f"{Take.objects.count() / (ends['last'] - ends['first']).total_seconds():.1f} a second")
"""


class Program:
    """Lighter than `requests`, which would take as much of the processor as the server does."""

    def __init__(self, instance, key):
        self.port, self.key = int(instance.address.rpartition(":")[2]), key
        self.connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def call(self, path, form=None):
        body, kind = encode_multipart_formdata(form) if form else (None, "text/plain")
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": kind}
        self.connection.request("POST" if form else "GET", f"/api/v1/{path}", body, headers)
        response = self.connection.getresponse()
        return response.status, json.loads(response.read())

    def median_ms(self, path, form, status):
        times = []
        for _ in range(300):
            began = time.perf_counter()
            assert self.call(path, form)[0] == status
            times.append(time.perf_counter() - began)
        return 1000 * np.median(times[50:])

    def stall(self):
        connection = socket.create_connection(("127.0.0.1", self.port))
        connection.sendall(b"POST /takes/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900000\r\n\r\n" + bytes(9000))
        return connection


def memory(instance):
    web, audio = (max(one.memory_info().rss for one in instance.children(role)) for role in ("gunicorn", "audio"))
    print(f"Resident memory: a web worker {web // 2**20} MB, an audio worker {audio // 2**20} MB.", flush=True)


def predicting(instance, key, clip):
    program, form = Program(instance, key), {"audio": ("word.wav", clip)}
    alone, empty = program.median_ms("predict/", form, 200), program.median_ms("predict/", {"model": ""}, 400)
    print(f"Predict: {alone:.1f} ms. A keyed request with no audio: {empty:.1f} ms. Ratio {alone / empty:.1f}.")
    stalled = [program.stall() for _ in range(50)]
    print(f"Beside 50 stalled uploads: {program.median_ms('predict/', form, 200):.1f} ms.")
    for connection in stalled:
        connection.close()

    def for_a_while(_):
        own, until, statuses = Program(instance, key), time.monotonic() + 20, []
        while time.monotonic() < until:
            statuses.append(own.call("predict/", form)[0])
        return statuses.count(200)

    with ThreadPoolExecutor(8) as clients:
        print(
            f"Sustained by 8 clients for 20 s: {sum(clients.map(for_a_while, range(8))) / 20:.0f} a second.", flush=True
        )


def notes(corpora, count):
    """Different Opus files, since a recording that is sent twice is refused."""
    calm = [soxr.resample(read(path).samples, 16000, 48000) for path in sorted(corpora.root.glob("voice-notes/calm-*"))]
    print(f"The notes last {np.mean([len(note) for note in calm]) / 48000:.1f} s on average.")
    delayed = (np.pad(calm[n % len(calm)], (7 * (n // len(calm)), 0)) for n in range(count))
    with ThreadPoolExecutor(2) as encoders:
        return list(encoders.map(lambda samples: sounds.encode(samples, "ogg", "libopus", rate=48000), delayed))


def one_at_a_time(instance, sent):
    times = []
    for note in sent:
        tiles = instance.send_take("arabic-digits", note)
        while not tiles():
            time.sleep(0.05)
        times.append(time.perf_counter() - instance.uploaded_at)
    print(f"From upload to tiles: median {np.median(times):.2f} s, worst {max(times):.2f} s.", flush=True)


def burst(instance, key, sent):
    def send(share):
        program, statuses = Program(instance, key), []
        for note in share:
            status, speaker = program.call("speakers/", {"dialect": "arz", "consent_version": "1"})
            statuses += [status, program.call("takes/", {"speaker": speaker["id"], "audio": ("note", note)})[0]]
        return statuses

    began = time.perf_counter()
    with ThreadPoolExecutor(50) as clients:
        statuses = Counter(status for own in clients.map(send, [sent[n::50] for n in range(50)]) for status in own)
    print(f"50 clients sent {len(sent)} notes in {time.perf_counter() - began:.0f} s. Statuses: {dict(statuses)}.")
    client, headers = instance.browserless(), {"Authorization": f"Bearer {key}"}
    idle = 'arqam_jobs{kind="takes",status="%s"} 0.0'
    eventually(
        lambda: (
            time.sleep(2)
            or all(idle % s in client.get("/metrics", headers=headers).text for s in ("queued", "running"))
        ),
        900,
    )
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
