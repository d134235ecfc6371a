"""Saving and undoing reviewers' decisions."""

import enum
import hashlib
import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from arqam.accounts.models import User
from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, Clip, ClipStatus, RejectReason, Review, Speaker, Take, Vote
from arqam.corpus.review import edges, queue, votes
from arqam.errors import ErrorCode, Refused
from recognizer.audio import Audio, Span
from recognizer.flags import Flag

_REVIEWED_FIELDS = (
    "label",
    "start",
    "end",
    "status",
    "approver",
    "reject_reason",
    "heard",
    "confidence",
    "flags",
    "quality",
    "suspicion",
)
_REPLACED = {"status": ClipStatus.REPLACED, "approver": ""}


@dataclass(frozen=True)
class Decision:
    """A clip as the reviewer left it. With no `clip_id` it is new. It is rejected if it has a reason or no label."""

    clip_id: int | None
    label: str
    span: Span
    reason: str = ""

    @property
    def verdict(self) -> str:
        """The label that is voted for, or nothing for a rejection."""
        return "" if self.reason else self.label

    @property
    def reject_reason(self) -> str:
        if self.verdict:
            return ""
        return self.reason or RejectReason.WRONG_WORD


class Result(enum.Enum):
    """What came of an action on one clip."""

    DONE = enum.auto()
    CHANGED = enum.auto()
    UNLABELLED = enum.auto()
    ALREADY_PENDING = enum.auto()
    REJECTED = enum.auto()
    REPLACED = enum.auto()
    BLOCKED = enum.auto()
    GONE = enum.auto()


def stamp(clip: Clip) -> str:
    """A digest of what a page shows of a clip. It changes with the clip's label, edges or status."""
    shown = f"{clip.label}|{clip.start:.6f}|{clip.end:.6f}|{clip.status}"
    return hashlib.sha256(shown.encode()).hexdigest()[:12]


def save_review(
    take_id: uuid.UUID, reviewer: User, revision: int, decisions: Sequence[Decision], *, removed: Sequence[int] = ()
) -> Review:
    """Saves decisions on a take that is still at `revision`. Clips that they do not name are left as they are.

    The same decisions, sent again, get the review that they made the first time.
    """
    spans = {decision.clip_id: decision.span for decision in decisions}
    audio = edges.audio_if_moving(take_id, spans)
    with transaction.atomic():
        take = _lock_existing(take_id)
        if take.revision != revision:
            return _earlier_save(take, reviewer, revision, decisions, removed)
        clips = take.clips.in_bulk()
        _check(take, clips, decisions, removed)
        Take.objects.filter(pk=take_id).update(held_until=None)
        return _save(take, clips, reviewer, decisions, removed=removed, audio=audio)


def decide_clips(
    campaign: Campaign, reviewer: User, stamps: dict[int, str], *, label: str | None = None, reason: str = ""
) -> dict[int, Result]:
    """Votes on each clip that still has its `stamp`, whatever has happened to the rest of its take.

    With a `reason` the vote is to reject. Otherwise it is for `label`, or for the clip's own if that is None.
    """
    _check_choice(campaign, label or "", reason)
    by_take: dict[uuid.UUID, dict[int, str]] = defaultdict(dict)
    for clip_id, take_id in campaign.clips.filter(pk__in=stamps).values_list("pk", "take_id"):
        by_take[take_id][clip_id] = stamps[clip_id]
    results = dict.fromkeys(stamps, Result.GONE)
    for take_id, take_stamps in by_take.items():
        results |= _decide_in_take(campaign, take_id, reviewer, take_stamps, label, reason)
    return results


def undo(review: Review) -> None:
    """Restores a take that nothing has changed since. The review is kept, marked as undone. Twice is once."""
    spans: dict[int | None, Span] = {int(pk): _span_in(state) for pk, state in review.before.items()}
    audio = edges.audio_if_moving(review.take_id, spans)
    with transaction.atomic():
        take = _lock_existing(review.take_id)
        newly_undone = take.reviews.filter(pk=review.pk, undone_at=None).update(undone_at=timezone.now())
        if not newly_undone:
            return
        if take.revision != review.revision:
            raise Refused(_("That take has changed since you saved it, so nothing was undone."), ErrorCode.CONFLICT)
        clips = list(take.clips.all())
        moved = [clip for clip in clips if clip.span != spans.get(clip.pk, clip.span)]
        for clip in clips:
            _set(clip, review.before.get(str(clip.pk), _REPLACED))
        edges.remeasure(audio, clips, moved)
        _commit(take, clips)


