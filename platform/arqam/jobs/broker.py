"""The embedded broker that stands in for Redis: a Celery transport over one SQLite table.

Kombu's own goes through SQLAlchemy, and spends more on a message than the database spends on its take.
"""

import sqlite3
from functools import cached_property
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport import virtual
from kombu.utils import json

_LOCK_WAIT_SECONDS = 30
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS message (id INTEGER PRIMARY KEY, queue TEXT NOT NULL, payload TEXT NOT NULL);
    CREATE INDEX IF NOT EXISTS message_by_queue ON message (queue, id);
"""


def _connect() -> sqlite3.Connection:
    # A pool hands a channel to one thread at a time.
    database = sqlite3.connect(settings.BROKER_FILE, _LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    # A power cut may then lose the last messages, which the sweep sends again.
    database.executescript(f"PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; {_SCHEMA}")
    return database


def prepare() -> None:
    """Create the broker's file, before several processes race to."""
    _connect().close()


class Channel(virtual.Channel):
    """Each queue is first in, first out. A message is deleted as it is delivered."""

    @cached_property
    def _database(self) -> sqlite3.Connection:
        return _connect()

    def _put(self, queue: str, message: Any, **_options: Any) -> None:
        self._database.execute("INSERT INTO message (queue, payload) VALUES (?, ?)", (queue, json.dumps(message)))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        oldest = "SELECT id, payload FROM message WHERE queue = ? ORDER BY id LIMIT 1"
        while rows := self._database.execute(oldest, (queue,)).fetchall():
            # Another worker may have taken it since, and a newer message its id.
            if self._database.execute("DELETE FROM message WHERE id = ? AND payload = ?", rows[0]).rowcount:
                return json.loads(rows[0][1])
        raise Empty

    def _size(self, queue: str) -> int:
        return self._database.execute("SELECT count(*) FROM message WHERE queue = ?", (queue,)).fetchall()[0][0]

    def _purge(self, queue: str) -> int:
        return self._database.execute("DELETE FROM message WHERE queue = ?", (queue,)).rowcount


class Transport(virtual.Transport):
    """What Celery's `broker_transport` names."""

    Channel = Channel
    driver_type = driver_name = "sqlite"
    polling_interval = 0.05
    # Such as a full disk. A worker then connects again, and does not stop.
    connection_errors = (*virtual.Transport.connection_errors, sqlite3.OperationalError)  # type: ignore[assignment]
