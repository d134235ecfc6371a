from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from arqam.accounts.models import Invitation, Role, User
from arqam.accounts.tokens import digest, new_token

_VALID_FOR = timedelta(days=7)


def invite(role: str, invited_by: User | None, *, token: str = "") -> str:
    """Returns the path of the link."""
    token = token or new_token()
    expires_at = timezone.now() + _VALID_FOR
    Invitation.objects.create(digest=digest(token), role=role, invited_by=invited_by, expires_at=expires_at)
    return reverse("join", args=[token])


def invite_first_admin() -> str | None:
    """A new link replaces any printed before. None once there is an admin."""
    Invitation.objects.filter(invited_by=None).delete()
    return None if User.objects.filter(role=Role.ADMIN, is_active=True).exists() else invite(Role.ADMIN, None)


def find_invitation(token: str) -> Invitation | None:
    return Invitation.objects.filter(digest=digest(token), expires_at__gt=timezone.now()).first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> bool:
    # Deleting is the claim: of two people who opened the same link, only one deletes a row.
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        return False
    user.role = invitation.role
    user.save()
    return True


@transaction.atomic
def set_access(user: User, *, active: bool) -> None:
    User.objects.filter(pk=user.pk).update(is_active=active)
    Invitation.objects.filter(invited_by=user).delete()