@transaction.atomic
def send_back(clip: Clip, reviewer: User, *, label: str | None = None) -> Result:
    """Withdraws the approval of a clip that still has `label`, and puts it near the head of the queue."""
    take = _lock(clip.take_id)
    if take is None:
        return Result.GONE
    if Take.objects.blocked().filter(pk=take.pk).exists():
        return Result.BLOCKED
    clips = take.clips.in_bulk()
    doubted = clips[clip.pk]
    match doubted.status:
        case ClipStatus.PENDING:
            return Result.ALREADY_PENDING
        case ClipStatus.REJECTED:
            return Result.REJECTED
        case ClipStatus.REPLACED:
            return Result.REPLACED
    if label not in (None, doubted.label):
        return Result.CHANGED
    before = _states(clips)
    _reopen(doubted)
    doubted.flags = sorted({*doubted.flags, Flag.DOUBTFUL})
    doubted.votes.update(set_aside=True)
    Review.objects.create(take=take, reviewer=reviewer, before=before, after=_states(clips), revision=take.revision + 1)
    _commit(take, [doubted])
    return Result.DONE


def _lock(take_id: uuid.UUID) -> Take | None:
    """Locks the take's campaign and speaker, and returns the take as it then is."""
    takes = Take.objects.filter(pk=take_id)
    for campaign_id in takes.values_list("campaign_id", flat=True):
        campaigns.lock(campaign_id)
        # Their redo may be replacing its clips.
        campaigns.lock_speakers(Speaker.objects.filter(takes=take_id))
    return takes.select_related("campaign").first()


def _lock_existing(take_id: uuid.UUID) -> Take:
    if take := _lock(take_id):
        return take
    raise deleted_take()


def deleted_take() -> Refused:
    """The refusal for an action on a take whose speaker has withdrawn."""
    return Refused(_("That take has been deleted, so nothing was changed."), ErrorCode.UNKNOWN_TAKE)


def _earlier_save(
    take: Take, reviewer: User, revision: int, decisions: Sequence[Decision], removed: Sequence[int]
) -> Review:
    """The review that these very decisions made when they were first sent. With none, they are a conflict."""
    since = take.reviews.filter(revision__gt=revision)
    review = since.filter(reviewer=reviewer, revision=revision + 1, undone_at=None).first()
    if review and _was_made_by(review, decisions, removed):
        return review
    if set(since.values_list("reviewer", flat=True)) == {reviewer.pk}:
        raise Refused(_("You had already saved this take, so these later changes were not saved."), ErrorCode.CONFLICT)
    raise Refused(_("Someone else changed this take first, so your decision was not saved."), ErrorCode.CONFLICT)


def _was_made_by(review: Review, decisions: Sequence[Decision], removed: Sequence[int]) -> bool:
    saved = []
    for vote in review.votes.order_by("pk"):
        after = review.after[str(vote.clip_id)]
        clip_id = vote.clip_id if str(vote.clip_id) in review.before else None
        saved.append((clip_id, vote.label, vote.reason, _span_in(after)))
    sent = [(decision.clip_id, decision.verdict, decision.reject_reason, decision.span) for decision in decisions]
    if saved != sent:
        return False
    return _replaced(review.after) == _replaced(review.before) | set(removed)


def _replaced(states: dict[str, dict[str, Any]]) -> set[int]:
    return {int(pk) for pk, state in states.items() if state["status"] == ClipStatus.REPLACED}


@transaction.atomic
def _decide_in_take(
    campaign: Campaign, take_id: uuid.UUID, reviewer: User, stamps: dict[int, str], label: str | None, reason: str
) -> dict[int, Result]:
    take = _lock(take_id)
    if take is None:
        return {}
    clips = take.clips.in_bulk()
    results = {}
    decisions = []
    for clip_id, shown_stamp in stamps.items():
        clip = clips[clip_id]
        decision = Decision(clip_id, clip.label if label is None else label, clip.span, reason)
        if clip.status == ClipStatus.REPLACED:
            results[clip_id] = Result.REPLACED
        elif not reason and decision.label not in take.campaign.labels:
            results[clip_id] = Result.UNLABELLED
        elif _is_repeat(take.campaign, clip, reviewer, decision):
            results[clip_id] = Result.DONE
        elif stamp(clip) != shown_stamp:
            results[clip_id] = Result.CHANGED
        else:
            results[clip_id] = Result.DONE
            decisions.append(decision)
    if decisions:
        _save(take, clips, reviewer, decisions)
    return results


def _is_repeat(campaign: Campaign, clip: Clip, reviewer: User, decision: Decision) -> bool:
    """Whether the reviewer has cast this vote already, and casting it again would change nothing."""
    last = clip.votes.standing().filter(review__reviewer=reviewer).order_by("pk").last()
    if last is None:
        return False
    if (last.label, last.reason) != (decision.verdict, decision.reject_reason):
        return False
    if clip.status == ClipStatus.PENDING:
        return votes.needed(campaign) > 1
    return votes.is_decided_as(clip, decision.verdict)


