"""Prometheus metrics. They come from the database, so any web process answers for all of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector

from arqam.accounts import actors
from arqam.accounts.models import Scope
from arqam.corpus.models import Campaign, Clip
from arqam.jobs import heartbeat
from arqam.operations import readings
from arqam.storage.databases import one_moment


def _gauge(name: str, meaning: str, labels: list[str], samples: Iterable[Sequence[Any]]) -> Metric:
    """Each sample has a value for every label, and then its number."""
    gauge = GaugeMetricFamily(f"arqam_{name}", meaning, labels=labels)
    for *label_values, number in samples:
        gauge.add_metric(label_values, number)
    return gauge


def _unblocked_clips() -> list[tuple[str, str, int]]:
    """All of them less the blocked, which is far quicker than asking each clip about its take."""
    with one_moment():
        slugs = dict(Campaign.with_deleted.values_list("pk", "slug"))
        counts = _by_campaign_and_status(Clip.objects.all()) - _by_campaign_and_status(Clip.objects.blocked())
    return [(slugs[campaign_id], status, count) for (campaign_id, status), count in counts.items()]


def _by_campaign_and_status(clips: QuerySet[Clip]) -> Counter[tuple[int, str]]:
    rows = clips.order_by().values_list("campaign", "status").annotate(count=Count("*"))
    return Counter({(campaign_id, status): count for campaign_id, status, count in rows})


class _Instance(Collector):
    def collect(self) -> Iterator[Metric]:
        queues = readings.queues()
        jobs = [(queue.kind, status, count) for queue in queues for status, count in queue.counts.items()]
        yield _gauge("jobs", "Jobs that are queued, running or failed.", ["kind", "status"], jobs)

        now = timezone.now()
        waits = [(queue.kind, (now - (queue.oldest or now)).total_seconds()) for queue in queues]
        yield _gauge("oldest_queued_seconds", "The age of the oldest queued job.", ["kind"], waits)

        living = list(heartbeat.living())
        by_role = Counter(process.role for process in living)
        alive = [(role, by_role[role]) for role in readings.ROLES]
        yield _gauge("processes", "Processes heard from in the last 30 seconds.", ["role"], alive)

        disk = readings.disk()
        yield _gauge("disk_bytes", "The data folder's disk.", ["part"], [("free", disk.free), ("total", disk.total)])

        yield _gauge("clips", "Clips that are not blocked.", ["campaign", "status"], _unblocked_clips())
        requests = SummaryMetricFamily("arqam_request_seconds", "Requests.", labels=["process", "status", "route"])
        for process in living:
            for labelled, (count, seconds) in process.requests.items():
                requests.add_metric([process.name, *labelled.split(" ", 1)], count, seconds)
        yield requests


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    """Every metric in Prometheus's text format, for a key with the scope `monitor`."""
    key = actors.current().key
    if key is None or Scope.MONITOR not in key.scopes:
        advice = "Send a key with the scope 'monitor', as the header 'Authorization: Bearer KEY'.\n"
        return HttpResponse(advice, "text/plain", status=403 if key else 401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(_Instance()), CONTENT_TYPE_PLAIN_0_0_4)
