"""A page of a list that is known by its ids."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from recognizer.audio import Floats, Ints


@dataclass(frozen=True, eq=False)
class Ranking:
    """Ids by falling score. Equals keep their order. Only as many are sorted as a slice needs."""

    ids: Ints
    scores: Floats

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, chosen: slice) -> Ints:
        _start, stop, _step = chosen.indices(len(self))
        if not stop:
            return self.ids[:0]
        least = np.partition(self.scores, -stop)[-stop]
        best = np.flatnonzero(self.scores >= least)
        return self.ids[best[np.argsort(-self.scores[best], kind="stable")][chosen.start : stop]]


def page_of(request: HttpRequest, ids: Ints | Ranking, per_page: int, rows: QuerySet[Any]) -> "Page[Any]":
    """The page that the query asks for, with the rows that have its ids. One that was deleted just now is left out."""
    page: Any = Paginator(ids, per_page).get_page(request.GET.get("page"))  # type: ignore[arg-type]
    shown = page.object_list.tolist()
    found = rows.in_bulk(shown)
    page.object_list = [found[pk] for pk in shown if pk in found]
    return page
