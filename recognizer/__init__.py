"""Recognise and split spoken words. Arrays and files in, arrays and files out: no Django, no Celery.

>>> model = recognizer.load()
>>> print(model.predict("three.m4a").label)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from recognizer.errors import BadPrompt, BadSetting, ModelUnavailable, NeedsTagger, RecognizerError, UnusableAudio

if TYPE_CHECKING:
    from recognizer.audio import Span
    from recognizer.library import Recognizer, load
    from recognizer.live.stream import Stream, Utterance
    from recognizer.models.model import Prediction, Word
    from recognizer.segmentation.splitting import Cut, Segmentation
    from recognizer.strings.reading import Alternative, Reading

# Each is imported when it is first asked for, so a program loads only the parts that it uses.
_NAMES_BY_MODULE = {
    "audio": ("Span",),
    "library": ("Recognizer", "load"),
    "live.stream": ("Stream", "Utterance"),
    "models.model": ("Prediction", "Word"),
    "segmentation.splitting": ("Cut", "Segmentation"),
    "strings.reading": ("Alternative", "Reading"),
}

__all__ = [
    "Alternative",
    "BadPrompt",
    "BadSetting",
    "Cut",
    "ModelUnavailable",
    "NeedsTagger",
    "Prediction",
    "Reading",
    "Recognizer",
    "RecognizerError",
    "Segmentation",
    "Span",
    "Stream",
    "UnusableAudio",
    "Utterance",
    "Word",
    "load",
]

# Hidden from type checkers, which would take any misspelt name for one of these.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
