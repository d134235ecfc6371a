"""Every error is {"error": a sentence, "code": a stable word}."""

from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import serializers
from rest_framework.exceptions import NotAuthenticated, ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from arqam.accounts.allowances import Exhausted
from arqam.errors import ErrorCode, Refused
from arqam.web.errors import error_body, status_of
from arqam.web.openai_errors import error_response_to
from recognizer.errors import RecognizerError

# The schema lists these for every endpoint.
ERROR_STATUSES = (400, 401, 403, 404, 409, 410, 413, 415, 429, 503)


class ErrorSerializer(serializers.Serializer):
    error = serializers.CharField(help_text="What went wrong, for a person to read.")
    code = serializers.CharField(help_text="Stable, for a program to test.")


def _sentence(detail: Any) -> str:
    """Django REST framework's nested validation errors, as one line."""
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_sentence(problem)}" for field, problem in detail.items())
    if isinstance(detail, list):
        return " ".join(map(_sentence, detail))
    return str(detail)


def _response(message: object, code: str) -> Response:
    return Response(error_body(message, code), status_of(code))


def describe_error(error: Exception, context: Any) -> Response | None:
    """Django REST framework's exception handler. None leaves the error to the middleware."""
    if isinstance(error, RecognizerError | Refused):
        return _response(error, error.code)
    if isinstance(error, Exhausted):
        throttled = _response(error, ErrorCode.THROTTLED)
        throttled["Retry-After"] = error.wait_seconds
        return throttled
    if isinstance(error, SuspiciousOperation | RecursionError):
        return _response("The request has too many fields or files, or too much text.", ErrorCode.INVALID)
    response = exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, ValidationError):
        response.data = error_body(_sentence(response.data), ErrorCode.INVALID)
    elif isinstance(error, NotAuthenticated):
        response.data = error_body("Send an API key, as the header 'Authorization: Bearer KEY'.", error.default_code)
    else:
        response.data = error_body(response.data["detail"], response.data["detail"].code)
    return response


@csrf_exempt
def not_found(request: HttpRequest) -> JsonResponse:
    """The answer to any address under the API that names no endpoint."""
    advice = "There is no such endpoint or id. Every endpoint ends with a slash, and /api/v1/docs/ lists them."
    return error_response_to(request, advice, ErrorCode.NOT_FOUND)
