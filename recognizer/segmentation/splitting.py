"""Cut a voice note into labelled clips."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from recognizer.audio import Audio, Span
from recognizer.errors import BadPrompt, NoSpeech, Silent
from recognizer.flags import Flag
from recognizer.models.model import Model
from recognizer.models.tagger import Tagger
from recognizer.segmentation.alignment import Match, align
from recognizer.segmentation.margins import clip_spans
from recognizer.segmentation.pacing import places_by_count, places_by_time, usable_times
from recognizer.segmentation.sound_only import find_sounds

MAX_PROMPT_WORDS = 300

_DOUBTFUL_BELOW = 0.8
_SURELY_SPEECH = 0.95


@dataclass(frozen=True)
class Cut:
    """`span` is the clip and `word` the sound inside it. `confidence` is the model's in `label`; None with no model."""

    label: str | None
    span: Span
    word: Span
    heard: str | None = None
    confidence: float | None = None
    flags: tuple[Flag, ...] = ()


@dataclass(frozen=True)
class Segmentation:
    cuts: list[Cut]
    missing: list[str]


def parse_prompt(text: str) -> list[str]:
    """Words are separated by commas if there are any, and otherwise by spaces."""
    text = text.replace("،", ",")
    return [word.strip() for word in (text.split(",") if "," in text else text.split()) if word.strip()]


def require_sound(audio: Audio) -> None:
    if audio.peak < 2**-16:
        raise Silent("The recording is silent. Check that the microphone is not muted.")


def split(audio: Audio, prompt: Sequence[str], model: Model | None, *, shown_at: Sequence[float] = ()) -> Segmentation:
    """With anything but a tagger, cuts by sound alone. Raises `Silent`, `NoSpeech` or `BadPrompt`.

    `shown_at` is when each word was shown. Later words never were, and are missing. Impossible times are ignored.
    """
    if not 0 < len(prompt) <= MAX_PROMPT_WORDS:
        raise BadPrompt(f"A prompt has from 1 to {MAX_PROMPT_WORDS} words, and this one has {len(prompt)}.")
    require_sound(audio)
    times = usable_times(shown_at, audio, words=len(prompt))
    if isinstance(model, Tagger):
        _require_known_words(prompt, model)
        cuts = _by_model(audio, prompt[: len(times)] if times else prompt, model)
    else:
        cuts = [with_opinion(audio, cut, model) for cut in _by_sound(audio, prompt, times)]
    if not cuts:
        raise NoSpeech("No speech was found in the recording, only background noise.")
    return Segmentation(cuts, missing_words(prompt, [cut.label for cut in cuts]))


def with_opinion(audio: Audio, cut: Cut, model: Model | None) -> Cut:
    if model is None or cut.label is None:
        return cut
    prediction = model.predict(audio.cut(cut.span))
    flags = cut.flags if prediction.label == cut.label else (*cut.flags, Flag.DOUBTFUL)
    return replace(cut, heard=prediction.label, confidence=prediction.probabilities.get(cut.label), flags=flags)


def missing_words(prompt: Sequence[str], found: Sequence[str | None]) -> list[str]:
    left, missing = Counter(found), []
    for word in prompt:
        left[word] -= 1
        missing += [word] if left[word] < 0 else []
    return missing


def _require_known_words(prompt: Sequence[str], tagger: Tagger) -> None:
    if unknown := [word for word in dict.fromkeys(prompt) if word not in tagger.bundle.labels]:
        raise BadPrompt(
            f"The model does not know {', '.join(map(repr, unknown))}. Use the model 'none' to cut by sound."
        )


def _by_model(audio: Audio, prompt: Sequence[str], tagger: Tagger) -> list[Cut]:
    tagging = tagger.tag(audio)
    matches = align(tagging, tagger.bundle, prompt)
    # A model can imagine words in noise, and loudness misses a voice under it. No speech means that both agree.
    sure = any(match.label and match.sound.chances[match.label] > _SURELY_SPEECH for match in matches)
    if not sure and not find_sounds(audio):
        return []
    words = [tagging.span(match.sound.steps) for match in matches]
    return [
        Cut(match.label, span, word, match.sound.heard, match.sound.chances[match.label], _doubts(match))
        for match, span, word in zip(matches, clip_spans(audio, words), words, strict=True)
        if word.seconds > 0
    ]


def _doubts(match: Match) -> tuple[Flag, ...]:
    if match.label is None:
        return (Flag.STRAY,)
    if not match.in_place:
        return (Flag.OUT_OF_PLACE,)
    return (Flag.DOUBTFUL,) if match.sound.chances[match.label] < _DOUBTFUL_BELOW else ()


def _by_sound(audio: Audio, prompt: Sequence[str], shown_at: Sequence[float]) -> list[Cut]:
    """A sound whose place in the prompt is in doubt is left for a reviewer to label."""
    sounds = find_sounds(audio)
    if shown_at:
        places = places_by_time(audio, sounds, shown_at, words=len(prompt))
    else:
        places = places_by_count(sounds, words=len(prompt))
    words = [sound.span for sound in sounds]
    return [
        Cut(None, span, word, flags=(Flag.MISCOUNT,))
        if place is None
        else Cut(prompt[place], span, word, flags=(Flag.BY_POSITION,))
        for place, span, word in zip(places, clip_spans(audio, words), words, strict=True)
    ]
