import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arqam.settings")
site = get_wsgi_application()

from arqam.server.gate import WORKING_THREADS, Gate  # noqa: E402 (it needs the apps to be loaded)

if settings.S3_BUCKET:
    from arqam.storage.bucket import BucketStorage

    # The other threads stay free for pages that need no file.
    BucketStorage.serve_requests(calls_at_once=WORKING_THREADS // 2)

application = Gate(site)
# Imports every view now, once, for all of gunicorn's workers to share.
get_resolver().url_patterns  # noqa: B018
