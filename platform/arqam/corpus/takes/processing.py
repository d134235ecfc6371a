"""The audio worker's job: from a stored take to its clips."""

import uuid
from dataclasses import asdict, astuple, replace
from typing import Any

from django.db import transaction
from django.db.models import F, Q

from arqam.corpus import campaigns
from arqam.corpus.live import cutting_model, load_model
from arqam.corpus.models import Approver, Clip, ClipFeatures, ClipStatus, Speaker, Split, Take
from arqam.corpus.review import queue
from arqam.corpus.review.approval import approve_without_review
from arqam.corpus.speakers import assign_split
from arqam.corpus.studies import completion
from arqam.corpus.takes import copies, exposure, files, fingerprint_index, wav_cache
from arqam.corpus.words.respellings import Respeller
from arqam.errors import ErrorCode
from arqam.jobs import leases
from arqam.jobs.models import JobStatus
from recognizer.audio import Span
from recognizer.errors import ModelUnavailable, UnusableAudio
from recognizer.segmentation.notes import Note, NoteClip, process_labelled_note, process_note, process_word


def process_take(take_id: uuid.UUID | str) -> None:
    """Cuts a queued take into clips and stores them, or records why not. Does nothing if another worker has it."""
    with leases.claimed(Take, take_id) as take:
        if take is None:
            return
        try:
            note, model_id = _process_recording(take)
        except (UnusableAudio, ModelUnavailable) as error:
            status = JobStatus.REFUSED if isinstance(error, UnusableAudio) else JobStatus.FAILED
            leases.finish(take, status, error=str(error), error_code=error.code)
            return
        mfccs = [files.pack_mfcc(clip.mfcc()) for clip in note.clips]
        _store(take, note, model_id, mfccs, copies.identify(note.audio))
        wav_cache.fill(take.id, note.audio)


def cut_again(take: Take, **fields: Any) -> None:
    """Replaces a take's clips, and queues it to be cut afresh with these fields. Call with the campaign locked."""
    take.clips.update(status=ClipStatus.REPLACED, approver="")
    queued = {"status": JobStatus.QUEUED, "attempts": 0, "due_at": leases.lease_end(), "error": "", "error_code": ""}
    Take.objects.filter(pk=take.pk).update(**queued, needs_review=False, revision=F("revision") + 1, **fields)


def _process_recording(take: Take) -> tuple[Note, str]:
    """The processed note, and the id of the model that cut it, if any did."""
    model_ref = cutting_model(take.campaign)
    model = load_model(model_ref) if model_ref else None
    audio = files.original_audio(take.id)
    if take.given_spans:
        labelled_spans = [(word, Span(*span)) for word, span in zip(take.prompt, take.given_spans, strict=True)]
        note = process_labelled_note(audio, labelled_spans, model)
    elif take.already_cut:
        note = process_word(audio, take.prompt[0], model)
    else:
        note = process_note(audio, take.prompt, model, shown_at=take.shown_at)
    return note, model_ref.id if model_ref else ""


@transaction.atomic
def _store(take: Take, note: Note, model_id: str, mfccs: list[bytes], identity: copies.Identity) -> None:
    campaign = campaigns.lock(take.campaign_id)
    take.campaign = campaign
    note = _respelled(note, Respeller(campaign))
    speaker = Speaker.objects.filter(takes=take).first()
    if speaker is None:
        # It was withdrawn meanwhile.
        return
    first = _index_and_find_first_copy(take, identity)
    if first:
        message = "The same recording is already in the corpus."
        leases.finish(take, JobStatus.REFUSED, error=message, error_code=ErrorCode.DUPLICATE, duplicate_of=first)
        return
    assign_split(speaker, heard_in=_splits_that_heard(take, note))
    take.speaker = speaker
    take.flags = note.flags
    take.model = model_id
    clips = [Clip(take=take, campaign=campaign, **clip_fields(note_clip)) for note_clip in note.clips]
    approve_without_review(campaign, speaker, take, clips)
    take_fields: dict[str, Any] = {
        "model": model_id,
        "missing": note.missing,
        "quality": asdict(note.quality),
        "flags": note.flags,
        "words": [astuple(clip.cut.word) for clip in note.clips],
    }
    still_ours = leases.finish(take, JobStatus.DONE, **take_fields, **queue.place_in_queue(take, clips))
    if not still_ours:
        return
    Clip.objects.bulk_create(clips)
    features = [ClipFeatures(clip=clip, mfcc=mfcc) for clip, mfcc in zip(clips, mfccs, strict=True)]
    ClipFeatures.objects.bulk_create(features)
    if take.redo_of_id:
        _retire_redone(take, {clip.label for clip in clips if clip.label})
    completion.note_finish(speaker)


def _respelled(note: Note, respelled: Respeller) -> Note:
    """A word may have been respelled while the note was being cut."""
    clips = []
    for clip in note.clips:
        label = clip.cut.label and respelled(clip.cut.label)
        heard = clip.cut.heard and respelled(clip.cut.heard)
        clips.append(replace(clip, cut=replace(clip.cut, label=label, heard=heard)))
    return replace(note, clips=clips, missing=list(map(respelled, note.missing)))


def _index_and_find_first_copy(take: Take, identity: copies.Identity) -> Take | None:
    """Adds the take's fingerprint to the index. Returns a finished take with the same sound, if there is one."""
    matches = fingerprint_index.look_up(identity.query)
    same_sound = copies.whole_copies(take.campaign_id, identity, matches)
    finished = (other for other in same_sound if other.status == JobStatus.DONE)
    first = next((other for other in finished if other != take), None)
    fingerprint_index.add(take, identity.fingerprint, identity.starter_digest, matches)
    return first


def _splits_that_heard(take: Take, note: Note) -> set[str]:
    if exposure.heard_by_starters(take.campaign).filter(pk=take.pk).exists():
        return {Split.TRAIN}
    return exposure.splits_with_words_of(take, [clip.cut.span for clip in note.clips if clip.cut.label])


def clip_fields(note_clip: NoteClip) -> dict[str, object]:
    """The columns of a `Clip` that come from processing."""
    cut = note_clip.cut
    return {
        "label": cut.label or "",
        "start": cut.span.start,
        "end": cut.span.end,
        "heard": cut.heard or "",
        "confidence": cut.confidence,
        "quality": asdict(note_clip.quality),
        "flags": list(cut.flags),
    }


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
