"""A stored take that is listed under someone who has withdrawn.

Their rows never stay in a plan, and their recordings are never staged. The plan keeps only the ids of the takes that
those rows match. Correcting one gives it a tombstone under the take's own id, and `arqam.privacy` does the rest.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import partial

from django.utils.translation import gettext as _

from arqam.corpus.intake import matching, sources
from arqam.corpus.intake.corrections.attribution import name_in, says_whose
from arqam.corpus.intake.corrections.difference import Difference
from arqam.corpus.intake.decoding import Decoded, decoding
from arqam.corpus.intake.inputs.input_files import InputFiles
from arqam.corpus.intake.inputs.recordings import Recordings
from arqam.corpus.intake.plans import Plan, PlanEntry
from arqam.corpus.intake.speakers import SourceSpeakers
from arqam.corpus.models import Campaign, Source, Take, Tombstone
from arqam.corpus.takes import copies
from arqam.corpus.takes.indexing import ensure_indexed


def leave_out(campaign: Campaign, files: InputFiles, plan: Plan) -> None:
    """Take whoever has withdrawn out of a plan, and note the stored takes that their rows list. Raises `Refused`."""
    if not Tombstone.objects.exists():
        return
    source = sources.find(campaign, plan)
    speakers = SourceSpeakers(campaign.pk, plan.source_key)
    theirs = list(filter(speakers.has_withdrawn, plan.entries))
    plan.leave_out(theirs, names=speakers.withdrawn_among(plan.mentioned_speakers))
    if source is None:
        return
    recordings = Recordings(files)
    listed = _stored_takes(recordings, theirs, source)
    takes = {take for entry, take in listed if says_whose(entry, take)}
    if not takes:
        return
    # Rows that disagree correct nothing: a note that two people sent to a chat is listed under both.
    holders = {take.speaker for take in takes}
    one_entry_each = {entry.speaker_key: entry for entry in plan.entries}
    holder_keys = {key for key, entry in one_entry_each.items() if speakers.find(entry) in holders}
    holders_entries = [entry for entry in plan.entries if entry.speaker_key in holder_keys]
    takes -= {take for _entry, take in _stored_takes(recordings, holders_entries, source)}
    plan.withdrawn_takes = sorted(str(take.pk) for take in takes)
    ensure_indexed(Take.objects.filter(pk__in=plan.withdrawn_takes))


def _stored_takes(recordings: Recordings, entries: list[PlanEntry], source: Source) -> Iterator[tuple[PlanEntry, Take]]:
    """Each entry with the take of the source that is its whole recording."""
    with decoding(recordings, entries) as results:
        for decoded in results:
            if isinstance(decoded, Decoded):
                same_sound = copies.takes_with_sound(source.campaign_id, decoded.identity)
                if take := matching.stored_take(decoded, same_sound, None, source):
                    yield decoded.entry, take


def differences(take_ids: Iterable[str], scope: str, *, also_listed: Collection[object] = ()) -> Iterator[Difference]:
    """Of those of the takes that are still stored, and that are not among the ids in `also_listed`.

    No line gives the row's place, which may hold the name of whoever withdrew.
    """
    message = _(
        "Their take of “%(label)s” is listed under someone who has withdrawn. "
        "Correcting that deletes it for good, with the models and releases that hold it."
    )
    takes = Take.objects.select_related("campaign", "speaker__source").in_bulk(list(take_ids))
    for take in sorted(takes.values(), key=lambda take: take.created_at):
        if take.pk not in also_listed:
            place = _("Speaker %(speaker)s") % {"speaker": name_in(scope, take.speaker) or "–"}
            line = f"{place}: " + message % {"label": " ".join(take.prompt)}
            yield Difference(line, (take.speaker.name,), (take.pk, "withdrawn"), partial(_give_tombstone, take))


def _give_tombstone(take: Take) -> None:
    copies.store_tombstone(take.campaign, take.pk, copies.keyed_digests_of(Take.objects.filter(pk=take.pk)))
