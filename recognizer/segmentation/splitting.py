"""Cut a voice note into labelled clips."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from recognizer.audio import Audio, Span
from recognizer.dsp.analysis import Analysis, analyse
from recognizer.errors import BadPrompt, NoSpeech, Silent
from recognizer.flags import Flag
from recognizer.models.head_model import HeadModel
from recognizer.models.model import Model
from recognizer.models.tagger import Tagger
from recognizer.segmentation.alignment import Match, align
from recognizer.segmentation.by_ear import align_by_ear, span_of
from recognizer.segmentation.margins import clip_spans
from recognizer.segmentation.pacing import places_by_count, places_by_time, usable_times
from recognizer.segmentation.sound_only import find_sounds
from recognizer.segmentation.untaught import guesses

MAX_PROMPT_WORDS = 300

_DOUBTFUL_BELOW_PROBABILITY = 0.8
_SURELY_SPEECH_PROBABILITY = 0.95
# Of a prompt's words. With fewer known than this, a model has too little to hold on to.
_LEAST_KNOWN_SHARE = 0.5
# Half of the smallest step of 16-bit sound.
_SILENT_BELOW_PEAK = 2**-16


@dataclass(frozen=True)
class Cut:
    """One clip of a note: `span` is the clip, and `word` the sound inside it.

    `heard` is the model's own answer, and `confidence` its probability for `label`. With no model, both are None,
    as they are for a word that the model was never taught.
    """

    label: str | None
    span: Span
    word: Span
    heard: str | None = None
    confidence: float | None = None
    flags: tuple[Flag, ...] = ()


@dataclass(frozen=True)
class Segmentation:
    """A note's clips in order, and the words of the prompt that it lacks."""

    cuts: list[Cut]
    missing: list[str]


def parse_prompt(text: str) -> list[str]:
    """The words of a prompt, which are separated by commas if there are any, and otherwise by spaces."""
    text = text.replace("،", ",")
    words = text.split(",") if "," in text else text.split()
    return [word.strip() for word in words if word.strip()]


def require_sound(audio: Audio) -> None:
    """Raises `Silent` for digital silence."""
    if audio.peak < _SILENT_BELOW_PEAK:
        raise Silent("The recording is silent. Check that the microphone is not muted.")


def split(audio: Audio, prompt: Sequence[str], model: Model | None, *, shown_at: Sequence[float] = ()) -> Segmentation:
    """`segment`, for a caller that needs nothing else from the recording."""
    return segment(analyse(audio), prompt, model, shown_at=shown_at)


def segment(
    analysis: Analysis, prompt: Sequence[str], model: Model | None, *, shown_at: Sequence[float] = ()
) -> Segmentation:
    """Cuts a note into the words of `prompt`: with a tagger or `instant` that knows most of them, or else by sound.

    `shown_at` is when each word was shown. Later words never were, and are missing. Impossible times are ignored.
    Raises `Silent`, `NoSpeech` or `BadPrompt`.
    """
    audio = analysis.audio
    if not 0 < len(prompt) <= MAX_PROMPT_WORDS:
        raise BadPrompt(f"A prompt has from 1 to {MAX_PROMPT_WORDS} words, and this one has {len(prompt)}.")
    require_sound(audio)
    times = usable_times(shown_at, audio, words=len(prompt))
    shown_words = prompt[: len(times)] if times else prompt
    if isinstance(model, Tagger | HeadModel) and _knows_enough(model, shown_words):
        cuts = _cut_by_model(analysis, shown_words, times, model)
    else:
        cuts = [with_prediction(analysis, cut, model) for cut in _cut_by_sound(analysis, prompt, times)]
    if not cuts:
        raise NoSpeech("No speech was found in the recording, only background noise.")
    return Segmentation(cuts, missing_words(prompt, [cut.label for cut in cuts]))


