"""Everything that is derived from one recording. Its stages are, in order:

1. `analyse` computes the spectrum and the noise floor, which stages 2 and 3 are given.
2. `segment` finds the words, matches them to the prompt, and gives each its margins.
3. `QualityMeter` measures each clip and the whole note, which gives their flags.
4. `Note.denoised` and `NoteClip.mfcc` make what is stored, for a caller that asks.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from recognizer.audio import Audio, Floats, Span
from recognizer.audio.wav import normalise
from recognizer.dsp.activity import word_extent, word_extent_in_spectrum
from recognizer.dsp.analysis import Analysis, analyse
from recognizer.dsp.denoising import denoise
from recognizer.dsp.quality import Quality, QualityMeter
from recognizer.flags import Flag
from recognizer.mfcc import mfcc
from recognizer.models.model import Model
from recognizer.segmentation.splitting import Cut, Segmentation, require_sound, segment, with_prediction


@dataclass(frozen=True, eq=False)
class NoteClip:
    """One cut of a note, with its quality and its sound."""

    cut: Cut
    quality: Quality
    audio: Audio

    def mfcc(self) -> Floats:
        """The MFCCs of the levelled clip, with shape (frames, 40)."""
        return mfcc(normalise(self.audio))


@dataclass(frozen=True, eq=False)
class Note:
    """A processed recording. `missing` lists the words of the prompt that it lacks."""

    audio: Audio
    clips: list[NoteClip]
    missing: list[str]
    quality: Quality
    flags: list[Flag]

    def denoised(self) -> Audio:
        """The recording without its steady noise, for people. A model is more accurate on the sound as recorded."""
        return denoise(self.audio, [clip.cut.word for clip in self.clips])


def process_note(audio: Audio, prompt: Sequence[str], model: Model | None, *, shown_at: Sequence[float] = ()) -> Note:
    """Cuts a recording of `prompt` into clips, and measures them. Raises `Silent`, `NoSpeech` or `BadPrompt`.

    `shown_at` is when the recording page showed each word of the prompt, in seconds from the start.
    """
    analysis = analyse(audio)
    segmentation = segment(analysis, prompt, model, shown_at=shown_at)
    return _measure_note(analysis, segmentation)


def process_word(audio: Audio, label: str, model: Model | None) -> Note:
    """Measures a recording that is already one labelled word, and keeps it whole. Raises `Silent`."""
    require_sound(audio)
    analysis = analyse(audio)
    cut = _manual_cut(label, Span(0, audio.seconds), word_extent_in_spectrum(analysis.power))
    segmentation = Segmentation([with_prediction(analysis, cut, model)], missing=[])
    return _measure_note(analysis, segmentation)


def process_labelled_note(audio: Audio, labelled_spans: Sequence[tuple[str, Span]], model: Model | None) -> Note:
    """Measures a note that came with its words' labels and edges, which the model only checks. Raises `Silent`."""
    require_sound(audio)
    analysis = analyse(audio)
    cuts = [_manual_cut(label, span, word_extent(audio.cut(span))) for label, span in labelled_spans]
    segmentation = Segmentation([with_prediction(analysis, cut, model) for cut in cuts], missing=[])
    return _measure_note(analysis, segmentation)


def process_manual_cuts(audio: Audio, labelled_spans: Sequence[tuple[str | None, Span]]) -> list[NoteClip]:
    """Measures the clips of a note whose labels and edges all come from a person."""
    cuts = [_manual_cut(label, span, word_extent(audio.cut(span))) for label, span in labelled_spans]
    meter = QualityMeter(analyse(audio), [cut.word for cut in cuts])
    return [_measure_clip(audio, cut, meter) for cut in cuts]


def _manual_cut(label: str | None, span: Span, extent: Span) -> Cut:
    """`extent` is where the word lies, counted from the start of `span`."""
    word = Span(span.start + extent.start, min(span.end, span.start + extent.end))
    return Cut(label, span, word)


def _measure_note(analysis: Analysis, segmentation: Segmentation) -> Note:
    all_words = [cut.word for cut in segmentation.cuts]
    labelled_words = [cut.word for cut in segmentation.cuts if cut.label]
    meter = QualityMeter(analysis, all_words)
    clips = [_measure_clip(analysis.audio, cut, meter) for cut in segmentation.cuts]
    quality = clips[0].quality if len(clips) == 1 else meter.measure(labelled_words or all_words)
    flags = set(quality.flags)
    for clip in clips:
        flags.update(clip.cut.flags)
    if segmentation.missing:
        flags.add(Flag.MISSING)
    return Note(analysis.audio, clips, segmentation.missing, quality, sorted(flags))


def _measure_clip(audio: Audio, cut: Cut, meter: QualityMeter) -> NoteClip:
    quality = meter.measure([cut.word])
    flags = list(cut.flags)
    if Flag.STRAY not in cut.flags:
        flags += quality.flags
    if audio.truncated:
        flags.append(Flag.TRUNCATED)
    return NoteClip(replace(cut, flags=tuple(flags)), quality, audio.cut(cut.span))
