"""A real instance whose bucket or broker misbehaves, and what PostgreSQL keeps of a withdrawn speaker."""

import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import boto3
import psycopg
import pytest

from tests import needs, sounds
from tests.instance.conftest import PASSWORD, redis_server, serving
from tests.instance.relay import Relay
from tests.instance.test_stops import SPEAKERS, WITHDRAW, write_corpus
from tests.running import Instance, eventually, free_port

pytestmark = pytest.mark.full

VOWELS = ("create_campaign", "vowels", "--language", "en", "--words", "aa,ee,oo")


class Program:
    def __init__(self, instance):
        self.instance = instance
        self.headers = {
            "Authorization": f"Bearer {instance.output('create_api_key', 'tests', '--scope', 'all').strip()}"
        }

    def call(self, method, path, form=None, key=None, **files):
        headers = self.headers | {"Idempotency-Key": key or uuid.uuid4().hex}
        return self.instance.browserless().request(method, f"/api/v1/{path}", data=form, files=files, headers=headers)

    def enrol(self):
        form = {"campaign": "vowels", "dialect": "other", "consent_version": 1}
        return self.call("POST", "speakers/", form).json()["id"]

    def send(self, speaker, voice):
        return self.call("POST", "takes/", {"speaker": speaker}, key=f"take-{voice}", audio=sounds.wav(voice=voice))

    def wait_for(self, take):
        eventually(lambda: self.call("GET", f"takes/{take}/").json()["status"] == "done")


def test_a_hung_bucket_holds_up_no_other_page_and_loses_nothing(tmp_path, bucket):
    with closing(Relay(bucket["AWS_ENDPOINT_URL"])) as relay:
        settings = bucket | {"AWS_ENDPOINT_URL": relay.url, "ARQAM_WEB_WORKERS": "1"}
        with Instance(tmp_path, **settings).migrated() as instance:
            instance.output(*VOWELS)
            program = Program(instance)
            leaver, *speakers = (program.enrol() for _ in range(13))
            program.wait_for(program.send(leaver, voice=99).json()["id"])

            relay.flowing.clear()
            with ThreadPoolExecutor(len(speakers)) as crowd:
                uploads = crowd.map(program.send, speakers, range(len(speakers)))
                assert instance.browserless().get("/healthz").ok
                assert {upload.status_code for upload in uploads} == {503}
            assert program.call("DELETE", f"speakers/{leaver}/").status_code == 204

            relay.flowing.set()
            eventually(lambda: program.send(speakers[0], voice=0).ok, seconds=20)
            for voice, speaker in enumerate(speakers):
                program.wait_for(program.send(speaker, voice).json()["id"])
            client = boto3.client(
                "s3",
                "us-east-1",
                endpoint_url=bucket["AWS_ENDPOINT_URL"],
                aws_access_key_id="arqam",
                aws_secret_access_key=PASSWORD,
            )
            eventually(lambda: client.list_objects_v2(Bucket="voices", Prefix="takes/")["KeyCount"] == len(speakers))
    # Some stores refuse these.
    assert b"checksum" not in relay.seen.lower()


def test_takes_are_accepted_while_redis_hangs_and_are_cut_once_it_is_back(tmp_path):
    with (
        redis_server() as url,
        closing(Relay(url)) as relay,
        Instance(tmp_path, REDIS_URL=relay.url).migrated() as instance,
    ):
        instance.output(*VOWELS)
        program = Program(instance)
        relay.flowing.clear()
        takes = [program.send(program.enrol(), voice).json()["id"] for voice in range(3)]
        assert "The broker cannot be reached" in instance.log
        relay.flowing.set()
        for take in takes:
            program.wait_for(take)


def test_redis_over_tls_is_trusted_only_with_a_good_certificate(tmp_path):
    port, key, certificate = free_port(), tmp_path / "key", tmp_path / "certificate"
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, *subject]
    subprocess.run(make, check=True, capture_output=True)
    tls = ["--tls-port", str(port), "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]

    def published(url):
        script = "from arqam.jobs.celery import publish; print(publish('arqam.sweep', 0, queue='audio'))"
        return Instance(tmp_path, REDIS_URL=url).output("shell", "-v0", "-c", script).strip()

    with serving([needs.program("redis-server"), "--bind", "127.0.0.1", "--port", "0", "--save", "", *tls], port):
        assert published(f"rediss://localhost:{port}/0") == "False"
        assert published(f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={certificate}") == "False"
        assert published(f"rediss://localhost:{port}/0?ssl_ca_certs={certificate}") == "True"


def test_postgresql_keeps_no_name_or_features_in_its_tables(tmp_path, postgres):
    instance = Instance(tmp_path, DATABASE_URL=postgres.create("scrubbed"))
    instance.output(*VOWELS)
    write_corpus(tmp_path / "corpus", SPEAKERS, first_voice=0)
    instance.output("import_corpus", "corpus", "--campaign", "vowels")
    own_features = (
        "SELECT substring(mfcc FROM 5000 FOR 24) FROM corpus_clipfeatures JOIN corpus_clip c ON clip_id = c.id "
        "JOIN corpus_take t ON take_id = t.id JOIN corpus_speaker s ON speaker_id = s.id WHERE name = 'zubaida'"
    )
    traces = [b"zubaida", *(row[0] for row in postgres.query("scrubbed", own_features))]
    postgres.query("scrubbed", "ANALYZE")

    def found():
        postgres.query("scrubbed", "CHECKPOINT")
        ((database,),) = postgres.query("scrubbed", "SELECT oid FROM pg_database WHERE datname = 'scrubbed'")
        tables = [path.read_bytes() for path in Path(postgres.folder, "data/base", str(database)).iterdir()]
        return [any(trace in table for table in tables) for trace in traces]

    assert found()[0]
    assert any(found()[1:])
    with psycopg.connect(postgres.url("scrubbed")) as backup:
        backup.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        backup.execute("SELECT 1 FROM corpus_campaign")
        instance.output(*WITHDRAW)
        instance.output("status")
        assert postgres.query("scrubbed", "SELECT status FROM privacy_withdrawal") == [("queued",)]
    instance.output("status")
    assert not any(found())
