import signal
import socket
import sqlite3
import stat

import pytest

from tests import simulated_gpu
from tests.instance import loop
from tests.running import Browserless, Instance, eventually


def test_the_whole_loop_from_no_model_and_a_clean_stop(tmp_path):
    with Instance(tmp_path, **loop.STEPS, **simulated_gpu.ENVIRONMENT) as instance:
        loop.drive(instance)
        assert instance.stop() == []
    assert "Traceback" not in instance.log and instance.server.returncode == 0
    for name in ("", "secret-key", "arqam.sqlite3"):
        assert stat.S_IMODE((tmp_path / "data" / name).stat().st_mode) & 0o077 == 0


@pytest.mark.full
def test_a_worker_killed_in_mid_job_loses_no_take_and_doubles_no_clip(tmp_path):
    with Instance(tmp_path).migrated() as instance:
        instance.output("create_campaign", "vowels", "--language", "en", "--words", "aa,ee,oo")
        loop.kill_the_worker_in_mid_job(
            instance, lambda sql: sqlite3.connect(tmp_path / "data/arqam.sqlite3").execute(sql).fetchall()
        )

        instance.child("gunicorn").kill()
        eventually(lambda: "The site stopped" in instance.log)
        assert Browserless(instance.address).get("/healthz").status_code == 200
        assert instance.stop(signal.SIGKILL) == []


def test_a_taken_port_is_reported(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = Instance(tmp_path).migrated().run("serve", "--port", taken.getsockname()[1])
    assert result.returncode == 1 and "Cannot listen" in result.stderr
