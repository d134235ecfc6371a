"""How long requests take while the bucket or Redis hangs, and while Redis is down."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.support.scratch import scratch_instance
from tests.instance.conftest import minio_server, redis_server
from tests.instance.relay import Relay
from tests.instance.test_outages import VOWELS, Program

UPLOADS = 50


def seconds_and_status(call, *arguments):
    began = time.perf_counter()
    status = call(*arguments).status_code
    return time.perf_counter() - began, status


def measure(title, settings, break_service):
    with scratch_instance(**settings) as instance, instance:
        instance.output(*VOWELS)
        program = Program(instance)
        leaver, *speakers = (program.enrol() for _ in range(UPLOADS + 1))
        program.wait_for(program.send(leaver, voice=UPLOADS).json()["id"])
        break_service()
        with ThreadPoolExecutor(UPLOADS) as crowd:
            uploads = [crowd.submit(seconds_and_status, program.send, one, voice) for voice, one in enumerate(speakers)]
            pages = []
            while not all(upload.done() for upload in uploads):
                pages.append(seconds_and_status(instance.browserless().get, "/")[0])
                time.sleep(0.1)
        seconds, statuses = zip(*(upload.result() for upload in uploads), strict=True)
        withdrawal = seconds_and_status(program.call, "DELETE", f"speakers/{leaver}/")
        print(f"{title}: slowest of {UPLOADS} uploads at once {max(seconds):.1f} s, statuses {set(statuses)}")
        print(f"  the home page meanwhile: median {sorted(pages)[len(pages) // 2]:.2f} s, slowest {max(pages):.2f} s")
        print(f"  a withdrawal: {withdrawal[0]:.1f} s, status {withdrawal[1]}")


def run(corpora):
    with (
        tempfile.TemporaryDirectory() as folder,
        minio_server(Path(folder)) as bucket,
        closing(Relay(bucket["AWS_ENDPOINT_URL"])) as relay,
    ):
        measure("The bucket hangs", bucket | {"AWS_ENDPOINT_URL": relay.url}, relay.flowing.clear)
    with redis_server() as url, closing(Relay(url)) as relay:
        measure("Redis hangs", {"REDIS_URL": relay.url}, relay.flowing.clear)
    with redis_server() as url, closing(Relay(url)) as relay:
        measure("Redis is down", {"REDIS_URL": relay.url}, relay.close)
