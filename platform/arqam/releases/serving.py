"""A release as the site, the API and the commands hand it out."""

from typing import Any

from django.core.files.storage import default_storage
from django.http import FileResponse
from django.utils.translation import gettext as _

from arqam.corpus.errors import Refused
from arqam.releases.models import Release
from arqam.releases.revoking import withdrawn_clips


def download(release: Release) -> FileResponse:
    if release.revoked_at:
        raise Refused(_("This release was revoked, because a speaker in it withdrew."), "revoked")
    if not release.downloadable:
        raise Refused(_("This release has no stored file."), "conflict")
    try:
        file = default_storage.open(release.key)
    except FileNotFoundError:
        raise Refused(_("This release's file is missing from storage. Make a new release."), "conflict") from None
    return FileResponse(file, as_attachment=True, filename=f"{release}.zip", content_type="application/zip")


def describe(release: Release) -> dict[str, Any]:
    plain = ("id", "version", "format", "denoised", "mfcc", "status", "percent", "error", "clips", "left_out")
    return {
        "name": str(release),
        "campaign": release.campaign.slug,
        **{name: getattr(release, name) for name in (*plain, "size_bytes", "sha256", "downloadable")},
        "created_at": release.created_at.isoformat(),
        "revoked": release.revoked_at is not None,
        "withdrawn_clips": withdrawn_clips(release) if release.revoked_at else [],
    }
