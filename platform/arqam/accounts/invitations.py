"""Links that make one account each. There is no other way to join the team from the site."""

from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from arqam.accounts.models import Invitation, Role, User
from arqam.accounts.tokens import digest, new_token

_VALID_FOR = timedelta(days=7)


def invite(role: str, invited_by: User | None, *, token: str = "") -> str:
    """Make an invitation, and return the path of its link."""
    token = token or new_token()
    expires_at = timezone.now() + _VALID_FOR
    Invitation.objects.create(digest=digest(token), role=role, invited_by=invited_by, expires_at=expires_at)
    return reverse("join", args=[token])


def invite_first_admin() -> str | None:
    """The path of a link for the first admin, which replaces any made before. None once there is an admin."""
    Invitation.objects.filter(invited_by=None).delete()
    if User.objects.filter(role=Role.ADMIN, is_active=True).exists():
        return None
    return invite(Role.ADMIN, None)


def find_invitation(token: str) -> Invitation | None:
    """The invitation behind a link, or None if that is unknown, used or expired."""
    return Invitation.objects.filter(digest=digest(token), expires_at__gt=timezone.now()).first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> bool:
    """Save a new user in the invited role. False if someone else has just used the link."""
    # Deleting is the claim: of two people who opened the same link, only one deletes a row.
    deleted, _by_model = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        return False
    user.role = invitation.role
    user.save()
    return True


@transaction.atomic
def set_access(user: User, *, active: bool) -> None:
    """Shut a user out, or let them back in. Either way, the links that they made stop working."""
    User.objects.filter(pk=user.pk).update(is_active=active)
    Invitation.objects.filter(invited_by=user).delete()
