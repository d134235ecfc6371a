import atexit
import os
import shutil
import tempfile

os.environ["ARQAM_DATA_DIR"] = tempfile.mkdtemp(prefix="arqam-tests-")
atexit.register(shutil.rmtree, os.environ["ARQAM_DATA_DIR"], ignore_errors=True)
# A developer's own database, broker and bucket may be a live instance's.
for name in ("DATABASE_URL", "REDIS_URL"):
    os.environ[name] = os.environ.get(f"TEST_{name}", "")
os.environ["ARQAM_S3_BUCKET"] = os.environ["ARQAM_PUBLIC_URL"] = os.environ["ARQAM_WITHDRAWALS_FILE"] = ""
os.environ["ARQAM_SMTP_URL"] = ""

from arqam.settings import *  # noqa: E402, F403
from arqam.settings import DATA_DIR, DATABASES  # noqa: E402

if not os.environ["DATABASE_URL"]:
    # A file and not memory, so that threads meet real locks.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
# Each test has a list of withdrawals of its own.
WITHDRAWALS_COPIES = []
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
