"""Which sounds and voices a model may have heard, so that none is scored on or released as unheard."""

import uuid
from collections import defaultdict
from collections.abc import Container
from functools import cache

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from arqam.corpus.models import Campaign, Clip, SharedSound, Speaker, Split, Take
from arqam.jobs.batches import batched
from recognizer.audio import Span
from recognizer.catalogue import INSTANT
from recognizer.models.bundle import Bundle, load_starter
from recognizer.models.front_ends import TAGGER_NAMES

# SQLite takes 32,766 parameters in a query.
_DIGESTS_AT_ONCE = 20_000
_TEST_IN_VALIDATION = Q(take__speaker__split=Split.TEST, other__speaker__split=Split.VALIDATION)
_MEASURED_IN_TRAINING = Q(take__speaker__split__in=[Split.VALIDATION, Split.TEST], other__speaker__split=Split.TRAIN)
_IN_A_MORE_EXPOSED_SPLIT = _TEST_IN_VALIDATION | _MEASURED_IN_TRAINING


def heard_by_starters(campaign: Campaign) -> QuerySet[Take]:
    """The takes that hold a recording from the starters' training, in any encoding."""
    return Take.objects.among_few(campaign).filter(stored_fingerprint__starter_digest__gt="")


def speakers_heard_by(bundle: Bundle, campaign: Campaign) -> set[int]:
    """The ids of the speakers with a take that holds a recording of `digests_heard_by` the bundle."""
    return _speakers_with(digests_heard_by(bundle), campaign)


def digests_heard_by(bundle: Bundle) -> frozenset[str]:
    """The shipped recordings that a model learned from. `instant`'s encoder heard the starters', with no labels."""
    return bundle.heard | _starters_digests() if bundle.name == INSTANT else bundle.heard


def speakers_heard_in_training(campaign: Campaign) -> set[int]:
    """The speakers who share a recording with the starters' training, or a word with the campaign's training split."""
    in_training = Q(take__speaker__split=Split.TRAIN)
    return _speakers_with(_starters_digests(), campaign) | speakers_with_words_of(campaign, in_training)


def speakers_with_words_of(campaign: Campaign, chosen: Q) -> set[int]:
    """The ids of the speakers who share a word with the chosen clips, or a whole recording with their speakers."""
    # The campaign is left to the takes, or SQLite would walk all its clips for each shared sound.
    words = Clip.objects.exclude(label="")
    own_word = words.filter(_around("take", "seconds"))
    shared = _shared_with(words.filter(chosen)).alias(in_campaign=F("take__campaign_id") + 0)
    shared = shared.filter(Exists(own_word), in_campaign=campaign.pk)
    return set(shared.values_list("take__speaker_id", flat=True)) | _senders_of_copies(campaign, words.filter(chosen))


def _senders_of_copies(campaign: Campaign, clips: QuerySet[Clip]) -> set[int]:
    """Those who sent the same recording as a speaker of these clips. The later copy was refused, and has no clips."""
    pairs = set(Take.objects.copies().among_few(campaign).values_list("speaker", "duplicate_of__speaker"))
    pairs |= {(second, first) for first, second in pairs}
    with_clips = Speaker.objects.filter(Exists(clips.filter(take__speaker=OuterRef("pk"))))
    heard = with_clips.only("pk").in_bulk({first for first, _second in pairs})
    return {second for first, second in pairs if first in heard}


def splits_with_words_of(take: Take, words: list[Span]) -> set[str]:
    """The splits that already hold one of these words of a take."""
    shared = _shared_with(Clip.objects.exclude(label="")).filter(take=take)
    moments = shared.values_list("seconds", "other__speaker__split")
    return {split for seconds, split in moments if any(word.start <= seconds <= word.end for word in words)}


def copies_across_splits(clips: QuerySet[Clip], *, among: Container[int] | None = None) -> set[int]:
    """The ids of those clips whose sound is also in one of them in a more exposed split. `among` narrows both."""
    shared = SharedSound.objects.filter(_IN_A_MORE_EXPOSED_SPLIT, other__campaign=F("take__campaign"))
    moments = list(shared.values_list("take_id", "seconds", "other_id", "other_seconds"))
    if not moments:
        return set()
    involved = clips.filter(Q(take__in=shared.values("take")) | Q(take__in=shared.values("other")))
    spans: defaultdict[uuid.UUID, dict[int, Span]] = defaultdict(dict)
    for clip_id, take_id, start, end in involved.values_list("pk", "take_id", "start", "end"):
        if among is None or clip_id in among:
            spans[take_id][clip_id] = Span(start, end)

    def clips_at(take_id: uuid.UUID, seconds: float) -> set[int]:
        return {clip_id for clip_id, span in spans[take_id].items() if span.start <= seconds <= span.end}

    copied = set()
    for take_id, seconds, other_id, other_seconds in moments:
        if clips_at(other_id, other_seconds):
            copied |= clips_at(take_id, seconds)
    return copied


def _shared_with(clips: QuerySet[Clip]) -> QuerySet[SharedSound]:
    """The moments that are the same sound as a moment of one of these clips, within one campaign."""
    in_a_clip = Exists(clips.filter(_around("other", "other_seconds")))
    return SharedSound.objects.filter(in_a_clip, other__campaign=F("take__campaign"))


def _around(take: str, seconds: str) -> Q:
    """The clips around the moment that these two fields of a `SharedSound` give."""
    return Q(take=OuterRef(take), start__lte=OuterRef(seconds), end__gte=OuterRef(seconds))


def _speakers_with(digests: frozenset[str], campaign: Campaign) -> set[int]:
    rows = heard_by_starters(campaign).values_list("speaker_id", "stored_fingerprint__starter_digest")
    speakers = {speaker for speaker, digest in rows if digest in digests}
    for batch in batched(digests, _DIGESTS_AT_ONCE):
        speakers.update(Take.objects.among_few(campaign).filter(digest__in=batch).values_list("speaker_id", flat=True))
    return speakers


@cache
def _starters_digests() -> frozenset[str]:
    return frozenset().union(*(load_starter(name).heard for name in TAGGER_NAMES))
