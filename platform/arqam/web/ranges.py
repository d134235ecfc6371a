"""HTTP Range: which bytes of a file a request wants."""

from dataclasses import dataclass
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from werkzeug.http import parse_range_header


@dataclass(frozen=True)
class Part:
    """The bytes to send, with the status and the headers that say so."""

    start: int
    stop: int
    size: int
    status: HTTPStatus

    @property
    def headers(self) -> dict[str, str]:
        headers = {"Accept-Ranges": "bytes", "Content-Length": str(self.stop - self.start)}
        if self.status == HTTPStatus.PARTIAL_CONTENT:
            headers["Content-Range"] = f"bytes {self.start}-{self.stop - 1}/{self.size}"
        return headers


def asked_for(request: HttpRequest, size: int, etag: str = "") -> Part | None:
    """The one range that was asked for, or else the whole file. None if the range lies outside it."""
    wanted = parse_range_header(request.headers.get("Range"))
    is_same_file = request.headers.get("If-Range", etag) == etag
    if wanted is None or len(wanted.ranges) != 1 or not is_same_file:
        return Part(0, size, size, HTTPStatus.OK)
    inside = wanted.range_for_length(size)
    return Part(*inside, size, HTTPStatus.PARTIAL_CONTENT) if inside else None


def unsatisfiable(size: int) -> HttpResponse:
    """The answer to a range that lies outside a file of this size."""
    headers = {"Content-Range": f"bytes */{size}"}
    return HttpResponse(status=HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, headers=headers)
