"""From an error's code to its HTTP answer, for pages and the API alike."""

from http import HTTPStatus

from django.http import JsonResponse

from arqam.errors import ErrorCode

_CODES_BY_STATUS = {
    HTTPStatus.NOT_FOUND: (
        ErrorCode.NOT_FOUND,
        ErrorCode.UNKNOWN_CAMPAIGN,
        ErrorCode.UNKNOWN_MODEL,
        ErrorCode.UNKNOWN_SPEAKER,
        ErrorCode.UNKNOWN_TAKE,
        ErrorCode.UNKNOWN_CLIP,
        ErrorCode.UNKNOWN_RUN,
        ErrorCode.UNKNOWN_RELEASE,
    ),
    HTTPStatus.REQUEST_TIMEOUT: (ErrorCode.TOO_SLOW,),
    HTTPStatus.CONFLICT: (
        ErrorCode.CONFLICT,
        ErrorCode.KEY_REUSED,
        ErrorCode.CONSENT_CHANGED,
        ErrorCode.PAUSED,
        ErrorCode.ENOUGH,
        ErrorCode.TOO_MANY,
        ErrorCode.SPEAKER_GONE,
        ErrorCode.TOO_LITTLE_DATA,
    ),
    HTTPStatus.GONE: (ErrorCode.REVOKED,),
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: (ErrorCode.TOO_LARGE,),
    HTTPStatus.TOO_MANY_REQUESTS: (ErrorCode.THROTTLED,),
    HTTPStatus.INTERNAL_SERVER_ERROR: (ErrorCode.SERVER_ERROR,),
    HTTPStatus.SERVICE_UNAVAILABLE: (ErrorCode.UNAVAILABLE, ErrorCode.MODEL_UNAVAILABLE),
}
_STATUSES: dict[str, HTTPStatus] = {code: status for status, codes in _CODES_BY_STATUS.items() for code in codes}


def status_of(code: str) -> HTTPStatus:
    """Any code that is not listed is the sender's fault."""
    return _STATUSES.get(code, HTTPStatus.BAD_REQUEST)


def error_body(message: object, code: str) -> dict[str, str]:
    return {"error": str(message), "code": code}


def error_response(message: object, code: str) -> JsonResponse:
    return JsonResponse(error_body(message, code), status=status_of(code))
