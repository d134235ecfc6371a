"""The payment table, as a page and as CSV."""

from collections import Counter
from datetime import UTC, datetime

import numpy as np
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from arqam.accounts.access import StaffRequest, admins_only
from arqam.accounts.receipts import Done, once
from arqam.corpus.models import Campaign
from arqam.corpus.studies import payments
from arqam.corpus.studies.participants import study_of
from arqam.corpus.studies.payments import Payment, PaymentRow
from arqam.privacy import paying
from arqam.web.attachments import csv_attachment
from arqam.web.ids import parse_id
from arqam.web.paging import page_of
from recognizer.text.spelling import fold

_ROWS_PER_PAGE = 100
_COLUMNS = (
    "participant",
    "payment",
    "concerns",
    "withdrawn",
    "speaker",
    "dialect",
    "joined_at",
    "finished_at",
    "paid_at",
    "minutes",
    "usable_words",
    "asked_words",
    "approved",
    "pending",
    "rejected",
    "misheard",
    "snr_db",
)


@admins_only
@once
def participants(request: StaffRequest, slug: str) -> HttpResponse:
    """Who finished, how well, and whom to pay. A POST marks the participants that it names."""
    campaign = get_object_or_404(Campaign, slug=slug)
    if "paid" in request.POST or "unpaid" in request.POST:
        return _mark(request, campaign)
    if "download" in request.GET:
        rows = payments.rows_of(campaign, payments.listed(campaign))
        return csv_attachment([_COLUMNS, *map(_cells, rows)], f"{campaign.slug}-participants.csv")
    standings = payments.standings(campaign)
    counts = Counter(one.payment for one in standings)
    due = [one for one in standings if one.payment == Payment.DUE]
    # Sent by POST, so that no id is in an address, a history or a proxy's log.
    search = request.POST.get("search", "")
    if shown := request.GET.get("show"):
        standings = [one for one in standings if one.payment == shown]
    if sought := fold(search):
        standings = [one for one in standings if sought in fold(one.external_id)]
    page = page_of(request, np.array([one.pk for one in standings], int), _ROWS_PER_PAGE, payments.listed(campaign))
    page.object_list = payments.rows_of(campaign, page.object_list)
    context = {
        "campaign": campaign,
        "study": study_of(campaign),
        "counts": [(payment, counts[payment]) for payment in Payment],
        "due_ids": ",".join(participant.external_id for participant in due if participant.external_id),
        "due_rows": " ".join(str(participant.pk) for participant in due),
        "search": search,
        "page": page,
    }
    return render(request, "administration/studies/participants.html", context)


def _mark(request: StaffRequest, campaign: Campaign) -> Done:
    paid = "paid" in request.POST
    named = request.POST["paid" if paid else "unpaid"].split()
    changed = paying.set_paid(campaign, filter(None, map(parse_id, named)), paid=paid)
    message = _("Marked as paid: %(count)d.") if paid else _("No longer marked as paid: %(count)d.")
    return Done(request.get_full_path(), message % {"count": changed})


def _cells(row: PaymentRow) -> list[object]:
    participant = row.participant
    cells: dict[str, object] = {
        "participant": participant.external_id,
        "payment": row.payment.value,
        "concerns": " ".join(row.concerns),
        "withdrawn": "yes" if row.withdrawn else "no",
        "joined_at": _moment(row.joined_at),
        "finished_at": _moment(participant.finished_at),
        "paid_at": _moment(participant.paid_at),
        "minutes": row.minutes,
    }
    if participant.speaker and row.words:
        cells["speaker"] = participant.speaker.pseudonym
        cells["dialect"] = participant.speaker.dialect
        cells["usable_words"] = row.words.usable
        cells["asked_words"] = row.words.asked
        cells |= vars(row.quality)
    return [cells.get(column) for column in _COLUMNS]


def _moment(time: datetime | None) -> str:
    return time.astimezone(UTC).isoformat(timespec="seconds") if time else ""
