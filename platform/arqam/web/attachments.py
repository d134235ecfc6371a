"""Responses that a browser saves as a file."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def attachment(content: bytes, name: str, content_type: str) -> HttpResponse:
    """A response that offers `content` as a file called `name`."""
    disposition = str(content_disposition_header(as_attachment=True, filename=name))
    return HttpResponse(content, headers={"Content-Type": content_type, "Content-Disposition": disposition})
