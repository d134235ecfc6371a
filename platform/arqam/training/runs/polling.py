"""Which campaigns a job that polls should look at, so that quiet ones cost next to nothing."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Count, Max

from arqam.columns import store
from arqam.columns.tables import CLIPS, SPEAKERS
from arqam.corpus.models import Campaign
from arqam.training.models import Evaluation, TrainingRun

# Longer than the rest that follows an automatic run.
ACTIVE_SECONDS = 120
# A quiet campaign is still looked at so often, since some work falls due by the clock alone.
QUIET_SECONDS = 300
# Or hundreds would have their turn in one poll.
_MOST_QUIET_AT_ONCE = 10


@dataclass
class _Seen:
    state: object
    changed_at: float
    looked_at: float


class Poll:
    """One job's memory, in one process, of when each campaign last changed."""

    def __init__(self) -> None:
        self._seen: dict[int, _Seen] = {}

    def due(self, *also: Mapping[int, object]) -> list[Campaign]:
        """The campaigns whose settings, corpus, runs or evaluations have changed lately, and a few long unvisited.

        Each of `also` has something else whose change matters to the job, by campaign's id.
        """
        now = time.monotonic()
        of_clips = store.states(CLIPS)
        parts: list[Mapping[int, object]] = [of_clips, store.states(SPEAKERS), _jobs(TrainingRun), _jobs(Evaluation)]
        parts += also
        due = []
        unvisited = []
        for campaign in Campaign.objects.all():
            settings = [campaign.vocabulary, campaign.language, campaign.model_name, campaign.live_bundle]
            state = [settings, campaign.pinned, campaign.pinned_starter, *(part.get(campaign.pk) for part in parts)]
            seen = self._seen.get(campaign.pk)
            # A campaign whose columns were never stored has no state to go by.
            if seen is None or seen.state != state or campaign.pk not in of_clips:
                seen = self._seen[campaign.pk] = _Seen(state, now, now)
            if now - seen.changed_at <= ACTIVE_SECONDS:
                due.append(campaign)
            elif now - seen.looked_at > QUIET_SECONDS:
                unvisited.append(campaign)
        due += sorted(unvisited, key=lambda campaign: self._seen[campaign.pk].looked_at)[:_MOST_QUIET_AT_ONCE]
        for campaign in due:
            self._seen[campaign.pk].looked_at = now
        return due


def _jobs(model: type[TrainingRun] | type[Evaluation]) -> dict[int, object]:
    """By campaign, what differs once a job is added or finished. A loaded model comes with a run."""
    rows = model.objects.values_list("campaign").annotate(Count("pk"), Max("pk"), Max("finished_at"))
    return {campaign_id: totals for campaign_id, *totals in rows}
