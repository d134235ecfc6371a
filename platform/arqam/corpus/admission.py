"""Who may join a campaign, by its stage and its invitations."""

import secrets
import string

from django.db import transaction
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.models import Access, Campaign, EntryLink, Stage
from arqam.errors import ErrorCode, Refused
from recognizer.text.spelling import fold

_CODE_CHARACTERS = 20


def require_open(campaign: Campaign) -> None:
    """Raise `Refused` unless the campaign takes speakers and their recordings."""
    if campaign.stage == Stage.DRAFT:
        raise Refused(_("This campaign has not opened yet."), ErrorCode.NOT_OPEN)
    if campaign.stage != Stage.OPEN:
        raise Refused(_("This campaign has closed. Thank you to all who took part."), ErrorCode.CLOSED)


def check_invitation(campaign: Campaign, invitation: str, *, unused: bool = True) -> None:
    """Raise `Refused` unless the campaign asks for no invitation, or this is one."""
    if campaign.access == Access.CODE and not constant_time_compare(
        plain_code(invitation), plain_code(campaign.access_code)
    ):
        raise Refused(_("That is not the access code."), ErrorCode.NOT_INVITED)
    if campaign.access == Access.LINKS:
        link = campaign.entry_links.filter(code=plain_code(invitation)).first()
        if link is None:
            raise Refused(_("To join, open the personal link that you were sent."), ErrorCode.NOT_INVITED)
        if link.used and unused:
            message = _("This invitation has been used. If that was you, continue with your private link.")
            raise Refused(message, ErrorCode.NOT_INVITED)


@transaction.atomic
def admit(campaign: Campaign, invitation: str) -> None:
    """Let one person in, and use up their link. Call it in the transaction that enrols them. Raises `Refused`."""
    campaign = campaigns.lock(campaign.pk)
    require_open(campaign)
    check_invitation(campaign, invitation)
    if campaign.access == Access.LINKS:
        campaign.entry_links.filter(code=plain_code(invitation)).update(used=True)


def make_links(campaign: Campaign, count: int) -> None:
    links = (EntryLink(campaign=campaign, code=random_code()) for _link in range(count))
    EntryLink.objects.bulk_create(links, batch_size=500)


def random_code() -> str:
    alphabet = string.ascii_lowercase + string.digits
    return "".join(secrets.choice(alphabet) for _place in range(_CODE_CHARACTERS))


def plain_code(code: str) -> str:
    """A code whatever its letter case, digits and spaces."""
    return "".join(fold(code).split())
