"""The Celery application and its schedule."""

import logging
import os
import string
import time
from datetime import timedelta
from functools import cache
from typing import Any

from celery import Celery, signals
from django.conf import settings

from arqam import environment

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arqam.settings")
# `arqam serve` has run the checks once already.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

# With none, the broker is embedded.
REDIS_URL = environment.redis_url()

# After a failure nothing is sent for this long, so that a request which queues many jobs waits only once.
_REST_SECONDS = 5
_rest_until = 0.0
_MINUTE = 60
_HOUR = 3600

# In seconds.
_REDIS_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 10}


def _every(seconds: float, task: str) -> dict[str, Any]:
    # Ticks that queued behind a backlog are dropped, or they would all run at once after it.
    return {"task": task, "schedule": seconds, "options": {"queue": "audio", "expires": max(seconds, _MINUTE)}}


app = Celery("arqam", broker=REDIS_URL or "localhost")
app.conf.update(
    imports=[
        "arqam.jobs.tasks",
        "arqam.corpus.tasks",
        "arqam.corpus.takes.tasks",
        "arqam.releases.tasks",
        "arqam.training.tasks",
        "arqam.privacy.tasks",
        "arqam.operations.tasks",
        "arqam.administration.moving.tasks",
    ],
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport=None if REDIS_URL else "arqam.jobs.broker:Transport",
    broker_transport_options=_REDIS_OPTIONS,
    beat_schedule={
        "sweep": _every(settings.LEASE_SECONDS / 3, "arqam.sweep"),
        "loose files": _every(settings.LEASE_SECONDS / 3, "arqam.delete_loose_files"),
        "storage": _every(_HOUR, "arqam.sweep_storage"),
        "fingerprints": _every(15, "arqam.index_takes"),
        "learn": _every(3, "arqam.learn_automatically"),
        "evaluate": _every(5, "arqam.evaluate_when_due"),
        "test sets": _every(10 * _MINUTE, "arqam.tidy_test_sets"),
        "retrain": _every(_MINUTE, "arqam.retrain_when_due"),
        "tidy": _every(10 * _MINUTE, "arqam.tidy_corpus"),
        "prune": _every(_HOUR, "arqam.prune"),
    },
)


@signals.setup_logging.connect
def _keep_djangos_logging(**_: Any) -> None:
    """Having a receiver is what stops Celery from setting up its own."""


@signals.beat_init.connect
def _run_hourly_tasks_at_the_start(sender: Any, **_: Any) -> None:
    """Or an instance that is never up for an hour would never run them."""
    for entry in sender.scheduler.schedule.values():
        if entry.schedule.seconds >= _HOUR:
            entry.last_run_at -= timedelta(seconds=entry.schedule.seconds)


@signals.worker_ready.connect
@signals.beat_init.connect
def _start_heartbeat(sender: Any, **_: Any) -> None:
    from arqam.jobs import heartbeat

    # A worker is named as in "audio2@host". The schedule has no name.
    name = (sender.hostname or "schedule").partition("@")[0]
    heartbeat.start(role=name.rstrip(string.digits))


def publish(task: str, argument: object, *, queue: str) -> bool:
    """Send a task to the workers. False, within about a second, if the broker is away."""
    global _rest_until
    if time.monotonic() < _rest_until:
        return False
    try:
        with _publishing_connections().acquire(block=True) as connection:
            app.send_task(task, [argument], queue=queue, connection=connection, retry=False)
    except Exception as error:  # Each transport has errors of its own.
        logging.getLogger(__name__).warning("The broker cannot be reached: %s", error)
        _rest_until = time.monotonic() + _REST_SECONDS
        return False
    return True


@cache
def _publishing_connections() -> Any:
    """A worker waits for its broker for as long as it takes. These do not, since a person may be waiting."""
    impatient = {"socket_connect_timeout": 1, "socket_timeout": 1, "max_retries": 0}
    return app.connection_for_write(transport_options=impatient).Pool()
