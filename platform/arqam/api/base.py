"""What every endpoint shares: a scope, checked input, and a schema that says how it can fail."""

from collections.abc import Callable
from typing import Any, ClassVar

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from arqam.accounts import allowances
from arqam.accounts.models import ApiKey, Scope
from arqam.api.errors import STATUSES, ErrorSerializer
from arqam.corpus.campaigns import find_campaign
from arqam.corpus.models import Campaign
from arqam.errors import ErrorCode, Refused

LARGEST_ID = 2**63 - 1
IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    str,
    OpenApiParameter.HEADER,
    description="Random, and new for each submission, such as a UUID. Sending it again returns the first result.",
)


class InCampaign(serializers.Serializer):
    campaign = serializers.CharField(required=False, allow_blank=True, help_text="A slug. Default: arabic-digits.")


class Paging(InCampaign):
    cursor = serializers.IntegerField(
        required=False, min_value=0, max_value=LARGEST_ID, help_text="Follow `next` and do not build one."
    )
    limit = serializers.IntegerField(default=100, min_value=1, max_value=500)


def page_of(item: type[serializers.Serializer]) -> Any:
    fields = {"results": item(many=True), "next": serializers.URLField(allow_null=True)}
    return inline_serializer(f"{item.__name__.removesuffix('Serializer')}Page", fields)


def documented(name: str, answers: dict[Any, Any], **more: Any) -> Callable[[Any], Any]:
    return extend_schema(operation_id=name, responses=answers | dict.fromkeys(STATUSES, ErrorSerializer), **more)


def find(rows: QuerySet[Any], key: object, noun: str) -> Any:
    if (isinstance(key, int) and key > LARGEST_ID) or (row := rows.filter(pk=key).first()) is None:
        raise Refused(f"There is no such {noun}.", ErrorCode(f"unknown_{noun}"))
    return row


class Endpoint(APIView):
    """With no `scope`, any key may call it."""

    scope: ClassVar[Scope | None]
    key: ApiKey

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.key = request.auth
        self.spend(1)
        if self.scope:
            self.require(self.scope)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A client that accepts only audio or a zip still gets its file, and errors as JSON."""
        return super().perform_content_negotiation(request, force=True)

    def require(self, scope: Scope) -> None:
        if scope not in self.key.scopes:
            raise PermissionDenied(f"This key lacks the scope '{scope}'.", "missing_scope")

    def spend(self, requests: int) -> None:
        if self.key.per_minute and requests:
            allowances.spend(f"key {self.key.pk}", most=self.key.per_minute, seconds=60, cost=requests)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response["Cache-Control"] = "no-store"
        return super().finalize_response(request, response, *args, **kwargs)

    def read(self, form: type[serializers.Serializer]) -> dict[str, Any]:
        sent = form(data=self.request.query_params if self.request.method in ("GET", "HEAD") else self.request.data)
        sent.is_valid(raise_exception=True)
        return sent.validated_data

    def in_campaign(self, form: type[InCampaign] = InCampaign) -> tuple[Campaign, dict[str, Any]]:
        given = self.read(form)
        return find_campaign(given.pop("campaign", None)), given

    def page(self, rows: QuerySet[Any], given: dict[str, Any], describe: Callable[[Any], dict[str, Any]]) -> Response:
        """Oldest first, so that a reader who reaches the end has missed nothing."""
        found = list(rows.filter(pk__gt=given.get("cursor", 0)).order_by("pk")[: given["limit"] + 1])
        shown, following = found[: given["limit"]], None
        if len(found) > len(shown):
            following = replace_query_param(self.request.build_absolute_uri(), "cursor", shown[-1].pk)
        return Response({"results": list(map(describe, shown)), "next": following})
