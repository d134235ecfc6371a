"""The work that still waits when a desk has no take to show."""

from django.utils.translation import gettext as _

from arqam.accounts.models import User
from arqam.corpus.campaigns import reachable
from arqam.corpus.models import Take
from arqam.corpus.review import queue
from arqam.corpus.review.queue import Filters
from arqam.jobs.models import UNFINISHED
from arqam.web.formatting import isolated
from arqam.web.selection import campaign_url


def waiting_work(reviewer: User, filters: Filters) -> list[dict[str, str]]:
    """A `text` for each kind of work beyond the desk's own queue, and the `url` that leads to it, if any does."""
    campaign = filters.campaign
    whole = Filters(campaign)
    mine = queue.waiting_for(reviewer, whole).count()
    filtered_out = mine - queue.waiting_for(reviewer, filters).count()
    for_others = queue.narrowed(campaign.takes.filter(needs_review=True), whole).count() - mine
    unprocessed = campaign.takes.filter(status__in=UNFINISHED).count()
    kinds = [
        (_("Takes that these filters leave out"), filtered_out, campaign_url("desk", campaign.slug)),
        (_("Takes that wait for another reviewer"), for_others, ""),
        (_("Takes that are still being processed"), unprocessed, ""),
    ]
    with_work = Take.objects.filter(needs_review=True).values("campaign")
    for other in reachable().exclude(pk=campaign.pk).filter(pk__in=with_work):
        title = _("Takes waiting in %(campaign)s") % {"campaign": isolated(other)}
        kinds.append((title, queue.waiting_for(reviewer, Filters(other)).count(), campaign_url("desk", other.slug)))
    return [{"text": f"{title}: {count}", "url": url} for title, count, url in kinds if count > 0]
