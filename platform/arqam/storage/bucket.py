"""Stored files in an S3-compatible bucket."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, ClassVar

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from django.conf import settings
from django.core.files import File
from storages.backends.s3 import S3Storage

from arqam.jobs.faults import is_passing_fault
from arqam.storage.bulkhead import Bulkhead

_IN_MEMORY_BYTES = 2**23
_CHUNK_BYTES = 2**18
_BULKHEAD_PATIENCE_SECONDS = 0.7
# Many stores other than Amazon's refuse the checksums that boto3 would add.
_ANY_STORE = Config(request_checksum_calculation="when_required", response_checksum_validation="when_required")
_PATIENT = Config(connect_timeout=5, read_timeout=30, retries={"mode": "standard", "total_max_attempts": 3})
# An upload also waits a second for leave to send its body, and a second at the bulkhead, within a request's five.
_IMPATIENT = Config(connect_timeout=2, read_timeout=2, retries={"mode": "standard", "total_max_attempts": 1})


class BucketStorage(S3Storage):
    """Django's storage, over a bucket. boto3 reads the address and the credentials from its own AWS_ variables."""

    _bulkhead: ClassVar[Bulkhead | None] = None

    def __init__(self, **options: Any) -> None:
        config = _ANY_STORE.merge(_IMPATIENT if self._bulkhead else _PATIENT)
        super().__init__(client_config=config, transfer_config=TransferConfig(use_threads=False), **options)

    @classmethod
    def serve_requests(cls, *, calls_at_once: int) -> None:
        """Have this process give up quickly on a hung bucket, since people are waiting. Call it before any use."""
        cls._bulkhead = Bulkhead(calls_at_once, patience_seconds=_BULKHEAD_PATIENCE_SECONDS)

    def keys_under(self, folder: str) -> Iterator[str]:
        """The key of every file in a folder, at any depth."""
        return (summary.key for summary in self.bucket.objects.filter(Prefix=f"{folder}/"))

    def sizes_under(self, folder: str) -> Iterator[tuple[str, int]]:
        """`keys_under`, each with its size in bytes."""
        return ((summary.key, summary.size) for summary in self.bucket.objects.filter(Prefix=f"{folder}/"))

    def stream(self, name: str, start: int, stop: int) -> "_Download":
        """A stretch of a file's bytes, fetched as they are wanted. Raises `FileNotFoundError` at once."""
        with self._guard():
            return _Download(partial(_get, self.connection.meta.client, self.bucket_name, name), start, stop)

    def exists(self, name: str) -> bool:
        with self._guard():
            return super().exists(name)

    def delete(self, name: str) -> None:
        with self._guard():
            super().delete(name)

    def _save(self, name: str, content: Any) -> str:
        with self._guard():
            return super()._save(name, content)

    def _open(self, name: str, mode: str = "rb") -> File:
        """Fetch a file in one request. django-storages would make three, and try the last five times."""
        copy = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=str(settings.SCRATCH_DIR))  # noqa: SIM115
        with self._guard():
            shutil.copyfileobj(_get(self.connection.meta.client, self.bucket_name, name)["Body"], copy)
        copy.seek(0)
        return File(copy, name)

    def _guard(self) -> AbstractContextManager[None]:
        return self._bulkhead.guard() if self._bulkhead else nullcontext()


class _Download:
    """The chunks of one request's answer. If that breaks off, as it does behind a slow reader, it asks for the rest."""

    def __init__(self, get: Callable[..., Any], start: int, stop: int) -> None:
        self._position = start
        self._stop = stop
        answer = get(Range=self._rest())
        self._body = answer["Body"]
        self._get_same_file = partial(get, IfMatch=answer["ETag"])

    def __iter__(self) -> Iterator[bytes]:
        while self._position < self._stop and (chunk := self._read()):
            self._position += len(chunk)
            yield chunk

    def close(self) -> None:
        self._body.close()

    def _read(self) -> bytes:
        try:
            return self._body.read(_CHUNK_BYTES)
        except Exception as error:
            if not is_passing_fault(error):
                raise
        self._body.close()
        self._body = self._get_same_file(Range=self._rest())["Body"]
        return self._body.read(_CHUNK_BYTES)

    def _rest(self) -> str:
        return f"bytes={self._position}-{self._stop - 1}"


def _get(client: Any, bucket: str, name: str, **conditions: str) -> Any:
    try:
        return client.get_object(Bucket=bucket, Key=name, **conditions)
    except client.exceptions.NoSuchKey as error:
        raise FileNotFoundError(f"The bucket has no {name}.") from error
