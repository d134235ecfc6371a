"""Storing cut takes: refusing copies, placing new speakers, and making the clips' rows.

A worker and an import both file through `Filing`.
"""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import F, Q
from django.utils import timezone

from arqam.corpus.models import Approver, Campaign, Clip, ClipFeatures, ClipStatus, Split, Take
from arqam.corpus.review import queue
from arqam.corpus.review.approval import approve_without_review
from arqam.corpus.speakers import assign_split
from arqam.corpus.studies import completion
from arqam.corpus.takes import copies, exposure, fingerprint_index
from arqam.corpus.takes.cuts import CutNote
from arqam.corpus.words.respellings import Respeller
from arqam.errors import ErrorCode
from arqam.jobs import leases
from arqam.jobs.models import JobStatus
from recognizer.audio import Span

# The columns of a take that filing fills.
_RESULTS = ("model", "missing", "quality", "flags", "words", "needs_review", "priority")


@dataclass(frozen=True)
class CutTake:
    """A take that is ready to be filed."""

    take: Take
    cut: CutNote
    identity: fingerprint_index.Identity


class Filing:
    """Files a campaign's takes. Make it inside one transaction, once their speakers are locked.

    Each take's `speaker` must have been read since then.
    """

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        # A word may have been respelled while a note was being cut.
        self.respelled = Respeller(campaign)

    def finish(self, ready: CutTake, *, heard_in: Collection[str] = ()) -> None:
        """End a claimed take that is no copy, unless it has been given to another worker.

        `heard_in` has the splits that hold some of its words already.
        """
        take = ready.take
        clips = self._fill(ready, heard_in)
        if leases.finish(take, JobStatus.DONE, **{name: getattr(take, name) for name in _RESULTS}):
            _store_clips(clips, ready.cut.mfccs)
            if take.redo_of_id:
                _retire_redone(take, {clip.label for clip in clips if clip.label})
            completion.note_finish(take.speaker)

    def finish_or_refuse(self, ready: CutTake) -> None:
        """End a claimed take that may share sound with others. Call with the campaign and all its speakers locked."""
        take = ready.take
        overlaps = copies.index(take, ready.identity)
        same_sound = copies.whole_copies(take.campaign_id, ready.identity, overlaps)
        if first := next((other for other in same_sound if other.status == JobStatus.DONE and other != take), None):
            message = "The same recording is already in the corpus."
            leases.finish(take, JobStatus.REFUSED, error=message, error_code=ErrorCode.DUPLICATE, duplicate_of=first)
            return
        words = [Span(clip["start"], clip["end"]) for clip in ready.cut.clips if clip["label"]]
        self.finish(ready, heard_in=exposure.splits_with_words_of(take, words))

    def create_finished(self, batch: list[CutTake]) -> None:
        """Store new takes as finished. They must share no sound with each other, nor with any that is stored."""
        clips = [clip for ready in batch for clip in self._fill(ready)]
        takes = [ready.take for ready in batch]
        for take in takes:
            take.status = JobStatus.DONE
            take.finished_at = timezone.now()
        Take.objects.bulk_create(takes)
        fingerprint_index.add({ready.take: ready.identity for ready in batch})
        _store_clips(clips, [mfcc for ready in batch for mfcc in ready.cut.mfccs])
        for speaker in {take.speaker for take in takes}:
            completion.note_finish(speaker)

    def _fill(self, ready: CutTake, heard_in: Collection[str] = ()) -> list[Clip]:
        """Give the speaker a split and the take its `_RESULTS`, and return its clips. Only the split is saved."""
        take = ready.take
        cut = ready.cut
        assign_split(take.speaker, heard_in={Split.TRAIN} if ready.identity.starter_digest else heard_in)
        take.campaign = take.speaker.campaign = self._campaign
        take.model = cut.model_id
        take.missing = list(map(self.respelled, cut.missing))
        take.quality = cut.quality
        take.flags = cut.flags
        take.words = cut.words
        clips = [Clip(take=take, campaign=self._campaign, **fields) for fields in cut.clips]
        for clip in clips:
            clip.label = clip.label and self.respelled(clip.label)
            clip.heard = clip.heard and self.respelled(clip.heard)
        approve_without_review(self._campaign, take.speaker, take, clips)
        for name, value in queue.place_in_queue(take, clips).items():
            setattr(take, name, value)
        return clips


def _store_clips(clips: list[Clip], mfccs: list[bytes]) -> None:
    Clip.objects.bulk_create(clips)
    ClipFeatures.objects.bulk_create(
        ClipFeatures(clip=clip, mfcc=mfcc) for clip, mfcc in zip(clips, mfccs, strict=True)
    )


def _retire_redone(redo: Take, labels: set[str]) -> None:
    """Marks as replaced the earlier clips of words that the redo really holds, unless a reviewer has decided them.

    A string is replaced whole.
    """
    assert redo.redo_of is not None
    for earlier in [redo.redo_of, *redo.redo_of.redos.filter(created_at__lt=redo.created_at)]:
        undecided = Clip.objects.filter(Q(status=ClipStatus.PENDING) | Q(approver=Approver.MACHINE), take=earlier)
        redone = undecided if redo.is_string else undecided.filter(label__in=labels)
        if redone.update(status=ClipStatus.REPLACED, approver=""):
            Take.objects.filter(pk=earlier.pk).update(revision=F("revision") + 1)
            queue.refresh(earlier.id)
