"""Everything that is derived from one recording, with the stages in one place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from recognizer.audio import Audio, Floats, Span
from recognizer.audio.wav import normalise
from recognizer.dsp.activity import word_extent
from recognizer.dsp.denoising import denoise
from recognizer.dsp.quality import Meter, Quality
from recognizer.flags import Flag
from recognizer.mfcc import mfcc
from recognizer.models.model import Model
from recognizer.segmentation.splitting import Cut, Segmentation, require_sound, split, with_opinion


@dataclass(frozen=True, eq=False)
class NoteClip:
    cut: Cut
    quality: Quality
    audio: Audio

    def mfcc(self) -> Floats:
        return mfcc(normalise(self.audio))


@dataclass(frozen=True, eq=False)
class Note:
    audio: Audio
    clips: list[NoteClip]
    missing: list[str]
    quality: Quality
    flags: list[Flag]

    def denoised(self) -> Audio:
        return denoise(self.audio, [clip.cut.word for clip in self.clips])


def process_note(audio: Audio, prompt: Sequence[str], model: Model | None, *, shown_at: Sequence[float] = ()) -> Note:
    """The model hears the note as recorded: it is more accurate on that than on the denoised sound.

    `shown_at` is when the recording page showed each word of the prompt, in seconds from the start.
    """
    return _assess(audio, split(audio, prompt, model, shown_at=shown_at))


def process_word(audio: Audio, label: str, model: Model | None) -> Note:
    """For a recording that is already one labelled word. It is kept whole."""
    require_sound(audio)
    return _assess(audio, Segmentation([cut_as_told(audio, Span(0, audio.seconds), label, model)], []))


def cut_as_told(audio: Audio, span: Span, label: str | None, model: Model | None) -> Cut:
    """A clip whose edges and label come from a person. The model only gives its opinion."""
    piece = audio.cut(span)
    extent = word_extent(piece)
    cut = Cut(label, span, Span(span.start + extent.start, min(span.end, span.start + extent.end)))
    return with_opinion(audio, cut, model)


def describe_clip(audio: Audio, cut: Cut, meter: Meter) -> NoteClip:
    quality = meter.measure([cut.word])
    faults = () if Flag.STRAY in cut.flags else tuple(quality.flags)
    if audio.truncated:
        faults = (*faults, Flag.TRUNCATED)
    return NoteClip(replace(cut, flags=(*cut.flags, *faults)), quality, audio.cut(cut.span))


def _assess(audio: Audio, found: Segmentation) -> Note:
    words = [cut.word for cut in found.cuts]
    meter = Meter(audio, words)
    clips = [describe_clip(audio, cut, meter) for cut in found.cuts]
    quality = meter.measure([cut.word for cut in found.cuts if cut.label] or words)
    flags = {*quality.flags, *(flag for clip in clips for flag in clip.cut.flags)}
    if found.missing:
        flags.add(Flag.MISSING)
    return Note(audio, clips, found.missing, quality, sorted(flags))
