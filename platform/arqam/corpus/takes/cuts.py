"""Cutting a recording into clips with its campaign's model. Nothing here is stored."""

from dataclasses import asdict, dataclass
from typing import Any

from arqam.corpus.live import cutting_model, model_loader
from arqam.corpus.models import Campaign, Take
from arqam.corpus.takes import files
from recognizer.audio import Audio, Span
from recognizer.flags import Flag
from recognizer.segmentation.notes import NoteClip, process_labelled_note, process_note, process_word


@dataclass(frozen=True)
class CutNote:
    """What is stored of a processed recording. Each list has an item for each clip, but for `missing` and `flags`."""

    clips: list[dict[str, Any]]
    words: list[tuple[float, float]]
    mfccs: list[bytes]
    missing: list[str]
    quality: dict[str, float]
    flags: list[Flag]
    # Empty if no model cut it.
    model_id: str


class Cutter:
    """Cuts with a campaign's model of this moment, in any process. Making one may raise `ModelUnavailable`."""

    def __init__(self, campaign: Campaign) -> None:
        model_ref = cutting_model(campaign)
        self._load_model = model_loader(model_ref) if model_ref else None
        self._model_id = model_ref.id if model_ref else ""

    def cut(self, take: Take, audio: Audio) -> CutNote:
        """Raises `UnusableAudio` or `ModelUnavailable`. The take need not be stored yet."""
        model = self._load_model() if self._load_model else None
        if take.given_spans:
            labelled_spans = [(word, Span(*span)) for word, span in zip(take.prompt, take.given_spans, strict=True)]
            note = process_labelled_note(audio, labelled_spans, model)
        elif take.already_cut:
            note = process_word(audio, take.prompt[0], model)
        else:
            note = process_note(audio, take.prompt, model, shown_at=take.shown_at)
        return CutNote(
            clips=list(map(clip_fields, note.clips)),
            words=[(clip.cut.word.start, clip.cut.word.end) for clip in note.clips],
            mfccs=[files.pack_mfcc(clip.mfcc()) for clip in note.clips],
            missing=note.missing,
            quality=asdict(note.quality),
            flags=note.flags,
            model_id=self._model_id,
        )


def clip_fields(note_clip: NoteClip) -> dict[str, Any]:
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
