"""Which tables are kept as columns, and which writes change them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.apps import apps
from django.db.models import Case, F, Q, QuerySet, TextField, When
from django.db.models.functions import Cast

# The owner of every row of a table that has none.
INSTANCE = 0
# A clip has no confidence if no model listened to it.
_IS_MISHEARD = Case(When(confidence=None, then=0), When(heard=F("label"), then=0), default=1)
_IS_UNDONE = Case(When(review__undone_at=None, then=0), default=1)


@dataclass(frozen=True, eq=False)
class Table:
    """Its columns, beside `id`, each with what it is read from.

    `ids` are whole numbers from 0, with 0 for null. A null among `numbers` is NaN.
    `owner` is the foreign key by which its rows are stored apart. It never changes in a row.
    """

    name: str
    model: str
    owner: str
    ids: Mapping[str, Any]
    texts: Mapping[str, Any]
    numbers: Mapping[str, Any] = field(default_factory=dict)
    only: Q = field(default_factory=Q)

    def rows(self) -> QuerySet[Any]:
        return apps.get_model(self.model)._base_manager.filter(self.only).order_by()

    def owners(self) -> set[int]:
        if not self.owner:
            return {INSTANCE}
        model: Any = apps.get_model(self.model)._meta.get_field(self.owner).related_model
        return set(model._base_manager.values_list("pk", flat=True))


def _own(*names: str) -> dict[str, Any]:
    return {name: F(name) for name in names}


CLIPS = Table(
    "clips",
    "corpus.Clip",
    owner="campaign",
    ids={"speaker": F("take__speaker"), "source": F("take__source"), "misheard": _IS_MISHEARD},
    texts=_own("status", "label", "approver", "audited_label") | {"flags": Cast("flags", TextField())},
)
# Apart, since ranking them changes nothing that a model is trained on.
SUSPECTS = Table(
    "suspects",
    "corpus.Clip",
    owner="campaign",
    ids={},
    texts={},
    numbers=_own("suspicion"),
    only=Q(suspicion__isnull=False),
)
SPEAKERS = Table(
    "speakers",
    "corpus.Speaker",
    owner="campaign",
    ids={},
    texts=_own("dialect", "gender", "age_band", "split"),
)
REVIEWS = Table("reviews", "corpus.Review", owner="", ids={"campaign": F("take__campaign")}, texts={})
VOTES = Table(
    "votes",
    "corpus.Vote",
    owner="",
    ids={"clip": F("clip"), "reviewer": F("review__reviewer"), "undone": _IS_UNDONE},
    texts=_own("label"),
)
OUTCOMES = Table(
    "outcomes",
    "training.Outcome",
    owner="evaluation",
    ids=_own("clip", "recording"),
    texts=_own("label", "heard"),
    numbers=_own("confidence", "snr_db"),
)
TABLES = (CLIPS, SUSPECTS, SPEAKERS, REVIEWS, VOTES, OUTCOMES)


@dataclass(frozen=True)
class Watch:
    """Writes to a database table, which change rows of `table`.

    `changed` is SQL that selects their owner and id, with `{row}` for the row that was written. It is run for an
    update that alters one of `columns`, and for each of `events`.
    """

    watched: str
    columns: str
    table: Table
    changed: str
    events: tuple[str, ...] = ("INSERT", "DELETE")


_ITSELF = "{row}.campaign_id, {row}.id"
_NO_ROW = "{row}.campaign_id, 0"

WATCHES = (
    Watch(
        "corpus_clip",
        "take_id status label approver audited_label flags start end reject_reason heard confidence",
        CLIPS,
        _ITSELF,
    ),
    Watch(
        "corpus_take", "speaker_id source_id", CLIPS, "campaign_id, id FROM corpus_clip WHERE take_id = {row}.id", ()
    ),
    Watch("corpus_source", "blocked", CLIPS, _NO_ROW, ()),
    Watch("corpus_sharedsound", "", CLIPS, "campaign_id, 0 FROM corpus_take WHERE id = {row}.take_id"),
    Watch("corpus_clip", "", SUSPECTS, f"{_ITSELF} WHERE {{row}}.suspicion IS NOT NULL"),
    Watch("corpus_clip", "suspicion", SUSPECTS, _ITSELF, ()),
    Watch("corpus_speaker", "dialect gender age_band split blocked known merged_into_id", SPEAKERS, _ITSELF),
    Watch("corpus_review", "", REVIEWS, f"{INSTANCE}, {{row}}.id"),
    Watch("corpus_vote", "label", VOTES, f"{INSTANCE}, {{row}}.id"),
    Watch(
        "corpus_review",
        "undone_at reviewer_id",
        VOTES,
        f"{INSTANCE}, id FROM corpus_vote WHERE review_id = {{row}}.id",
        (),
    ),
    Watch("training_outcome", "label heard confidence snr_db", OUTCOMES, "{row}.evaluation_id, {row}.id"),
)
