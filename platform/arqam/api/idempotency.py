"""The Idempotency-Key header, by which a submission that is sent twice is stored once."""

from django.utils.crypto import salted_hmac
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from arqam.errors import ErrorCode, Refused

HEADER = "Idempotency-Key"
PARAMETER = OpenApiParameter(
    HEADER,
    str,
    OpenApiParameter.HEADER,
    description="Random, and new for each submission, such as a UUID. Sending it again returns the first result.",
)


def derived_secret(request: Request, purpose: str) -> bytes | None:
    """32 bytes that depend only on the API key and the header, or None without the header.

    A new row takes its id from them, so a repeat finds that row with nothing else stored.
    """
    idempotency_key = request.headers.get(HEADER)
    if not idempotency_key:
        return None
    return salted_hmac(f"arqam.api.{purpose}", f"{request.auth.digest} {idempotency_key}", algorithm="sha256").digest()


def key_reused() -> Refused:
    return Refused("This Idempotency-Key was already used for a different request.", ErrorCode.KEY_REUSED)
