"""A release's zip, as the site and the API hand it out."""

from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header, quote_etag
from django.utils.translation import gettext as _

from arqam.errors import ErrorCode, Refused
from arqam.releases.models import Release
from arqam.web import ranges


def download_release(request: HttpRequest, release: Release) -> HttpResponseBase:
    """The zip as a download that can be resumed. Raises `Refused` if the release is revoked, unfinished or lost."""
    if release.revoked_at:
        raise Refused(
            _("This release was revoked, because a speaker in it withdrew or an import was deleted."), ErrorCode.REVOKED
        )
    if not release.downloadable:
        raise Refused(_("This release has no stored file."), ErrorCode.CONFLICT)
    etag = quote_etag(release.sha256)
    part = ranges.asked_for(request, release.size_bytes, etag)
    if part is None:
        return ranges.unsatisfiable(release.size_bytes)
    try:
        chunks = default_storage.stream(release.key, part.start, part.stop)  # type: ignore[attr-defined]
    except FileNotFoundError:
        raise Refused(
            _("This release's file is missing from storage. Make a new release."), ErrorCode.CONFLICT
        ) from None
    if request.method == "HEAD":
        chunks.close()
        chunks = ()
    disposition = str(content_disposition_header(as_attachment=True, filename=f"{release}.zip"))
    headers = {"Content-Type": "application/zip", "Content-Disposition": disposition, "ETag": etag}
    return StreamingHttpResponse(chunks, status=part.status, headers=headers | part.headers)
