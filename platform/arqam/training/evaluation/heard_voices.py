"""Which of a test set's speakers a model is known to have heard. The answers are ids as `Item.speaker` has them."""

from collections.abc import Callable
from contextlib import suppress

from django.db.models import Q

from arqam.corpus.models import Campaign, SharedSound, Split, Take
from arqam.corpus.takes import exposure, files, fingerprint_index
from arqam.training.evaluation import test_sets
from arqam.training.models import Snapshot, TestSet
from recognizer.dsp.fingerprints import Query
from recognizer.models.bundle import Bundle


def in_test_set(
    test_set: TestSet, bundle: Bundle | None, trained_on: Snapshot | None, on_recording: Callable[[], object]
) -> set[int]:
    """`bundle` is None for an outside model, and `trained_on` for any that was not trained on this instance."""
    if test_set.is_outside:
        return _outside(test_set, bundle, trained_on, on_recording) if bundle else set()
    heard = in_campaign(test_set.campaign, bundle)
    if trained_on and trained_on.campaign_id != test_set.campaign_id:
        heard |= _also_in(test_set.campaign, trained_on)
    return heard


def in_campaign(campaign: Campaign, bundle: Bundle | None) -> set[int]:
    """The starters' speakers are left out of every model's validation and test, so that all have the same clips."""
    own = exposure.speakers_heard_by(bundle, campaign) if bundle else set()
    return own | exposure.speakers_heard_in_training(campaign)


def _takes_in_training(snapshot: Snapshot) -> Q:
    """Every take by a speaker whom the snapshot has in training."""
    return Q(speaker__in=snapshot.clips.filter(split=Split.TRAIN).values("clip__take__speaker"))


def _also_in(campaign: Campaign, elsewhere: Snapshot) -> set[int]:
    """The speakers who share a recording with the training speakers of another campaign."""
    trained = Take.objects.filter(_takes_in_training(elsewhere))
    shared = SharedSound.objects.filter(other__in=trained).values("take")
    copies = campaign.takes.filter(Q(pk__in=shared) | Q(digest__in=trained.values("digest")))
    return set(copies.values_list("speaker_id", flat=True))


def _outside(
    test_set: TestSet, bundle: Bundle, trained_on: Snapshot | None, on_recording: Callable[[], object]
) -> set[int]:
    """One recording that the model learned from, in any encoding, marks all of its speaker's."""
    trained = (
        dict(Take.objects.filter(_takes_in_training(trained_on)).values_list("pk", "digest")) if trained_on else {}
    )
    digests = exposure.digests_heard_by(bundle) | set(trained.values())
    recordings = list(test_sets.recordings(test_set))
    heard = {one.speaker_id for one in recordings if not digests.isdisjoint([one.digest, one.starter_digest])}
    for recording in recordings if trained else []:
        if recording.speaker_id in heard:
            continue
        on_recording()
        with suppress(files.TakeDeleted):
            overlaps = fingerprint_index.look_up(Query(test_sets.outside_audio(recording)))
            if not trained.keys().isdisjoint(overlaps):
                heard.add(recording.speaker_id)
    return {-speaker_id for speaker_id in heard}
