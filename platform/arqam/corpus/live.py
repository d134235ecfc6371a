"""The model that a campaign uses now. It is looked up for every job, so a change needs no restart."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import PurePosixPath

from django.core.files.storage import default_storage

from arqam.corpus.models import Campaign
from arqam.corpus.words.respellings import Respeller
from arqam.storage.prepared import PreparedLookup
from recognizer.catalogue import INSTANT, open_model
from recognizer.errors import ModelUnavailable
from recognizer.models.bundle import Bundle, load_starter
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.models.model import Model

# Every prediction by a stored model asks both.
_CAMPAIGN_OF_BUNDLE = PreparedLookup(lambda key: Campaign.objects.filter(versions__bundle=key).only("retired_words"))
_RESPELLED_CAMPAIGN_OF_BUNDLE = PreparedLookup(
    lambda key: Campaign.objects.filter(versions__bundle=key, respellings__isnull=False).only("pk")
)


@dataclass(frozen=True)
class ModelRef:
    """A stored bundle, or the starter of that name if `key` is empty."""

    name: str
    key: str = ""

    @classmethod
    def stored(cls, key: str) -> "ModelRef":
        """A bundle's file is named after its version, as in `whisper-lstm-v3.arqam`."""
        return cls(PurePosixPath(key).stem.rpartition("-v")[0], key)

    @property
    def id(self) -> str:
        return PurePosixPath(self.key).stem if self.key else f"{self.name}-starter"


def starter_for(campaign: Campaign, name: str) -> ModelRef | None:
    """The starter of that name, if there is one and it knows the campaign's words."""
    return ModelRef(name) if campaign.has_starter and name in TAGGER_NAMES else None


def live_model(campaign: Campaign) -> ModelRef | None:
    """The stored version that is live, else a starter, else None."""
    if campaign.live_bundle:
        return ModelRef.stored(campaign.live_bundle)
    name = campaign.pinned_starter or campaign.model_name
    return starter_for(campaign, name) or starter_for(campaign, TAGGER_NAMES[0])


def cutting_model(campaign: Campaign) -> ModelRef | None:
    """The model that finds the words of a note. It may read storage, and raise `ModelUnavailable`."""
    model = live_model(campaign)
    starter = starter_for(campaign, TAGGER_NAMES[0])
    if model is None or (starter and model.name not in TAGGER_NAMES):
        return starter
    if model.name not in (*TAGGER_NAMES, INSTANT):
        # The published systems cannot find words.
        return None
    drop_misfit(campaign)
    return live_model(campaign)


def fits(campaign: Campaign, model: ModelRef) -> bool:
    """Whether the model knows any of the campaign's words. Those that it lacks are cut by their position."""
    return bool(known_words(campaign, model))


def known_words(campaign: Campaign, model: ModelRef) -> list[str]:
    """The words of the vocabulary that the model has learned. Raises `ModelUnavailable`."""
    spellings = _new_spellings(model)
    learned = {spellings.get(word, word) for word in _words_of(model)}
    return [word for word in campaign.vocabulary if word in learned]


def retired_words(model: ModelRef) -> set[str]:
    """The words that a stored model's campaign no longer asks for. A starter has no campaign of its own."""
    if not model.key:
        return set()
    campaign = _CAMPAIGN_OF_BUNDLE.first(model.key)
    return set(campaign.retired_words if campaign else ())


def drop_misfit(campaign: Campaign) -> None:
    """Take a stored model out of service if it knows only other words. Only its file can tell, so hold no lock."""
    if not campaign.live_bundle or fits(campaign, ModelRef.stored(campaign.live_bundle)):
        return
    Campaign.objects.filter(pk=campaign.pk, live_bundle=campaign.live_bundle).update(live_bundle="", pinned=False)
    campaign.refresh_from_db()


@lru_cache(maxsize=64)
def _words_of(model: ModelRef) -> frozenset[str]:
    return frozenset(load_bundle(model).labels)


def load_bundle(model: ModelRef) -> Bundle:
    """Read a model's bundle, with no cache. Raises `ModelUnavailable`."""
    if not model.key:
        return load_starter(model.name)
    try:
        with default_storage.open(model.key) as file:
            return Bundle.from_bytes(file.read())
    except FileNotFoundError as error:
        raise ModelUnavailable(f"The file of {model.id} is missing from storage.") from error


def load_model(model: ModelRef) -> Model:
    """A model that is ready to run, and answers in today's spellings. The last few are cached."""
    return model_loader(model)()


def model_loader(model: ModelRef) -> Callable[[], Model]:
    """`load_model`, as a function that needs no database and can be sent to another process."""
    return partial(_cached_model, model, tuple(_new_spellings(model).items()))


@lru_cache(maxsize=8)
def _cached_model(model: ModelRef, spellings: tuple[tuple[str, str], ...]) -> Model:
    return open_model(_relabelled(load_bundle(model), dict(spellings)))


def load_respelled_bundle(model: ModelRef) -> Bundle:
    """Like `load_bundle`, with today's spellings for its labels."""
    return _relabelled(load_bundle(model), _new_spellings(model))


def _relabelled(bundle: Bundle, spellings: dict[str, str]) -> Bundle:
    return replace(bundle, labels=tuple(spellings.get(label, label) for label in bundle.labels))


def _new_spellings(model: ModelRef) -> dict[str, str]:
    """Today's spelling of each word that a stored model may know by an earlier one."""
    if not model.key:
        return {}
    campaign = _RESPELLED_CAMPAIGN_OF_BUNDLE.first(model.key)
    if campaign is None:
        return {}
    return Respeller(campaign, campaign.versions.get(bundle=model.key).created_at).changed()
