from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta

from django.db import OperationalError, transaction
from django.utils import timezone

from arqam.accounts.models import ApiKey, Role, Scope, User
from arqam.accounts.tokens import digest, new_token

MOST_PER_MINUTE = 1_000_000

_NEW_FOR = timedelta(minutes=5)


def key_from(token: str) -> str:
    return f"arqam_{token}"


def create_key(
    name: str, scopes: Iterable[str] = (Scope.PREDICT,), *, per_minute: int | None = None, token: str = ""
) -> str:
    key = key_from(token or new_token())
    ApiKey.objects.create(
        name=name, digest=digest(key), hint=key[:10], scopes=sorted(set(scopes)), per_minute=per_minute
    )
    return key


def find_key(key: str) -> ApiKey | None:
    """Also notes its use, to the minute, so that a busy key does not write with every request."""
    found, now = next(iter(ApiKey.objects.filter(digest=digest(key), revoked_at=None)), None), timezone.now()
    if found and (found.last_used_at is None or now - found.last_used_at > timedelta(minutes=1)):
        # A full disk must not stop predictions.
        with suppress(OperationalError):
            ApiKey.objects.filter(pk=found.pk).update(last_used_at=now)
    return found


def is_new(key: str) -> bool:
    """Whether a key is in force, and was made so lately that its maker may not have seen it."""
    return ApiKey.objects.filter(digest=digest(key), revoked_at=None, created_at__gt=timezone.now() - _NEW_FOR).exists()


def revoke_key(key_id: int) -> None:
    ApiKey.objects.filter(pk=key_id, revoked_at=None).update(revoked_at=timezone.now())


@transaction.atomic
def reviewer_for(key: ApiKey) -> User:
    """Each key votes as one reviewer, who cannot sign in. No person's name has a space, so this one is free."""
    key = ApiKey.objects.select_for_update().get(pk=key.pk)
    if key.reviewer is None:
        key.reviewer = User.objects.create_user(f"{key.name} (key {key.pk})", role=Role.REVIEWER, is_active=False)
        key.save(update_fields=["reviewer"])
    return key.reviewer
