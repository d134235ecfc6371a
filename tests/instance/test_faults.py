"""One machine, on SQLite, when things go wrong."""

import os
import select
import socket
import subprocess
import time
from contextlib import suppress

import pytest

from tests import needs, sounds
from tests.instance.crowd import Crowd
from tests.running import Instance

pytestmark = pytest.mark.full


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "data").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=80m", "tmpfs", folder]).returncode:
        needs.missing("the right to mount a small disk")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(file):
    with suppress(OSError), file.open("ab", buffering=0) as filler:
        while filler.write(os.urandom(4096)):
            pass


def test_a_full_disk_loses_nothing_and_predictions_go_on(small_disk, tmp_path):
    with Instance(tmp_path).migrated() as instance:
        instance.output("create_campaign", "vowels", "--language", "en", "--words", "aa,ee,oo")
        with Crowd(instance) as crowd:
            crowd.go_on()
            with instance.paused("worker", "audio"):
                crowd.go_on()
                fill(small_disk / "filler")
            # For as long as three attempts at a take would last.
            for _ in range(20):
                time.sleep(1)
                fill(small_disk / "filler")
            assert 503 in crowd.statuses and crowd.predict("arabic-digits").json()["model"] == "lstm-starter"
            (small_disk / "filler").unlink()
            crowd.go_on()
            instance.output("backup", tmp_path / "backup")
        crowd.check_every_take()
        assert "Stop the server" in instance.run("restore", tmp_path / "backup", "--overwrite").stderr


def test_stalled_chunked_and_oversized_uploads(tmp_path):
    settings = {"ARQAM_STALL_SECONDS": "5", "ARQAM_MAX_AUDIO_MB": "1", "ARQAM_WEB_WORKERS": "1"}
    with Instance(tmp_path, **settings).migrated() as instance:
        key, port = instance.output("create_api_key", "tests").strip(), int(instance.address.rpartition(":")[2])
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "multipart/form-data; boundary=B"}

        def begin(length):
            connection = socket.create_connection(("127.0.0.1", port), timeout=60)
            lines = ["POST /api/v1/predict/ HTTP/1.1", "Host: localhost", f"Content-Length: {length}"]
            connection.sendall("\r\n".join([*lines, *map(": ".join, headers.items()), "", "--B"]).encode())
            return connection

        def chunked(audio):
            parts = [
                b'--B\r\nContent-Disposition: form-data; name="audio"; filename="a"\r\n\r\n',
                audio,
                b"\r\n--B--\r\n",
            ]
            return instance.browserless().post("/api/v1/predict/", iter(parts), headers=headers)

        assert chunked(sounds.wav()).json()["model"] == "lstm-starter"
        stalled = [begin(500_000) for _ in range(50)]
        assert chunked(sounds.wav()).ok
        assert chunked(bytes(2**20 + 2**16)).json()["code"] == "too_large"
        assert begin(10**10).recv(12) == b"HTTP/1.1 413"
        trickle = begin(500_000)
        while not select.select([trickle], [], [], 1)[0]:
            trickle.send(b"-")
        assert trickle.recv(12) == b"HTTP/1.1 408"
        assert {connection.recv(12) for connection in stalled} == {b"HTTP/1.1 408"}
    assert not list((tmp_path / "data/scratch").iterdir()) and "Traceback" not in instance.log
