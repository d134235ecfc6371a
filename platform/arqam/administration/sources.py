"""The licence, credit and blocking of an imported source."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from arqam.accounts.access import StaffRequest, admins_only
from arqam.corpus.models import Source
from arqam.corpus.spelling import tidy


@admins_only
@require_POST
def edit_source(request: StaffRequest, source_id: int) -> HttpResponse:
    source = get_object_or_404(Source, pk=source_id)
    source.licence, source.blocked = tidy(request.POST.get("licence", ""))[:200], "blocked" in request.POST
    source.credit = "\n".join(filter(None, map(tidy, request.POST.get("credit", "").splitlines())))
    source.save()
    messages.success(request, _("Saved."))
    return redirect("campaign", source.campaign.slug)
