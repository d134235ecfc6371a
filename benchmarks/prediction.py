"""Predictions from a running server, through real HTTP. The client shares the machine's two cores with it."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import numpy as np

from benchmarks.support.api_client import ApiClient, new_key
from benchmarks.support.common import print_table
from benchmarks.support.scratch import scratch_instance, shell
from recognizer.audio.wav import to_wav
from recognizer.starter_files import STARTERS_FOLDER

# Each endpoint's name for the recording.
FILE_FIELDS = {"predict/": "audio", "audio/transcriptions": "file"}
STALLED_UPLOADS = 50
SUSTAINED_CLIENTS = 8
SUSTAINED_SECONDS = 10
TIMED_REQUESTS = 250
WARM_UP_REQUESTS = 50
# One clip in this many, so that every test speaker and digit is among them.
CLIP_STRIDE = 10
MAKE_THE_VERSION_LIVE = """
from arqam.corpus.models import Campaign
campaign = Campaign.objects.get()
Campaign.objects.update(live_bundle=campaign.versions.get().bundle)
"""


def seconds_for(client, path, form, status):
    began = time.perf_counter()
    assert client.call(path, form)[0] == status
    return time.perf_counter() - began


def medians_ms(client, path, forms):
    """The median times of a prediction and of a keyed request with no audio, which take turns."""
    pairs = [
        (seconds_for(client, path, form, 200), seconds_for(client, path, {"model": ""}, 400))
        for form in islice(cycle(forms), WARM_UP_REQUESTS + TIMED_REQUESTS)
    ]
    return 1000 * np.median(pairs[WARM_UP_REQUESTS:], axis=0)


def stalled_upload(port):
    connection = socket.create_connection(("127.0.0.1", port))
    connection.sendall(b"POST /takes/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900000\r\n\r\n" + bytes(9000))
    return connection


def web_cpu_seconds(instance):
    return sum(sum(process.cpu_times()[:2]) for process in instance.children("gunicorn"))


def sustained_answers(instance, key, path, forms):
    def count_answers(_):
        client = ApiClient(instance, key)
        until = time.monotonic() + SUSTAINED_SECONDS
        answers = 0
        for form in cycle(forms):
            if time.monotonic() > until:
                return answers
            answers += client.call(path, form)[0] == 200

    with ThreadPoolExecutor(SUSTAINED_CLIENTS) as threads:
        return sum(threads.map(count_answers, range(SUSTAINED_CLIENTS)))


def measure(instance, key, path, clips):
    """One column of the table."""
    forms = [{FILE_FIELDS[path]: ("word.wav", clip)} for clip in clips]
    client = ApiClient(instance, key)
    alone, empty = medians_ms(client, path, forms)
    stalled = [stalled_upload(client.port) for _ in range(STALLED_UPLOADS)]
    beside_stalled, _ = medians_ms(client, path, forms)
    for connection in stalled:
        connection.close()
    cpu_before = web_cpu_seconds(instance)
    answers = sustained_answers(instance, key, path, forms)
    cpu_seconds = web_cpu_seconds(instance) - cpu_before
    rate = answers / SUSTAINED_SECONDS
    return {
        "A clip, median": f"{alone:.1f} ms",
        "A keyed request with no audio": f"{empty:.1f} ms",
        "The first against the second": f"{alone / empty:.1f} times",
        f"A clip beside {STALLED_UPLOADS} stalled uploads": f"{beside_stalled:.1f} ms",
        f"Sustained by {SUSTAINED_CLIENTS} clients for {SUSTAINED_SECONDS} s": f"{rate:.0f} a second",
        "The server's CPU for each of those": f"{1000 * cpu_seconds / answers:.1f} ms",
    }


def run(corpora):
    clips = [to_wav(example.load()) for example in corpora.digits("test")[::CLIP_STRIDE]]
    with scratch_instance() as instance, instance:
        key = new_key(instance)
        columns = {f"`{path}`": measure(instance, key, path, clips) for path in FILE_FIELDS}
        # A version costs two more queries than a starter, for its words that were respelled or retired.
        instance.output("load_model", STARTERS_FOLDER / "lstm.arqam")
        shell(instance, MAKE_THE_VERSION_LIVE)
        columns["`predict/`, with a stored version"] = measure(instance, key, "predict/", clips)
    print_table(columns)
