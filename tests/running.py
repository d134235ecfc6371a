"""A real instance: `arqam serve` with its workers, driven from outside."""

import json
import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, closing, contextmanager, suppress

import psutil
import requests

from tests import migrated

PASSWORD = "a long passphrase"


def eventually(condition, seconds=120, every=0.2):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(every)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def is_alive(process):
    """An orphan that has ended stays listed until the system collects it, which may take seconds."""
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


class Browserless(requests.Session):
    def __init__(self, address):
        super().__init__()
        self.address, self.trust_env = address, False
        self.cookies["django_language"] = "en"

    def request(self, method, url, **options):
        options["headers"] = {
            "X-CSRFToken": self.cookies.get("csrftoken", ""),
            "Origin": self.address,
            **(options.get("headers") or {}),
        }
        return super().request(method, self.address + url, timeout=60, **options)

    def submit(self, url, form):
        self.get(url)
        return self.post(url, form)


class Instance:
    def __init__(self, folder, program=(sys.executable, "-m", "arqam"), **environment):
        self.folder, self.program, self.server = folder, list(program), None
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("ARQAM_", "AWS_", "DJANGO_", "PYTHON"))
        }
        own = {"ARQAM_DATA_DIR": str(folder / "data"), "ARQAM_LEASE_SECONDS": "6", "DATABASE_URL": "", "REDIS_URL": ""}
        self.environment = inherited | own | environment

    def migrated(self):
        """Spares it the seconds that its first command would spend on making the tables."""
        (self.folder / "data").mkdir(mode=0o700, exist_ok=True)
        migrated.copy_to(self.folder / "data/arqam.sqlite3")
        return self

    def run(self, *arguments):
        command = self.program + list(map(str, arguments))
        return subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)

    def output(self, *arguments):
        result = self.run(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, *arguments):
        return json.loads(self.output(*arguments, "--json"))

    @property
    def log(self):
        return (self.folder / "serve.log").read_text()

    def start(self):
        with (self.folder / "serve.log").open("w") as log:
            command = [*self.program, "serve", "--port", "0"]
            self.server = psutil.Popen(command, env=self.environment, cwd=self.folder, stdout=log, stderr=log)
        self.address = eventually(lambda: re.search(r"Arqam is at (\S+)/ ", self.log) or self._gave_up())[1]
        assert self.browserless().get("/healthz").status_code == 200
        return self

    def browserless(self):
        return Browserless(self.address)

    def _gave_up(self):
        assert self.server.poll() is None, self.log

    def stop(self, how=signal.SIGINT):
        """Returns the processes that outlived it."""
        family = self.server.children(recursive=True)
        self.server.send_signal(how)
        self.server.wait(30)
        deadline = time.monotonic() + 5
        while (survivors := list(filter(is_alive, family))) and time.monotonic() < deadline:
            time.sleep(0.05)
        return survivors

    __enter__ = start

    def __exit__(self, failure, *_):
        if self.server.poll() is None:
            self.stop()
        if failure:
            print(self.log)

    def children(self, *words):
        for process in self.server.children(recursive=True):
            with suppress(psutil.Error):
                if set(words) <= set(process.cmdline()):
                    yield process

    def child(self, *words):
        return next(self.children(*words), None)

    @contextmanager
    def paused(self, *words):
        """Stops these children for a while, at a moment when none of them is writing to SQLite."""
        processes = list(self.children(*words))
        with ExitStack() as locks:
            for name in ("arqam.sqlite3", "broker.sqlite3"):
                database = locks.enter_context(closing(sqlite3.connect(self.folder / "data" / name, timeout=60)))
                database.execute("BEGIN IMMEDIATE")
            for process in processes:
                process.suspend()
                eventually(lambda process=process: process.status() == psutil.STATUS_STOPPED, every=0.01)
        try:
            yield
        finally:
            for process in processes:
                process.resume()

    def first_admin(self):
        admin, link = self.browserless(), re.search(r"/join/\S+", self.log)[0]
        admin.submit(link, {"username": "admin", "password1": PASSWORD, "password2": PASSWORD}).raise_for_status()
        return admin

    def send_take(self, slug, audio, dialect="other"):
        """As a new speaker. Returns a function that gives the result page once there is one."""
        speaker = self.browserless()
        consent = re.search(r'name="consent" value="(\d+)"', speaker.get(f"/c/{slug}/").text)[1]
        page = speaker.post(f"/c/{slug}/", {"consent": consent, "dialect": dialect}).text
        visit = json.loads(re.search(r'id="visit"[^>]*>(.*?)</script>', page)[1])
        form = {"id": uuid.uuid4().hex, "ticket": visit["ticket"], "prompt": json.dumps(visit["order"])}
        self.uploaded_at = time.perf_counter()
        take = speaker.post("/takes/", form, files={"audio": audio}).json()["id"]
        return lambda: speaker.get(f"/c/{slug}/takes/{take}/").text


def approve_everything(admin, slug):
    while take := admin.post(f"/review/next/?campaign={slug}").json()["take"]:
        admin.post(
            take["url"], json={"revision": take["revision"], "clips": take["clips"], "removed": []}
        ).raise_for_status()
