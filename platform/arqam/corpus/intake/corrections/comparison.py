"""Comparing a plan with what its source brought before, and applying the corrections that an admin has seen."""

import uuid
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

from django.db import transaction

from arqam.corpus import campaigns
from arqam.corpus.intake import sources
from arqam.corpus.intake.corrections import attribution, details, labels, withdrawn
from arqam.corpus.intake.corrections.difference import Difference
from arqam.corpus.intake.matching import Match, came_from
from arqam.corpus.intake.plans import Plan, PlanEntry
from arqam.corpus.intake.speakers import SourceSpeakers
from arqam.corpus.models import Campaign, Source, Speaker, Take
from arqam.corpus.signals import takes_withdrawn
from arqam.corpus.words.respellings import Respeller
from arqam.jobs.batches import batched

_ROWS_PER_QUERY = 500


@dataclass(frozen=True)
class Comparison:
    """`takes` are those that were matched and are still there. Only those in `compared` can be corrected."""

    takes: dict[uuid.UUID, Take]
    compared: set[uuid.UUID]
    differences: list[Difference]
    # The stored speaker that each entry names, by its `speaker_key`.
    listed_speakers: dict[tuple[str, str], Speaker | None]


def compare(campaign: Campaign, plan: Plan, matches: list[Match], source: Source | None) -> Comparison:
    """A take is compared if the source brought it, and the rows that name it agree with each other."""
    rows = Take.objects.select_related("speaker__source", "source").defer(
        "words", "quality", "source__note_digests", "speaker__source__note_digests"
    )
    takes = rows.in_bulk([match.take_id for match in matches])
    speakers = SourceSpeakers(campaign.pk, plan.source_key)
    one_entry_each = {match.entry.speaker_key: match.entry for match in matches}
    listed_speakers = {key: speakers.find(entry) for key, entry in one_entry_each.items()}
    if source is None:
        return Comparison(takes, set(), [], listed_speakers)
    matches_by_take = defaultdict(list)
    for match in matches:
        if match.take_id in takes and came_from(takes[match.take_id], source):
            matches_by_take[match.take_id].append(match)
    # A word may have been respelled since the import was planned.
    respelled = Respeller(campaign)
    listed = []
    for take_id, of_take in matches_by_take.items():
        if _are_comparable(of_take):
            entry = of_take[0].entry
            takes[take_id].campaign = campaign
            listed.append((replace(entry, prompt=list(map(respelled, entry.prompt))), takes[take_id]))
    renamed = [(entry, take) for entry, take in listed if listed_speakers[entry.speaker_key] != take.speaker]
    # Speakers move last, since that looks at the clips as the other corrections left them.
    differences = [difference for entry, take in listed for difference in labels.differences(entry, take)]
    differences += attribution.differences(renamed, speakers, source)
    for speaker, entry in _named_speakers(plan.entries, speakers).items():
        differences += details.differences(entry, speaker)
    differences += withdrawn.differences(plan.withdrawn_takes, plan.source_key, also_listed=takes)
    return Comparison(takes, {take.pk for _entry, take in listed}, differences, listed_speakers)


def _are_comparable(matches: list[Match]) -> bool:
    if any(match.is_new or not match.is_whole for match in matches):
        return False
    said = [(entry.prompt, entry.spans, entry.speaker_key, entry.licence) for entry in (one.entry for one in matches)]
    return all(one == said[0] for one in said)


def _named_speakers(entries: list[PlanEntry], speakers: SourceSpeakers) -> dict[Speaker, PlanEntry]:
    """The stored speakers, each with an entry. One who was merged into another has that one's details."""
    by_name = {entry.speaker: entry for entry in entries if entry.speaker}
    rows = ((speakers.find_unmerged(entry), entry) for entry in by_name.values())
    return {speaker: entry for speaker, entry in rows if speaker}


@transaction.atomic
def correct(campaign: Campaign, plan: Plan, matches: list[Match], shown: Collection[str]) -> list[Difference]:
    """Apply, all or none, those of the `shown` keys that still differ in the same way, and return them.

    Call it before importing the plan's new recordings, so that a renamed speaker's join the split that they had.
    """
    campaign = campaigns.lock_with_speakers(campaign.pk)
    comparison = compare(campaign, plan, matches, sources.find(campaign, plan))
    speakers = SourceSpeakers(campaign.pk, plan.source_key)
    withdrawn_names = speakers.withdrawn_among(plan.speakers)
    accepted = set(shown)
    applied = []
    for difference in comparison.differences:
        if difference.correct and difference.key in accepted and withdrawn_names.isdisjoint(difference.speakers):
            difference.correct()
            applied.append(difference)
    if applied:
        takes_withdrawn.send(None, campaign=campaign)
        former_speakers = {take.speaker_id for take in comparison.takes.values()}
        for batch in batched(former_speakers, _ROWS_PER_QUERY):
            sources.delete_idle_speakers(Speaker.objects.filter(pk__in=batch))
        # Stored scores count clips by their speakers' splits.
        campaign.evaluations.update(summary={})
    return applied