def with_prediction(analysis: Analysis, cut: Cut, model: Model | None) -> Cut:
    """The cut with what the model hears in it, flagged if that is not its label. The label stays."""
    if model is None or cut.label not in model.bundle.labels:
        return cut
    assert cut.label is not None
    clip = analysis.audio.cut(cut.span)
    if isinstance(model, Tagger) and len(clip.samples) == len(analysis.audio.samples):
        prediction = model.predict_analysed(analysis)
    else:
        prediction = model.predict(clip)
    flags = cut.flags if prediction.label == cut.label else (*cut.flags, Flag.DOUBTFUL)
    return replace(cut, heard=prediction.label, confidence=prediction.probabilities.get(cut.label), flags=flags)


def missing_words(prompt: Sequence[str], labels: Sequence[str | None]) -> list[str]:
    """The words of the prompt that are left when each label has accounted for one."""
    unused = Counter(labels)
    missing = []
    for word in prompt:
        if unused[word]:
            unused[word] -= 1
        else:
            missing.append(word)
    return missing


def _knows_enough(model: Model, prompt: Sequence[str]) -> bool:
    known = set(model.bundle.labels)
    return sum(word in known for word in prompt) >= _LEAST_KNOWN_SHARE * len(prompt)


def _cut_by_model(
    analysis: Analysis, prompt: Sequence[str], shown_at: Sequence[float], model: Tagger | HeadModel
) -> list[Cut]:
    if isinstance(model, Tagger):
        matches, words = _align_by_tagger(analysis, prompt, model)
    else:
        matches = align_by_ear(analysis, prompt, shown_at, model)
        words = [span_of(match.candidate.steps, analysis.audio) for match in matches]
    cuts = [
        _cut_of(match, span, word)
        for match, span, word in zip(matches, clip_spans(analysis, words), words, strict=True)
    ]
    if any(Flag.BY_POSITION in cut.flags for cut in cuts):
        by_sound = [(cut.label, cut.word) for cut in _cut_by_sound(analysis, prompt, shown_at)]
        for index in guesses(matches, words, by_sound, prompt_words=len(prompt)):
            cuts[index] = replace(cuts[index], label=None, flags=(Flag.MISCOUNT,))
    return [cut for cut in cuts if cut.word.seconds > 0]


def _align_by_tagger(analysis: Analysis, prompt: Sequence[str], tagger: Tagger) -> tuple[list[Match], list[Span]]:
    tagging = tagger.tag_analysed(analysis)
    matches = align(tagging, tagger.bundle, prompt)
    # A model can imagine words in noise, and loudness misses a voice under it. No speech means that both agree.
    surely_speech = any((match.confidence or 0) > _SURELY_SPEECH_PROBABILITY for match in matches if match.label)
    if not surely_speech and not find_sounds(analysis):
        return [], []
    return matches, [tagging.span(match.candidate.steps) for match in matches]


def _cut_of(match: Match, span: Span, word: Span) -> Cut:
    if match.confidence is None:
        return Cut(match.label, span, word, flags=(Flag.BY_POSITION,))
    cut = Cut(match.label, span, word, match.candidate.heard, match.confidence)
    if match.label is None:
        return replace(cut, flags=(Flag.STRAY,))
    if not match.in_place:
        return replace(cut, flags=(Flag.OUT_OF_PLACE,))
    if match.confidence < _DOUBTFUL_BELOW_PROBABILITY:
        return replace(cut, flags=(Flag.DOUBTFUL,))
    return cut


def _cut_by_sound(analysis: Analysis, prompt: Sequence[str], shown_at: Sequence[float]) -> list[Cut]:
    """A sound whose place in the prompt is in doubt is left for a reviewer to label."""
    sounds = find_sounds(analysis)
    if shown_at:
        places = places_by_time(analysis.level, sounds, shown_at, words=len(prompt))
    else:
        places = places_by_count(sounds, words=len(prompt))
    words = [sound.span for sound in sounds]
    cuts = []
    for place, span, word in zip(places, clip_spans(analysis, words), words, strict=True):
        if place is None:
            cuts.append(Cut(None, span, word, flags=(Flag.MISCOUNT,)))
        else:
            cuts.append(Cut(prompt[place], span, word, flags=(Flag.BY_POSITION,)))
    return cuts
