"""How far apart the best and the worst dialect are."""

from collections.abc import Mapping

from arqam.corpus.dialects import UNPLACED_CODES
from arqam.corpus.models import Campaign
from arqam.training.evaluation import results
from arqam.training.evaluation.results import Results
from recognizer.evaluation.gaps import Gap, gap


def of(campaign: Campaign, words: Results) -> Gap | None:
    """The gap in a model's results on words. None unless two dialects have enough named speakers to judge."""
    return among(words.by(results.trait_of(campaign, "dialect")))


def among(dialects: Mapping[str, Results]) -> Gap | None:
    """Like `of`, for results that are divided by dialect. "Other" and "Not sure" are no dialects."""
    placed = {code: words for code, words in dialects.items() if code not in UNPLACED_CODES and words.named.all()}
    return gap({code: words.by_speaker() for code, words in placed.items()})
