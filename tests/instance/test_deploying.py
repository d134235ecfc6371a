"""The compose file's services on PostgreSQL, Redis, Caddy and an S3 server, and what they survive."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import redis
import requests
from celery import Celery
from prometheus_client.parser import text_string_to_metric_families

from tests.instance import loop
from tests.instance.composed import ROOT, Composed, compose, make_env
from tests.instance.conftest import redis_server
from tests.instance.crowd import Crowd
from tests.running import Instance, eventually

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def deployed(tmp_path_factory, postgres, bucket):
    postgres.create("arqam")
    quick = {"ARQAM_RETRAIN_MINUTES": 1, "ARQAM_LEASE_SECONDS": 6, "ARQAM_LOG_REQUESTS": 1, **loop.STEPS}
    with Composed(tmp_path_factory.mktemp("composed"), postgres, **bucket, **quick) as instance:
        loop.drive(instance, scheduled=True)
        yield instance


def test_the_files_are_valid_with_no_default_secret_and_no_root(tmp_path):
    assert "make a .env" in compose(tmp_path, "config").stderr
    make_env(tmp_path, "voices.example.org")
    services = json.loads(compose(tmp_path, "--profile", "gpu", "config", "--format", "json").stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    assert all("healthcheck" in service and ("user" in service or "build" in service) for service in services.values())
    assert services["training-gpu"]["build"]["args"] == {"EXTRAS": "--extra gpu"}
    stop = next(line for line in (ROOT / "docs/operators.md").read_text().splitlines() if " stop site " in line)
    assert {name for name, service in services.items() if "arqam" in (service.get("command") or ())} <= {*stop.split()}
    for dockerfile in (ROOT / "Dockerfile", ROOT / "deploy/proxy.Dockerfile"):
        subprocess.run([Path(sys.executable).with_name("hadolint"), dockerfile], check=True)
        assert "USER 10001" in dockerfile.read_text()


def test_the_whole_loop_runs_over_https_with_nothing_on_local_disks(deployed):
    assert "Traceback" not in deployed.log
    assert not [file for pattern in ("*.sqlite3", "*.wav", "*.arqam") for file in deployed.folder.rglob(pattern)]
    assert "no issues" in deployed.output("check", "--deploy", "--fail-level", "WARNING")
    page = deployed.browserless().get("/login/")
    assert (
        all(cookie.secure for cookie in page.cookies) and page.cookies and "Strict-Transport-Security" in page.headers
    )
    plain = requests.get(f"http://localhost:{deployed.ports['http']}/", allow_redirects=False, timeout=10)
    assert plain.headers["Location"].startswith("https://")

    headers = {"Authorization": f"Bearer {deployed.output('create_api_key', 'watch', '--scope', 'monitor').strip()}"}
    families = text_string_to_metric_families(deployed.browserless().get("/metrics", headers=headers).text)
    alive = {one.labels["role"]: one.value for f in families if f.name == "arqam_processes" for one in f.samples}
    assert alive == {"site": 2, "audio": 2, "training": 1, "schedule": 1}
    logged = [json.loads(line) for line in deployed.log.splitlines() if '"arqam.requests"' in line]
    assert "/join/<slug:token>/" in {line["route"] for line in logged} and deployed.log.count("/join/") == 1 + sum(
        "/join/" in line["route"] for line in logged
    )


def test_guesses_are_throttled_whatever_address_the_client_claims(deployed):
    client, form = deployed.browserless(), {"username": "nobody", "password": "wrong"}
    client.get("/login/")
    # Enough to fill a window even if one ends part of the way through.
    statuses = [
        client.post("/login/", form, headers={"X-Forwarded-For": f"192.0.2.{n}"}).status_code for n in range(21)
    ]
    assert statuses[0] == 200 and 429 in statuses


def test_no_acknowledged_take_is_lost_or_doubled(deployed, postgres, tmp_path):
    broker = deployed.environment["REDIS_URL"]
    with Crowd(deployed) as crowd:
        for part in ("audio-0", "audio-1", "training", "schedule", "site"):
            crowd.go_on()
            deployed.kill(part)
            deployed.up(part)
        crowd.go_on()
        postgres.crash()
        eventually(lambda: 503 in crowd.statuses)
        postgres.start()

        for part in ("audio-0", "audio-1"):
            deployed.parts[part].suspend()
        crowd.go_on()
        assert redis.from_url(broker).llen("audio")
        redis.from_url(broker).flushall()
        crowd.go_on()
        with Celery(broker=broker, set_as_current=False, fixups=[]) as sender:
            for take in crowd.acknowledged[-5:] * 2 + crowd.acknowledged[:5]:
                sender.send_task("arqam.process_take", [take], queue="audio")
        for part in ("audio-0", "audio-1"):
            deployed.parts[part].resume()
        deployed.output("backup", tmp_path / "backup")
    crowd.check_every_take()
    assert crowd.predict("vowels").json()["label"] == "oo"
    assert postgres.query("arqam", "SELECT count(*) FROM corpus_take") == [(8 + len(crowd.acknowledged),)]

    restored = Instance(tmp_path).migrated()
    restored.output("restore", tmp_path / "backup")
    status = restored.json("status", "--campaign", "vowels")
    assert sum(status["clips"].values()) == 3 * status["takes"]["done"] - 1
    assert status["live_model"].startswith("lstm-v")
    assert len(list(tmp_path.glob("data/files/takes/*/*.original"))) == sum(status["takes"].values()) > 20


def test_a_backup_from_sqlite_opens_on_postgresql(postgres, tmp_path):
    instance = Instance(tmp_path, DATABASE_URL=postgres.create("moved"))
    instance.output("restore", ROOT / "tests/stored/format-1.backup")
    assert instance.json("train", "--campaign", "vowels", "--model", "dhmm")["model"] == "dhmm-v2"
    assert instance.json("export", "out", "--campaign", "vowels")["version"] == 2


def test_the_site_and_intake_tests_pass_on_postgresql_and_redis(postgres):
    with redis_server() as broker:
        environment = os.environ | {"TEST_DATABASE_URL": postgres.url("postgres"), "TEST_REDIS_URL": broker}
        command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "tests/arqam"]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
