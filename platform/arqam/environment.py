"""Reading settings from the environment, with errors that name the variable."""

import hashlib
import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import platformdirs
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

# With STARTTLS, with TLS from the start, and with no encryption.
_MAIL_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}
_PATH_DIGEST_LENGTH = 16


def number(name: str, default: int) -> int:
    """A variable that holds a whole number."""
    text = os.environ.get(name, "").strip() or str(default)
    if not text.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number, not {text!r}.")
    return int(text)


def words(name: str) -> list[str]:
    """A variable that holds a list, separated by commas or spaces."""
    return os.environ.get(name, "").replace(",", " ").split()


def redis_url() -> str:
    """REDIS_URL. Over TLS, the certificate and its name are checked unless the address itself says otherwise."""
    url = os.environ.get("REDIS_URL", "")
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    options = {"ssl_cert_reqs": "required"} | dict(parse_qsl(parts.query))
    return parts._replace(query=urlencode(options)).geturl()


class MailServer(NamedTuple):
    scheme: str
    host: str
    port: int
    user: str
    password: str


def mail_server() -> MailServer | None:
    """ARQAM_SMTP_URL, if it is set. Its error does not quote it, since it holds a password."""
    url = os.environ.get("ARQAM_SMTP_URL", "").strip()
    if not url:
        return None
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in _MAIL_PORTS and parts.hostname and parts.path in ("", "/"):
            port = parts.port or _MAIL_PORTS[parts.scheme]
            user = unquote(parts.username or "")
            return MailServer(parts.scheme, parts.hostname, port, user, unquote(parts.password or ""))
    raise ImproperlyConfigured(
        "ARQAM_SMTP_URL must look like smtp://user:password@host:587, or start with smtps:// or smtp+plain://. "
        "Percent-encode any / ? or # in the password."
    )


def data_folder() -> Path:
    """The instance's folder, which is made if it is missing."""
    folder = Path(os.environ.get("ARQAM_DATA_DIR") or platformdirs.user_data_dir("arqam")).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"ARQAM_DATA_DIR cannot be created at {folder}: {error.strerror}.") from error
    return folder


def ledger_copies(data: Path) -> list[Path]:
    """Where a second list of withdrawals may be, so that it outlasts the data folder: the better place first.

    Both follow from the folder's path, so no two instances share one. Nothing is made there until someone withdraws.
    """
    path_digest = hashlib.sha256(os.fsencode(data)).hexdigest()[:_PATH_DIGEST_LENGTH]
    beside = data.parent / f"{data.name}-withdrawals"
    in_home = Path(platformdirs.user_state_dir("arqam-withdrawals"), path_digest)
    return [folder / "withdrawals.jsonl" for folder in (beside, in_home) if not folder.resolve().is_relative_to(data)]


def secret_key(folder: Path) -> str:
    """The key that was given, or else one that is made on first use and kept in the folder."""
    if given := os.environ.get("ARQAM_SECRET_KEY"):
        return given
    file = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        file.touch(mode=0o600)
        if not file.read_text():
            file.write_text(secrets.token_urlsafe(48))
        return file.read_text()


def private_file(path: Path) -> Path:
    """Make a file that only its owner can read. SQLite would make it readable by every user of the machine."""
    if not path.exists():
        path.touch(mode=0o600)
    return path
