"""Which recording of a test set a row of predictions is about."""

import re
import uuid
from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import PurePosixPath
from typing import Generic, TypeVar

from django.utils.translation import gettext as _

from arqam.corpus.intake.inputs import file_names
from arqam.corpus.intake.inputs.input_files import clean_name
from arqam.errors import Refused
from arqam.releases import utterances
from arqam.training.evaluation import test_sets
from arqam.training.evaluation.outside_models.table_files import Prediction
from arqam.training.evaluation.test_sets import Item
from arqam.training.models import TestSet
from recognizer.text.spelling import fold_cell

_RELEASE_ID = re.compile(r"(?P<pseudonym>s[0-9a-f]{12})-(?P<clip>[0-9]{9})")

_Recording = TypeVar("_Recording", bound=Hashable)


class _PathIndex(Generic[_Recording]):
    """Recordings by the `file_names.endings` of their paths, plain or keyed."""

    def __init__(self) -> None:
        self._by_path: dict[str, set[_Recording]] = defaultdict(set)
        self._by_ending: dict[str, set[_Recording]] = defaultdict(set)

    def add(self, recording: _Recording, endings: list[str]) -> None:
        for position, ending in enumerate(endings):
            index = self._by_ending if position else self._by_path
            index[ending].add(recording)

    def find(self, endings: list[str]) -> set[_Recording]:
        """Those with this path, or else one that ends with it, or else the longest with which it ends."""
        if not endings:
            return set()
        path, *shorter = endings
        candidates = [self._by_path.get(path), self._by_ending.get(path), *map(self._by_path.get, shorter)]
        return next(filter(None, candidates), set())


def _only(found: set[_Recording], prediction: Prediction) -> _Recording | None:
    if len(found) > 1:
        message = _("Row %(row)d: more than one file is named “%(file)s”. Give its path in the test set.")
        raise Refused(message % {"row": prediction.row, "file": prediction.short_name})
    return next(iter(found), None)


class OutsideFinder:
    """Finds a recording by its path, by the end of that path, or by a longer one that ends with it."""

    def __init__(self, test_set: TestSet, items: list[Item]) -> None:
        names = dict(test_sets.recordings(test_set).values_list("pk", "file_name"))
        self._exactly = {names[-item.id]: item for item in items}
        self.example = next(iter(self._exactly), "")
        self._paths = _PathIndex[Item]()
        for name, item in self._exactly.items():
            self._paths.add(item, file_names.endings(name))

    def find(self, prediction: Prediction) -> Item | None:
        if item := self._exactly.get(clean_name(prediction.name)):
            return item
        return _only(self._paths.find(file_names.endings(prediction.name)), prediction)


class ClipFinder:
    """Finds a campaign's clip by its id in the API, its name in a release, or the path that it was imported from."""

    def __init__(self, test_set: TestSet, items: list[Item], predictions: Sequence[Prediction]) -> None:
        self._items = {(item.id, item.is_string): item for item in items}
        self._imported = _ImportedClips(test_set, predictions)
        # A speaker who has since been merged has their earlier pseudonym in an earlier release.
        speakers = list(test_set.campaign.speakers.all())
        self._speakers = {speaker.pseudonym: speaker.merged_into_id or speaker.pk for speaker in speakers}
        pseudonyms = {speaker.pk: speaker.pseudonym for speaker in speakers}
        self._shift = test_set.campaign.clip_shift
        self.example = f"audio/{pseudonyms[items[0].speaker]}-{items[0].id - self._shift:09d}.wav" if items else ""

    def find(self, prediction: Prediction) -> Item | None:
        if prediction.is_clip_id:
            number = fold_cell(prediction.name)
            return self._items.get((int(number), False)) if re.fullmatch("[0-9]{1,18}", number) else None
        if item := self._released(prediction):
            return item
        clip_id = self._imported.find(prediction)
        return self._items.get((clip_id, False)) if clip_id else None

    def _released(self, prediction: Prediction) -> Item | None:
        path = PurePosixPath(next(iter(file_names.endings(prediction.name)), ""))
        match = _RELEASE_ID.fullmatch(path.name)
        if match is None:
            return None
        item = self._items.get((int(match["clip"]) + self._shift, utterances.FOLDER in path.parts))
        # Another instance's release has the same numbers.
        return item if item and self._speakers.get(match["pseudonym"]) == item.speaker else None


class _ImportedClips:
    """A test set's clips, by the paths of the files that an import made them from."""

    def __init__(self, test_set: TestSet, predictions: Sequence[Prediction]) -> None:
        campaign = test_set.campaign
        clips = test_sets.frozen_clips(test_set).exclude(label="")
        self._clip_of_take = dict(clips.values_list("clip__take_id", "clip_id"))
        self._endings = {row.name: file_names.keyed_endings(row.name, campaign.key_file) for row in predictions}
        base_names = {endings[-1] for endings in self._endings.values() if endings}
        self._paths = _PathIndex[uuid.UUID]()
        self._notes: set[uuid.UUID] = set()
        # Of every split, or a row about a training file could pass for a test file whose path ends alike.
        for take_id, endings, prompt in campaign.takes.values_list("pk", "path_digests", "prompt").iterator():
            if endings and endings[-1] in base_names:
                self._paths.add(take_id, endings)
                if len(prompt) > 1:
                    self._notes.add(take_id)

    def find(self, prediction: Prediction) -> int | None:
        """The id of the clip that the row names. Raises `Refused` if it could be one of several."""
        named = self._paths.find(self._endings[prediction.name])
        take_id = _only({take_id for take_id in named if take_id in self._clip_of_take}, prediction)
        if take_id in self._notes:
            message = _(
                "Row %(row)d: “%(file)s” was cut into several clips. "
                "Name each as a release does, or score the folder as an outside test set."
            )
            raise Refused(message % {"row": prediction.row, "file": prediction.short_name})
        return self._clip_of_take[take_id] if take_id else None
