"""What it takes for a reviewer to move a clip's edges: the original sound, and new measures and MFCCs."""

import uuid
from typing import Any

from django.utils.translation import gettext as _

from arqam.corpus.models import Clip, ClipFeatures, Take
from arqam.corpus.takes import files
from arqam.corpus.takes.cuts import clip_fields
from arqam.errors import Refused
from recognizer.audio import Audio, Span
from recognizer.segmentation.notes import process_manual_cuts

SHORTEST_CLIP_SECONDS = 0.05
# A browser's idea of where a take ends differs a little from ours.
_OVERSHOOT_SECONDS = 0.005


def check_span(span: Span, take: Take) -> None:
    """Raises `Refused` unless the span can be a clip of the take."""
    inside = span.start >= 0 and span.end <= take.seconds + _OVERSHOOT_SECONDS
    long_enough = span.start <= span.end - SHORTEST_CLIP_SECONDS
    if not (inside and long_enough):
        raise Refused(_("A clip must lie inside its take, and last at least 0.05 seconds."))


def audio_if_moving(take_id: uuid.UUID, spans: dict[int | None, Span]) -> Audio | None:
    """The original, if any clip is to move to its span. Storage may hang, so call this before taking any lock."""
    stored: dict[int | None, Span] = {clip.pk: clip.span for clip in Clip.objects.filter(take_id=take_id)}
    if all(stored.get(clip_id) == span for clip_id, span in spans.items()):
        return None
    try:
        return files.original_audio(take_id)
    except FileNotFoundError:
        return None


def remeasure(audio: Audio | None, clips: list[Clip], moved: list[Clip]) -> dict[Clip, dict[str, Any]]:
    """Stores new MFCCs for those of a take's `clips` that have `moved`, and returns their new fields.

    No model is asked, so `heard` and `confidence` come back empty.
    """
    if not moved:
        return {}
    if audio is None:
        raise Refused(_("The recording is missing from storage, so the edges of its clips cannot be changed."))
    labelled_spans = [(clip.label or None, clip.span) for clip in clips]
    measured = dict(zip(clips, process_manual_cuts(audio, labelled_spans), strict=True))
    for clip in moved:
        ClipFeatures.objects.update_or_create(clip=clip, defaults={"mfcc": files.pack_mfcc(measured[clip].mfcc())})
    return {clip: clip_fields(measured[clip]) for clip in moved}
