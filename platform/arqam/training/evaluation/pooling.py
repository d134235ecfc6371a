"""An experiment's held-out evaluations taken together, so that each speaker counts once."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from arqam.corpus.models import Campaign
from arqam.training.evaluation import dialect_gaps, lookup, results
from arqam.training.evaluation.results import Results
from arqam.training.models import HELD_OUT, Evaluation, Experiment, ModelVersion
from arqam.training.runs.research.presets import POOLED_DESIGNS, PRESETS


@dataclass(frozen=True, eq=False)
class Pooled:
    """One model and its settings, over all the folds that have finished. `words` has their results on single words."""

    name: str
    evaluations: list[Evaluation]
    words: Results

    @property
    def heard_speakers(self) -> int:
        """How many were left out because the model had heard them, through its starter or a copy."""
        return sum(evaluation.heard_speakers or 0 for evaluation in self.evaluations)


def pool(experiment: Experiment) -> list[Pooled]:
    """One for each model and settings. There are none unless the experiment's runs hold out different speakers."""
    if PRESETS[experiment.preset].design not in POOLED_DESIGNS:
        return []
    versions = list(ModelVersion.objects.filter(run__experiment=experiment).select_related("run").order_by("run_id"))
    evaluations = lookup.of_versions(versions)
    groups = defaultdict(list)
    for version in versions:
        settings = [f"{setting}={version.run.settings[setting]}" for setting in experiment.varied]
        if evaluation := evaluations.get((version.pk, HELD_OUT)):
            groups[" ".join([version.name, *settings])].append(evaluation)
    return [Pooled(name, folds, _each_clip_once(folds)) for name, folds in groups.items()]


def _each_clip_once(folds: list[Evaluation]) -> Results:
    """A speaker who was merged with another between two runs may have been scored in both."""
    words = Results.joined(of_fold.words for of_fold in results.of_each(folds))
    _clips, first = np.unique(words.clip, return_index=True)
    return words[first]


def describe(campaign: Campaign, pooled: Pooled) -> dict[str, Any]:
    """As the command and the API give it."""
    dialects = pooled.words.by(results.trait_of(campaign, "dialect"))
    gap = dialect_gaps.among(dialects)
    return {
        "model": pooled.name,
        **results.as_json(pooled.words.score()),
        "heard_speakers": pooled.heard_speakers,
        "evaluations": [evaluation.pk for evaluation in pooled.evaluations],
        "dialects": {code: results.as_json(words.score()) for code, words in dialects.items()},
        "gap": asdict(gap) if gap else None,
    }
