"""Every list is {"results", "next"}, oldest first."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request

from arqam.api.base import InCampaign
from arqam.web.ids import parse_id
from recognizer.audio import Ints

_DEFAULT_ROWS = 100
_MOST_ROWS = 500


class PageQuery(InCampaign):
    cursor = serializers.CharField(required=False, help_text="Follow `next` and do not build one.")
    limit = serializers.IntegerField(default=_DEFAULT_ROWS, min_value=1, max_value=_MOST_ROWS)


@dataclass(frozen=True)
class Page:
    results: list[Any]
    next: str | None


class _OldestFirst(CursorPagination):
    # Ids are unique, so a cursor needs no offset, and a reader who changes the rows on the way misses none.
    ordering = "pk"

    def __init__(self, limit: int) -> None:
        self.page_size = limit

    def decode_cursor(self, request: Request) -> Cursor | None:
        """Accept only a cursor that `next` could have held. Any other is invalid input, and not a missing page."""
        if not request.query_params.get(self.cursor_query_param):
            return None
        invalid = serializers.ValidationError({"cursor": "Follow `next` and do not build one."})
        try:
            cursor = super().decode_cursor(request)
        except NotFound:
            raise invalid from None
        if cursor.offset or cursor.reverse:
            raise invalid
        if parse_id(cursor.position or "") is None:
            raise invalid
        return cursor


def paginate(rows: QuerySet[Any], request: Request, limit: int, *, ids: Ints | None = None) -> Page:
    """Up to `limit` of the rows that follow the request's cursor. `ids`, in rising order, narrows the rows."""
    paginator = _OldestFirst(limit)
    if ids is not None:
        cursor = paginator.decode_cursor(request)
        later = ids[ids.searchsorted(int(cursor.position or 0), "right") :] if cursor else ids
        # One more tells whether there is a next page.
        rows = rows.filter(pk__in=later[: limit + 1].tolist())
    results = paginator.paginate_queryset(rows, request)
    return Page(results, paginator.get_next_link())


def page_serializer(row_serializer: type[serializers.Serializer]) -> type[serializers.Serializer]:
    """A serializer for a `Page` of such rows. From `ClipSerializer` it makes `ClipPage`."""
    name = row_serializer.__name__.removesuffix("Serializer") + "Page"
    fields = {"results": row_serializer(many=True), "next": serializers.URLField(allow_null=True)}
    return type(name, (serializers.Serializer,), fields)
