"""The imported sources, as the campaign's page shows them."""

from dataclasses import dataclass
from datetime import datetime

from django import template
from django.db.models import Q
from django.utils import timezone

from arqam.corpus.intake.sources import unlicensed_takes
from arqam.corpus.models import Campaign, Source, Take

register = template.Library()


@dataclass(frozen=True)
class SourceRow:
    """A source, with counts that include its waiting takes."""

    source: Source
    takes: int
    unlicensed: int
    first_imported: datetime | None
    shown_at: datetime


@register.simple_tag
def source_rows(campaign: Campaign) -> list[SourceRow]:
    """A row for each source, except the first release's source of all chats once it is empty."""
    shown_at = timezone.now()
    rows = []
    for source in campaign.sources.filter(waits_for=None).defer("note_digests").order_by("pk"):
        takes = Take.objects.filter(source__in=Source.objects.filter(Q(pk=source.pk) | Q(waits_for=source)))
        first = takes.order_by("created_at").values_list("created_at", flat=True).first()
        if first or source.key != Source.CHATS:
            rows.append(SourceRow(source, takes.count(), unlicensed_takes(source).count(), first, shown_at))
    return rows


@register.simple_tag
def takes_without_licence(campaign: Campaign) -> int:
    """How many takes enter no release only for want of a licence."""
    return campaign.takes.filter(source__licence="", source__blocked=False, licence="").count()
