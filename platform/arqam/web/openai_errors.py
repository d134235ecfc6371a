"""The routes that stand in for OpenAI's give their errors in that API's shape, wherever they arise."""

import re
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, JsonResponse

from arqam.web.errors import error_body, status_of

# Unlike Arqam's own, they end with no slash.
_PATHS = re.compile(r"/api/v1/(audio/transcriptions|models(/[^/]+)?)")
_TYPES: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "authentication_error",
    HTTPStatus.FORBIDDEN: "permission_error",
    HTTPStatus.TOO_MANY_REQUESTS: "rate_limit_error",
}


def openai_error_body(message: object, code: str, status: int, *, param: str | None = None) -> dict[str, Any]:
    """`code` is one of Arqam's, and `param` the field at fault."""
    usual_type = "server_error" if status >= HTTPStatus.INTERNAL_SERVER_ERROR else "invalid_request_error"
    return {"error": {"message": str(message), "type": _TYPES.get(status, usual_type), "param": param, "code": code}}


def error_body_at(path: str, message: object, code: str) -> dict[str, Any]:
    """An error in the shape that the callers of this path expect."""
    if _PATHS.fullmatch(path):
        return openai_error_body(message, code, status_of(code))
    return error_body(message, code)


def error_response_to(request: HttpRequest, message: object, code: str) -> JsonResponse:
    return JsonResponse(error_body_at(request.path, message, code), status=status_of(code))
