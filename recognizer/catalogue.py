"""Every named model. A file in `systems/` is a model, named after the file. So is an entry point of a package."""

import importlib
import importlib.util
import logging
import pkgutil
import re
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points

from recognizer import systems
from recognizer.classifier import Classifier, HeadClassifier
from recognizer.errors import ModelUnavailable
from recognizer.models.bundle import Bundle, opening
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.models.model import Model
from recognizer.models.tagger import Tagger
from recognizer.settings import Settings, number
from recognizer.system import System

# What the extra `systems` installs. A system may import these as late as its first prediction.
_SYSTEM_LIBRARIES = ("scipy", "librosa", "pywt", "hmmlearn")

_ENTRY_POINT_GROUP = "arqam.models"
# A name goes into file names and versions' ids. It must not read as one of those, such as `lstm-v2`, `v2` or `2`.
_USABLE_NAME = re.compile(r"(?!(.*-)?v\d+$)[a-z][a-z0-9-]{0,31}")

logger = logging.getLogger(__name__)


def system_names() -> tuple[str, ...]:
    """The names of the files in `systems/`, with hyphens for underscores."""
    return tuple(file.name.replace("_", "-") for file in pkgutil.iter_modules(systems.__path__) if not file.ispkg)


def _registered_models() -> dict[str, EntryPoint]:
    """The models that installed packages offer, by name. None is imported until it is used."""
    models: dict[str, EntryPoint] = {}
    for entry in sorted(entry_points(group=_ENTRY_POINT_GROUP), key=lambda entry: (entry.name, entry.value)):
        if entry.name in (*TAGGER_NAMES, *SYSTEM_NAMES, *models):
            logger.warning("The model %s is left out: the name %r is taken.", entry.value, entry.name)
        elif not _USABLE_NAME.fullmatch(entry.name):
            rule = "Use up to 32 small letters, digits and hyphens, starting with a letter and not ending like -v2."
            logger.warning("The model %s is left out: %r cannot be its name. %s", entry.value, entry.name, rule)
        else:
            models[entry.name] = entry
    return models


INSTANT = "instant"
SYSTEM_NAMES = system_names()
PUBLISHED_NAMES = tuple(name for name in SYSTEM_NAMES if name != INSTANT)
_REGISTERED = _registered_models()
MODEL_NAMES = (*TAGGER_NAMES, *SYSTEM_NAMES, *_REGISTERED)


@dataclass(frozen=True)
class TaggerSettings(Settings):
    """How a tagger is trained. A value of 0 is chosen from the vocabulary and the number of clips."""

    steps: int = number(0, 0, 100_000)
    learning_rate: float = number(0.0, 0, 1)


class LstmSettings(TaggerSettings):
    name = "lstm"


class WhisperLstmSettings(TaggerSettings):
    name = "whisper-lstm"


def settings_class(name: str) -> type[Settings]:
    """The class that holds a model's settings. For a system, that is the system itself. Raises `ModelUnavailable`."""
    if name not in MODEL_NAMES:
        raise ModelUnavailable(f"There is no model named {name[:60]!r}. Choose from {', '.join(MODEL_NAMES)}.")
    if name in TAGGER_NAMES:
        return LstmSettings if name == LstmSettings.name else WhisperLstmSettings
    if name in _REGISTERED:
        return _load_registered(_REGISTERED[name])
    module = importlib.import_module(f"{systems.__name__}.{name.replace('-', '_')}")
    classes = [member for member in vars(module).values() if isinstance(member, type)]
    return next(system for system in classes if vars(system).get("name") == name)


def usable_settings_classes() -> dict[str, type[Settings]]:
    """Every model's `settings_class` by name, leaving out a package's model that cannot be imported."""
    classes = {}
    for name in MODEL_NAMES:
        try:
            classes[name] = settings_class(name)
        except ModelUnavailable as error:
            logger.warning("%s", error)
    return classes


def _load_registered(entry: EntryPoint) -> type[System]:
    try:
        system = entry.load()
    # Another package's code may raise anything.
    except Exception as error:
        raise ModelUnavailable(f"The model {entry.name} cannot be imported from {entry.value}: {error}") from error
    if not (isinstance(system, type) and issubclass(system, System)) or getattr(system, "name", "") != entry.name:
        raise ModelUnavailable(f"{entry.value} must be a subclass of System whose `name` is {entry.name!r}.")
    return system


def open_model(bundle: Bundle) -> Model:
    """The bundle's model, ready to run. Raises `ModelUnavailable`."""
    if bundle.name in PUBLISHED_NAMES:
        _require_system_libraries(bundle.name)
    with opening(bundle):
        settings = settings_class(bundle.name).from_stored(bundle.settings)
        if bundle.name == INSTANT:
            return HeadClassifier(bundle)
        return Classifier(bundle, settings) if isinstance(settings, System) else Tagger(bundle)


def _require_system_libraries(name: str) -> None:
    if not all(importlib.util.find_spec(library) for library in _SYSTEM_LIBRARIES):
        raise ModelUnavailable(
            f"{name} is a published system, and the libraries for those are missing. "
            "Install the extra `systems`: pip install 'PATH/recognizer[systems]'."
        )
