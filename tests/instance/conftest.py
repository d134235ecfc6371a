"""Real servers, each started here on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import boto3
import psycopg
import pytest

from tests import needs
from tests.running import eventually, free_port, listening

PASSWORD = "only-for-these-tests"


class Postgres:
    def __init__(self, folder):
        search = os.pathsep.join([os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))])
        self.programs, self.folder, self.port = Path(needs.program("initdb", path=search)).parent, folder, free_port()
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.getuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self._run("initdb", "--auth=trust", "--username=arqam", "--encoding=UTF8", "--no-sync")

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", f"{self.folder}/data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self._run("pg_ctl", "start", "-l", f"{self.folder}/log", "-o", f"-p {self.port} -k {self.folder} -h 127.0.0.1")

    def crash(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def url(self, name):
        return f"postgres://arqam@127.0.0.1:{self.port}/{name}"

    def query(self, name, sql):
        with psycopg.connect(self.url(name), autocommit=True) as connection:
            return cursor.fetchall() if (cursor := connection.execute(sql)).description else None

    def create(self, name):
        self.query("postgres", f"CREATE DATABASE {name}")
        return self.url(name)


@contextmanager
def postgres_server():
    with tempfile.TemporaryDirectory() as folder:
        (server := Postgres(folder)).start()
        try:
            yield server
        finally:
            server.crash()


@contextmanager
def serving(command, port, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        try:
            eventually(lambda: listening(port))
            yield process
        finally:
            process.kill()


@contextmanager
def redis_server():
    port = free_port()
    with serving([needs.program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""], port):
        yield f"redis://127.0.0.1:{port}"


@pytest.fixture(scope="package")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    with minio_server(tmp_path_factory.mktemp("bucket")) as settings:
        yield settings


@contextmanager
def minio_server(folder):
    """Yields the settings for an empty bucket."""
    port = free_port()
    own = {"MINIO_ROOT_USER": "arqam", "MINIO_ROOT_PASSWORD": PASSWORD, "MINIO_BROWSER": "off", "MINIO_UPDATE": "off"}
    command = [needs.server("minio"), "server", "--quiet", "--address", f"127.0.0.1:{port}", folder / "objects"]
    with serving(command, port, env=os.environ | own | {"HOME": str(folder)}):
        address = f"http://127.0.0.1:{port}"
        client = boto3.client(
            "s3", "us-east-1", endpoint_url=address, aws_access_key_id="arqam", aws_secret_access_key=PASSWORD
        )
        client.create_bucket(Bucket="voices")
        yield {
            "ARQAM_S3_BUCKET": "voices",
            "AWS_ENDPOINT_URL": address,
            "AWS_ACCESS_KEY_ID": "arqam",
            "AWS_SECRET_ACCESS_KEY": PASSWORD,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
