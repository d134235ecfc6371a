"""Queries whose SQL is written once, since Django takes longer to write it than the database takes to answer."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db.models import Model, QuerySet
from django.db.models.query import RawQuerySet

Row = TypeVar("Row", bound=Model)

_STAND_IN = "the text to look up"


class PreparedLookup(Generic[Row]):
    """Finds a row by a text. `rows_for` must compare the text just as it is given. No result is kept."""

    def __init__(self, rows_for: Callable[[str], QuerySet[Row]]) -> None:
        self._rows_for = rows_for

    def first(self, text: str) -> Row | None:
        model, sql, parameters = self._statement
        given = tuple(text if parameter == _STAND_IN else parameter for parameter in parameters)
        return next(iter(RawQuerySet(sql, model, params=given)), None)

    @cached_property
    def _statement(self) -> tuple[type[Row], str, tuple[Any, ...]]:
        rows = self._rows_for(_STAND_IN)[:1]
        sql, parameters = rows.query.sql_with_params()
        if _STAND_IN not in parameters:
            raise ValueError("The query changes the text before it compares it.")
        return rows.model, sql, parameters
