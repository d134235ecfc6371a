"""An empty SQLite database with every migration applied. Those take seconds, so it is kept until one changes."""

import hashlib
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import django
from filelock import FileLock

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "build" / "migrated"


def copy_to(file):
    FOLDER.mkdir(parents=True, exist_ok=True)
    kept = FOLDER / f"{_digest()}.sqlite3"
    with FileLock(FOLDER / "lock"):
        if not kept.exists():
            for outdated in FOLDER.glob("*.sqlite3"):
                outdated.unlink()
            _migrate(kept)
        shutil.copy(kept, file)


def _digest():
    digest = hashlib.sha256(f"{django.__version__} {sqlite3.sqlite_version}".encode())
    for path in sorted(ROOT.glob("platform/arqam/*/migrations/*.py")):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def _migrate(file):
    with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("ARQAM_")}
        environment |= {"ARQAM_DATA_DIR": folder, "DATABASE_URL": "", "REDIS_URL": ""}
        command = [sys.executable, "-m", "arqam", "migrate", "--skip-checks", "--verbosity", "0"]
        subprocess.run(command, env=environment, check=True)
        made = Path(folder, "arqam.sqlite3")
        with closing(sqlite3.connect(made)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        made.rename(file)
