"""Telling a fault of the machine from a fault of the job."""

import errno
import sqlite3
from http import HTTPStatus

from botocore.exceptions import ClientError, HTTPClientError, IncompleteReadError
from botocore.exceptions import ConnectionError as BucketUnreachable
from django.db import InterfaceError, OperationalError

_BUSY_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
# S3 sends these with status 400 or 409.
_BUSY_CODES = ("RequestTimeout", "Throttling", "ThrottlingException", "OperationAborted", "ConditionalRequestConflict")
_PASSING_SQLITE_CODES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_PROTOCOL,
)
# PostgreSQL's: the connection, a deadlock, no room, a lock not had in time, a shutdown, the server's own disk.
_PASSING_SQLSTATES = ("08", "40", "53", "55P03", "57P", "58030")


class Unavailable(Exception):
    """Something that the work needs is busy or away, and is worth trying again."""


def is_passing_fault(error: BaseException) -> bool:
    """Whether the same work may succeed later: the database or the bucket is busy or away, or the disk is full."""
    # Here, since boto3 is slow to import, and most commands meet no fault.
    from boto3.exceptions import RetriesExceededError

    if isinstance(error, ClientError):
        return _is_bucket_busy(error)
    if isinstance(error, OperationalError):
        return _is_database_away(error.__cause__)
    if isinstance(error, BucketUnreachable | HTTPClientError | IncompleteReadError | RetriesExceededError):
        return True
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
    return isinstance(error, Unavailable | InterfaceError)


def _is_bucket_busy(error: ClientError) -> bool:
    status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in _BUSY_STATUSES:
        return True
    return error.response.get("Error", {}).get("Code") in _BUSY_CODES


def _is_database_away(cause: BaseException | None) -> bool:
    """The drivers also raise `OperationalError` for a missing table, or a statement past their limits."""
    if code := getattr(cause, "sqlite_errorcode", None):
        primary_code = code & 0xFF
        return primary_code in _PASSING_SQLITE_CODES
    # With no state, no server has answered.
    state = getattr(cause, "sqlstate", None)
    return state is None or state.startswith(_PASSING_SQLSTATES)
