from typing import Any

from django.db.models import Count, QuerySet

from arqam.corpus.commands import CampaignCommand
from arqam.corpus.live import live_model


class Command(CampaignCommand):
    help = "Count a campaign's speakers, takes and clips, and name its live model."

    def handle(self, *, json: bool, **options: Any) -> None:
        live = live_model(self.campaign)
        status = {
            "speakers": self.campaign.speakers.counted().count(),
            "takes": _by_status(self.campaign.takes.unblocked()),
            "clips": self.campaign.clips.count_by_status(),
            "live_model": live.id if live else None,
        }
        if json:
            self.print_json(status)
            return
        for name, value in status.items():
            title = name.replace("_", " ").capitalize()
            self.stdout.write(f"{title}: {_in_words(value) or 'none'}")


def _in_words(value: object) -> object:
    if isinstance(value, dict):
        return ", ".join(f"{count} {status}" for status, count in value.items())
    return value


def _by_status(rows: QuerySet[Any]) -> dict[str, int]:
    return dict(rows.order_by("status").values_list("status").annotate(Count("pk")))
