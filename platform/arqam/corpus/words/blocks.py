"""Going through a long list in blocks: what a speaker still has to say, and which of it comes next."""

import random
from collections import Counter, defaultdict
from datetime import timedelta

from django.utils import timezone

from arqam.corpus import totals
from arqam.corpus.models import Block, Campaign, Clip, ClipStatus, Speaker
from arqam.jobs.models import JobStatus

# A speaker may not know a picture, or the word may never be found in their recordings.
_MOST_TRIES = 3
# For so long, words that one speaker was given count as recorded, so that people who start together get others.
_RESERVED_FOR = timedelta(minutes=15)


class Tally:
    """How often a speaker has said each word.

    `passes` is how often they have been through their words, and `owed` what the present pass still lacks. Where a
    speaker says only part of the list, they may yet be given `room` words that they have not seen.
    """

    def __init__(self, speaker: Speaker) -> None:
        campaign = speaker.campaign
        times_said = _times_said(speaker) if speaker.pk else {}
        own = {word: times_said[word] for word in campaign.vocabulary if word in times_said}
        self.wanted = campaign.words_wanted
        self.room = max(0, self.wanted - len(own))
        self.passes = 0 if self.room else min(own.values())
        self.owed = {word for word, times in own.items() if times == self.passes}
        self.unseen = {word for word in campaign.vocabulary if word not in own}
        self.said = max(0, self.wanted - self.room - len(self.owed))


def _times_said(speaker: Speaker) -> dict[str, int]:
    """For each word that was shown. A take and its redos are one time, and so are a few tries in vain."""
    tries: Counter[str] = Counter()
    said_in = defaultdict(set)
    takes = speaker.takes.exclude(status=JobStatus.REFUSED).only("prompt", "shown_at", "status", "redo_of", "speaker")
    for take in takes:
        tries.update(take.words_shown)
        # Until it is cut, a take is trusted to hold what it showed.
        if take.status != JobStatus.DONE:
            for word in take.words_shown:
                said_in[word].add(take.redo_of_id or take.pk)
    clips = Clip.objects.filter(take__speaker=speaker).exclude(status=ClipStatus.REPLACED).order_by()
    for word, take_id, redo_of in clips.values_list("label", "take", "take__redo_of"):
        said_in[word].add(redo_of or take_id)
    return {word: max(len(said_in[word]), count // _MOST_TRIES) for word, count in tries.items()}


def next_block(speaker: Speaker) -> list[str]:
    """What is left of the speaker's last block, filled up with the words that have fewest recordings."""
    campaign = speaker.campaign
    tally = Tally(speaker)
    if tally.passes >= campaign.takes_per_speaker:
        return []
    stored = Block.objects.filter(speaker_id=speaker.pk, passes=tally.passes).first()
    last_block = stored.words if stored else []
    size = min(campaign.block_size, len(tally.owed) + tally.room)
    block = _fill([], last_block, tally, size)
    if len(block) < size:
        block = _fill(block, _least_recorded_first(campaign, speaker), tally, size)
    if speaker.pk and block != last_block:
        Block.objects.update_or_create(speaker=speaker, defaults={"words": block, "passes": tally.passes})
    return block


def _fill(block: list[str], candidates: list[str], tally: Tally, size: int) -> list[str]:
    filled = dict.fromkeys(block)
    room = tally.room - len(tally.unseen.intersection(block))
    for word in candidates:
        if word in filled or len(filled) == size:
            continue
        if word in tally.owed:
            filled[word] = None
        elif word in tally.unseen and room:
            filled[word] = None
            room -= 1
    return list(filled)


def _least_recorded_first(campaign: Campaign, speaker: Speaker) -> list[str]:
    """Equals stay in the list's order, unless the campaign shuffles."""
    recordings = Counter(totals.by_word(campaign, ClipStatus.PENDING, ClipStatus.APPROVED))
    given = Block.objects.filter(speaker__campaign=campaign, given_at__gt=timezone.now() - _RESERVED_FOR)
    for words in given.exclude(speaker_id=speaker.pk).values_list("words", flat=True):
        recordings.update(words)
    words = list(campaign.vocabulary)
    if campaign.shuffled:
        random.shuffle(words)
    return sorted(words, key=recordings.__getitem__)
