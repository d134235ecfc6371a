"""The pages that download a whole campaign, upload one, and follow its arrival."""

import tempfile
import uuid
from contextlib import ExitStack

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from arqam.accounts.access import StaffRequest, admins_only
from arqam.accounts.receipts import Done, once
from arqam.administration.moving import archive, arrivals, packing
from arqam.corpus.models import Arrival, Campaign
from arqam.errors import ErrorCode, Refused

_EARLIER_ARRIVALS_SHOWN = 5
# The zip's own index, which is written last, must fit under the limit too.
_INDEX_BYTES_PER_FILE = 300


class ArrivalForm(forms.Form):
    file = forms.FileField(
        label=gettext_lazy("Choose the campaign's file"),
        widget=forms.FileInput({"accept": archive.SUFFIX, "class": "unseen"}),
    )
    slug = forms.SlugField(
        label=gettext_lazy("Short name for the link"),
        help_text=gettext_lazy("Leave it empty to keep the one that it has."),
        error_messages={"invalid": gettext_lazy("Use only Latin letters, digits and hyphens.")},
        max_length=50,
        required=False,
        widget=forms.TextInput({"dir": "ltr"}),
    )


@admins_only
@require_POST
def download(request: StaffRequest, slug: str) -> HttpResponseBase:
    """The packed campaign. No copy of it is kept, where a withdrawal would have to find it."""
    # It holds the key that the instance's other campaigns use too.
    if not request.user.is_full_admin:
        raise PermissionDenied
    campaign = get_object_or_404(Campaign, slug=slug)
    trusted = "trusted" in request.POST
    with ExitStack() as unless_sent:
        file = unless_sent.enter_context(tempfile.TemporaryFile(dir=settings.SCRATCH_DIR))
        try:
            packing.pack(campaign, file, lambda _done, total: _require_small(file.tell(), total), trusted=trusted)
        except Refused as error:
            messages.error(request, str(error))
            return redirect("manage_campaign", slug)
        unless_sent.pop_all()
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=slug + archive.SUFFIX)


def _require_small(written_bytes: int, files: int) -> None:
    if written_bytes + files * _INDEX_BYTES_PER_FILE > settings.MAX_CAMPAIGN_UPLOAD_BYTES:
        message = _("The campaign is too large to move through the site. On the server, run: %(command)s")
        raise Refused(message % {"command": "arqam pack_campaign"}, ErrorCode.TOO_LARGE)


@admins_only
@once
def upload(request: StaffRequest) -> HttpResponse:
    form = ArrivalForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        try:
            job = arrivals.request(form.cleaned_data["file"], form.cleaned_data["slug"], request.user)
            return Done(reverse("arrival", args=[job.pk]))
        except Refused as error:
            form.add_error("slug" if error.code == ErrorCode.CONFLICT else "file", str(error))
    earlier = Arrival.objects.select_related("campaign").order_by("-created_at")[:_EARLIER_ARRIVALS_SHOWN]
    context = {"form": form, "earlier": earlier, "most_bytes": settings.MAX_CAMPAIGN_UPLOAD_BYTES}
    return render(request, "administration/moving/upload.html", context)


@admins_only
def arrival(request: StaffRequest, arrival_id: uuid.UUID) -> HttpResponse:
    job = get_object_or_404(Arrival, pk=arrival_id)
    campaign = Campaign.objects.filter(pk=job.campaign_id).first() if job.campaign_id else None
    return render(request, "administration/moving/arrival.html", {"job": job, "arrived": campaign})
