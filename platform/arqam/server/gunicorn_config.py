"""gunicorn's settings. The threads only hold connections: see gate.py."""

import logging
import threading
from typing import Any

from arqam import environment

wsgi_app = "arqam.server.wsgi"
preload_app = True
workers = environment.number("ARQAM_WEB_WORKERS", 2)
threads = 400
graceful_timeout = 3
control_socket_disable = True
# Longer than a proxy keeps an idle connection, or a request could be sent down one that is closing.
keepalive = 130
# Django's own logging takes over once the application is loaded.
loglevel = "warning"


def post_worker_init(worker: Any) -> None:
    from arqam.corpus.takes import wav_cache
    from arqam.jobs import heartbeat
    from arqam.privacy import recovery

    worker.log.error_log.handlers = logging.getLogger().handlers
    heartbeat.start("site")
    wav_cache.enable()
    recovery.keep_recovering()
    threading.Thread(target=worker.wsgi.cut_off_trickles, daemon=True).start()
