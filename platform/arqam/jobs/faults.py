"""Telling a fault of the machine from a fault of the job."""

import errno

from botocore.exceptions import ClientError, HTTPClientError
from botocore.exceptions import ConnectionError as BucketUnreachable
from django.db import InterfaceError, OperationalError


class Unavailable(Exception):
    """Something that the work needs is busy or away, and is worth trying again."""


def is_passing_fault(error: BaseException) -> bool:
    """The database or the bucket is away, or the disk is full."""
    if isinstance(error, ClientError):
        return error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0) >= 500
    if isinstance(error, Unavailable | OperationalError | InterfaceError | BucketUnreachable | HTTPClientError):
        return True
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