def _check(take: Take, clips: dict[int, Clip], decisions: Sequence[Decision], removed: Sequence[int]) -> None:
    named = [decision.clip_id for decision in decisions if decision.clip_id] + list(removed)
    names_a_clip_twice = len(named) != len(set(named))
    names_an_unknown_clip = not set(named) <= set(clips)
    if names_a_clip_twice or names_an_unknown_clip:
        raise Refused(_("The page is out of date. Reload it and try again."))
    if any(clips[clip_id].status == ClipStatus.REPLACED for clip_id in named):
        raise Refused(_("A clip that has been replaced cannot be reviewed."), ErrorCode.CONFLICT)
    for decision in decisions:
        _check_choice(take.campaign, decision.label, decision.reason)
        if _moves(decision, clips):
            edges.check_span(decision.span, take)
    if any(_rejects_by_omission(decision, clips) for decision in decisions):
        raise Refused(_("Some of these sounds have no word yet. Give each its word, or reject it."))


def _rejects_by_omission(decision: Decision, clips: dict[int, Clip]) -> bool:
    """A sound that a model left unlabelled is a stray. One that a miscount did is most likely a word."""
    if decision.clip_id is None or decision.label or decision.reason:
        return False
    return Flag.MISCOUNT in clips[decision.clip_id].flags


def _check_choice(campaign: Campaign, label: str, reason: str) -> None:
    known_label = label in ("", *campaign.labels)
    known_reason = reason in ("", *RejectReason.values)
    if not (known_label and known_reason):
        raise Refused(_("That label or reason is not one of this campaign's."))


def _moves(decision: Decision, clips: dict[int, Clip]) -> bool:
    return decision.clip_id is None or clips[decision.clip_id].span != decision.span


def _save(
    take: Take,
    clips: dict[int, Clip],
    reviewer: User,
    decisions: Sequence[Decision],
    *,
    removed: Sequence[int] = (),
    audio: Audio | None = None,
) -> Review:
    review = Review.objects.create(
        take=take, reviewer=reviewer, before=_states(clips), after={}, revision=take.revision + 1
    )
    moved = []
    for decision in decisions:
        clip = clips[decision.clip_id] if decision.clip_id else _new_clip(take, decision)
        clips[clip.pk] = clip
        if _moves(decision, clips):
            _set(clip, {"start": decision.span.start, "end": decision.span.end})
            moved.append(clip)
        _cast_vote(review, clip, decision)
    for clip_id in removed:
        _set(clips[clip_id], _REPLACED)
    for clip, fields in edges.remeasure(audio, list(clips.values()), moved).items():
        _set(clip, fields)
    review.after = _states(clips)
    review.save(update_fields=["after"])
    _commit(take, list(clips.values()))
    return review


def _states(clips: dict[int, Clip]) -> dict[str, dict[str, Any]]:
    """What a review keeps of each clip, by its id, so that it can be undone."""
    return {str(pk): {name: getattr(clip, name) for name in _REVIEWED_FIELDS} for pk, clip in clips.items()}


def _span_in(state: dict[str, Any]) -> Span:
    return Span(state["start"], state["end"])


def _new_clip(take: Take, decision: Decision) -> Clip:
    span = decision.span
    return Clip.objects.create(take=take, campaign=take.campaign, label=decision.label, start=span.start, end=span.end)


def _cast_vote(review: Review, clip: Clip, decision: Decision) -> None:
    """Records a vote, and decides the clip if that is enough.

    Where two must agree, a lone vote leaves the label as it was, so that the next reviewer judges afresh.
    """
    Vote.objects.create(review=review, clip=clip, label=decision.verdict, reason=decision.reject_reason)
    latest = votes.latest_of_each(clip.votes.standing().select_related("review"))
    if vote := votes.deciding(review.take.campaign, latest):
        # A rejected clip can be relabelled too, and its vote holds no label.
        _set(clip, votes.relabelled_fields(clip, decision.label))
        _set(clip, votes.decided_fields(clip, vote))
    elif not votes.is_decided_as(clip, decision.verdict):
        _reopen(clip)


def _reopen(clip: Clip) -> None:
    _set(clip, {"status": ClipStatus.PENDING, "approver": ""})


def _set(clip: Clip, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        setattr(clip, name, value)


def _commit(take: Take, clips: list[Clip]) -> None:
    Clip.objects.bulk_update(clips, _REVIEWED_FIELDS)
    Take.objects.filter(pk=take.pk).update(revision=F("revision") + 1)
    queue.refresh(take.id)
