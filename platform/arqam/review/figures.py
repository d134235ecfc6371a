"""The page that shows how far reviewers agree, and what audits found of the machine's approvals."""

from django.http import HttpResponse
from django.shortcuts import render

from arqam.accounts.access import StaffRequest, reviewers_only
from arqam.columns import store
from arqam.columns.tables import INSTANCE, REVIEWS
from arqam.corpus.models import Review
from arqam.corpus.review import figures
from arqam.review import summaries
from arqam.web.paging import page_of
from arqam.web.selection import selected_campaign

_REVIEWS_PER_PAGE = 30


@reviewers_only
def review_figures(request: StaffRequest) -> HttpResponse:
    campaign = selected_campaign(request)
    reviews = store.read(REVIEWS, INSTANCE, "campaign")
    ids = reviews["id"][reviews["campaign"] == campaign.pk][::-1]
    page = page_of(request, ids, _REVIEWS_PER_PAGE, Review.objects.select_related("reviewer").prefetch_related("votes"))
    machine_approved, audit = figures.machine_approvals(campaign)
    context = {
        "campaign": campaign,
        "audit": audit,
        "machine_approved": machine_approved,
        "agreement": figures.agreement(campaign),
        "page": page,
        "rows": [
            (review, None if summaries.would_sway(review, request.user, campaign) else summaries.decided(review))
            for review in page
        ],
    }
    return render(request, "review/figures.html", context)
