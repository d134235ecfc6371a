"""Whole strings, which a release holds beside the clips that were cut from them."""

import uuid
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from django.db.models import QuerySet

from arqam.corpus.models import Approver, Campaign, Clip, ClipStatus, Take
from arqam.releases.contents import ClipInfo
from arqam.storage.spilling import SpilledList

FOLDER = "utterances"


def gather(campaign: Campaign, released: Iterable[ClipInfo]) -> SpilledList[ClipInfo]:
    """Each string whose words are all released, from its first word to its last, under the id of its first.

    A string with any other sound between those is left out, since its transcript would not say so.
    """
    strings = campaign.takes.filter(is_string=True)
    speaker_ids = set(strings.values_list("speaker", flat=True).distinct())
    whole = SpilledList[ClipInfo]()
    for speaker_id, spoken in groupby(released, lambda clip: clip.speaker.pk):
        if speaker_id in speaker_ids:
            for string in _of_one_speaker(Take.objects.filter(speaker=speaker_id, is_string=True), spoken):
                whole.append(string)
    return whole


def _of_one_speaker(strings: QuerySet[Take], released: Iterable[ClipInfo]) -> list[ClipInfo]:
    lengths = {take_id: len(prompt) for take_id, prompt in strings.values_list("pk", "prompt")}
    words: dict[uuid.UUID, list[ClipInfo]] = defaultdict(list)
    for clip in released:
        if clip.take_id in lengths:
            words[clip.take_id].append(clip)
    whole = {take_id: _joined(clips) for take_id, clips in words.items() if len(clips) >= lengths[take_id]}
    released_ids = {clip.pk for clips in words.values() for clip in clips}
    sounds = Clip.objects.filter(take__in=strings).exclude(status=ClipStatus.REPLACED).order_by()
    for clip_id, take_id, start, end in sounds.values_list("pk", "take", "start", "end"):
        string = whole.get(take_id)
        if string and clip_id not in released_ids and string.start < (start + end) / 2 < string.end:
            del whole[take_id]
    return sorted(whole.values(), key=lambda string: string.pk)


def _joined(clips: list[ClipInfo]) -> ClipInfo:
    in_order = sorted(clips, key=lambda clip: clip.start)
    first = in_order[0]
    by_machine = any(clip.approved_by == Approver.MACHINE for clip in clips)
    return first._replace(
        end=max(clip.end for clip in clips),
        label=" ".join(clip.label for clip in in_order),
        approved_by=Approver.MACHINE.value if by_machine else first.approved_by,
    )
