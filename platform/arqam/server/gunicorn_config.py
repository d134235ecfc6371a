"""gunicorn's settings. The threads only hold connections: see gate.py."""

import logging
import threading
from typing import Any

from arqam import environment

wsgi_app, preload_app = "arqam.server.wsgi", True
workers, threads = environment.number("ARQAM_WEB_WORKERS", 2), 400
graceful_timeout, control_socket_disable = 3, True
# Longer than a proxy keeps an idle connection, or a request could be sent down one that is closing.
keepalive = 130
# Django's own logging takes over once the application is loaded.
loglevel = "warning"


def post_worker_init(worker: Any) -> None:
    from arqam.jobs import heartbeat
    from arqam.privacy import recovery

    worker.log.error_log.handlers = logging.getLogger().handlers
    heartbeat.start("site")
    recovery.keep_recovering()
    threading.Thread(target=worker.wsgi.cut_off_trickles, daemon=True).start()
