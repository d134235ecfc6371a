"""Making and fetching releases of the corpus."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from arqam.accounts.access import StaffRequest, researchers_only
from arqam.accounts.receipts import Done, once
from arqam.errors import Refused
from arqam.releases import building
from arqam.releases.contents import REASONS
from arqam.releases.models import Format, Release
from arqam.web.attachments import attachment
from arqam.web.release_files import download_release
from arqam.web.selection import campaign_url, selected_campaign

_RELEASES_PER_PAGE = 15


@researchers_only
@once
def release_list(request: StaffRequest) -> HttpResponse:
    """Lists a campaign's releases, and asks for a new one."""
    campaign = selected_campaign(request)
    form = request.POST
    if form.get("format") in Format.values:
        building.request(campaign, form["format"], denoised="denoised" in form, mfcc="mfcc" in form)
        return Done(campaign_url("releases", campaign.slug))
    page = Paginator(campaign.releases.all(), _RELEASES_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "campaign": campaign,
        "formats": Format.choices,
        "page": page,
        "rows": [(release, _left_out(release)) for release in page],
        "busy": any(release.unfinished for release in page),
    }
    return render(request, "releases/list.html", context)


def _left_out(release: Release) -> list[tuple[str, int]]:
    return [(str(REASONS[reason]), count) for reason, count in release.left_out.items()]


@researchers_only
def download(request: StaffRequest, release_id: int) -> HttpResponseBase:
    """Sends a release's zip, or says why it cannot be had."""
    release = get_object_or_404(Release, pk=release_id)
    try:
        return download_release(request, release)
    except Refused as error:
        messages.error(request, str(error))
        return redirect(campaign_url("releases", release.campaign.slug))


@researchers_only
def withdrawn(request: StaffRequest, release_id: int) -> HttpResponse:
    """Sends the ids of a release's withdrawn clips, which those who hold it must delete."""
    release = get_object_or_404(Release, pk=release_id)
    lines = "".join(f"{clip}\n" for clip in release.withdrawn_clips)
    return attachment(lines.encode(), f"{release}-withdrawn.txt", "text/plain")
