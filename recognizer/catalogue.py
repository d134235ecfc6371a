"""Every named model. A file in `systems/` is a model, named after the file."""

import importlib
import pkgutil
from dataclasses import dataclass

from recognizer import systems
from recognizer.classifier import Classifier
from recognizer.errors import ModelUnavailable
from recognizer.models.bundle import Bundle
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.models.model import Model
from recognizer.models.tagger import Tagger
from recognizer.settings import Settings, number
from recognizer.system import System


def system_names() -> tuple[str, ...]:
    return tuple(file.name.replace("_", "-") for file in pkgutil.iter_modules(systems.__path__) if not file.ispkg)


SYSTEM_NAMES = system_names()
MODEL_NAMES = (*TAGGER_NAMES, *SYSTEM_NAMES)


@dataclass(frozen=True)
class Lstm(Settings):
    """A value of 0 is chosen from the vocabulary and the number of clips."""

    name = "lstm"

    steps: int = number(0, 0, 100_000)
    learning_rate: float = number(0.0, 0, 1)


class WhisperLstm(Lstm):
    name = "whisper-lstm"


def settings_class(name: str) -> type[Settings]:
    if name not in MODEL_NAMES:
        raise ModelUnavailable(f"There is no model named {name[:60]!r}. Choose from {', '.join(MODEL_NAMES)}.")
    if name in TAGGER_NAMES:
        return Lstm if name == Lstm.name else WhisperLstm
    module = importlib.import_module(f"{systems.__name__}.{name.replace('-', '_')}")
    return next(one for one in vars(module).values() if isinstance(one, type) and vars(one).get("name") == name)


def open_model(bundle: Bundle) -> Model:
    """Raises `ModelUnavailable`."""
    try:
        settings = settings_class(bundle.name).parse(bundle.settings)
        return Classifier(bundle, settings) if isinstance(settings, System) else Tagger(bundle)
    except ModelUnavailable:
        raise
    # ONNX Runtime's errors have no closer base class.
    except Exception as error:
        raise ModelUnavailable(f"The model bundle is damaged: {error}") from error
