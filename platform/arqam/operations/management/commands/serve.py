import os
import socket
import sys
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from arqam.accounts.credentials.invitations import invite_first_admin
from arqam.corpus.commands import InstanceCommand
from arqam.jobs import broker
from arqam.jobs.celery import REDIS_URL
from arqam.operations import readings
from arqam.server.supervisor import Child, Supervisor

_CELERY = ["celery", "--quiet", "--app", "arqam.jobs.celery"]


class Command(InstanceCommand):
    help = "Run the site, the audio and training workers, and the schedule."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: loopback)")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--audio-workers", type=int, default=2, metavar="N", help="default: 2")
        parser.add_argument("--only", choices=readings.ROLES, help="run one part, for a container or another machine")

    def handle(self, *, host: str, port: int, audio_workers: int, only: str | None, **options: Any) -> None:
        if not REDIS_URL:
            broker.prepare()
        # Celery prints seven lines of warning for each worker that runs as root, which would bury the admin's link.
        os.environ.setdefault("PYTHONWARNINGS", "ignore:You're running the worker")
        # The arrays are small, and idle BLAS threads spin on the cores that the other processes need.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # glibc gives each thread a heap of its own, and each keeps the memory of its largest request.
        os.environ.setdefault("MALLOC_ARENA_MAX", "2")
        if only is None:
            site = self._site(host, port)
            audio = [_part("audio", number + 1) for number in range(audio_workers)]
            Supervisor([site, *audio, _part("training"), _part("schedule")], self.note).run()
            return
        child = self._site(host, port) if only == "site" else _part(only)
        for file in child.inherited_files:
            os.set_inheritable(file, True)
        os.execv(sys.executable, [sys.executable, "-P", "-m", *child.command])

    def _site(self, host: str, port: int) -> Child:
        self.check(tags=["security", "corsheaders"])
        self._listener = _listen(host, port)
        everywhere = host in ("0.0.0.0", "::")
        name = "127.0.0.1" if everywhere else _host_in_url(host)
        if not settings.PUBLIC_URL:
            os.environ.setdefault("ARQAM_ALLOWED_HOSTS", "*" if everywhere else name)
        address = settings.PUBLIC_URL or f"http://{name}:{self._listener.getsockname()[1]}"
        self.stdout.write(f"Arqam is at {address}/ with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
        if link := invite_first_admin():
            self.stdout.write(f"Create the first admin with this one-time link: {address}{link}")
        self.stdout.flush()
        socket_file = self._listener.fileno()
        command = ["gunicorn", "--config", "python:arqam.server.gunicorn_config", "--bind", f"fd://{socket_file}"]
        return Child("The site", command, inherited_files=(socket_file,))


def _is_ipv6(host: str) -> bool:
    return ":" in host


def _host_in_url(host: str) -> str:
    return f"[{host}]" if _is_ipv6(host) else host


def _listen(host: str, port: int) -> socket.socket:
    """Open the site's socket here, so that a taken port is reported at once and requests wait while it restarts."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if _is_ipv6(host) else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Choose another with --host or --port.") from error


def _part(role: str, number: int = 1) -> Child:
    """A worker for the queue `role`, or the schedule."""
    if role == "schedule":
        return Child("The schedule", [*_CELERY, "beat", "--scheduler", "celery.beat:Scheduler"])
    options = "--pool solo --without-gossip --without-mingle --without-heartbeat"
    command = [*_CELERY, "worker", "--queues", role, "--hostname", f"{role}{number}@%h", *options.split()]
    return Child(f"The {role} worker", command)
