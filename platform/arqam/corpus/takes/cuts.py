"""Cutting a recording into clips with its campaign's model. Nothing here is stored."""

from dataclasses import asdict, dataclass

from arqam.corpus.live import cutting_model, load_model
from arqam.corpus.models import Campaign, Take
from arqam.corpus.takes import files
from recognizer.audio import Audio, Span
from recognizer.segmentation.notes import Note, NoteClip, process_labelled_note, process_note, process_word


@dataclass(frozen=True)
class CutNote:
    """A processed recording, with the id of the model that cut it, if any did, and each clip's packed MFCCs."""

    note: Note
    model_id: str
    mfccs: list[bytes]


class Cutter:
    """Holds the model that a campaign cuts with at this moment. Making one may raise `ModelUnavailable`."""

    def __init__(self, campaign: Campaign) -> None:
        model_ref = cutting_model(campaign)
        self._model = load_model(model_ref) if model_ref else None
        self._model_id = model_ref.id if model_ref else ""

    def cut(self, take: Take, audio: Audio) -> CutNote:
        """Raises `UnusableAudio`. The take need not be stored yet."""
        if take.given_spans:
            labelled_spans = [(word, Span(*span)) for word, span in zip(take.prompt, take.given_spans, strict=True)]
            note = process_labelled_note(audio, labelled_spans, self._model)
        elif take.already_cut:
            note = process_word(audio, take.prompt[0], self._model)
        else:
            note = process_note(audio, take.prompt, self._model, shown_at=take.shown_at)
        return CutNote(note, self._model_id, [files.pack_mfcc(clip.mfcc()) for clip in note.clips])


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
