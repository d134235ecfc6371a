"""What every endpoint shares: a scope, checked input, and a schema that says how it can fail."""

from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from typing import Any, ClassVar

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.views import APIView

from arqam.accounts.allowances import Limit
from arqam.accounts.models import ApiKey, Scope
from arqam.api.errors import ERROR_STATUSES, ErrorSerializer
from arqam.corpus.campaigns import find_campaign
from arqam.corpus.models import Campaign
from arqam.errors import ErrorCode, Refused
from arqam.web.ids import LARGEST_ID

_MINUTE_SECONDS = 60
_LONGEST_QUOTED = 40


class InCampaign(serializers.Serializer):
    campaign = serializers.CharField(required=False, allow_blank=True, help_text="A slug. Default: arabic-digits.")


def documented(name: str, responses: dict[Any, Any], **schema: Any) -> Callable[[Any], Any]:
    """Put a view's method in the schema, with the errors that any endpoint may give."""
    errors = dict.fromkeys(ERROR_STATUSES, ErrorSerializer)
    return extend_schema(operation_id=name, responses=responses | errors, **schema)


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    """Raise a `ValidationError` for the first field that is not known, where ignoring one would change the answer."""
    for name in given:
        if name not in known:
            quoted = name[:_LONGEST_QUOTED]
            near = get_close_matches(quoted.lower(), known, n=1)
            advice = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(known)}."
            raise serializers.ValidationError({quoted: f"There is no such option. {advice}"})


def find(rows: QuerySet[Any], pk: object, noun: str) -> Any:
    """The row with this id. Raises `Refused`, with the code `unknown_NOUN`, if there is none."""
    is_too_large = isinstance(pk, int) and pk > LARGEST_ID
    row = None if is_too_large else rows.filter(pk=pk).first()
    if row is None:
        raise Refused(f"There is no such {noun}.", ErrorCode(f"unknown_{noun}"))
    return row


class Endpoint(APIView):
    """A view that checks its caller's rate limit and scope. With no `scope`, any key may call it."""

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
        """Count requests against the key's rate limit, if it has one."""
        if self.key.per_minute and requests:
            Limit(f"key {self.key.pk}", self.key.per_minute, _MINUTE_SECONDS).spend(requests)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response["Cache-Control"] = "no-store"
        return super().finalize_response(request, response, *args, **kwargs)

    def read(self, serializer_class: type[serializers.Serializer]) -> dict[str, Any]:
        """The validated fields of a GET's query, or of any other request's body."""
        has_body = self.request.method not in ("GET", "HEAD")
        serializer = serializer_class(data=self.request.data if has_body else self.request.query_params)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def read_in_campaign(self, serializer_class: type[InCampaign]) -> tuple[Campaign, dict[str, Any]]:
        """The campaign that the request names, and its other validated fields."""
        fields = self.read(serializer_class)
        campaign = find_campaign(fields.pop("campaign", None))
        return campaign, fields
