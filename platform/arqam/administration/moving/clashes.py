"""Whether there is room here for a packed campaign: its short name, its identity and its ids must all be free."""

from typing import Any

from django.db.models import AutoField, QuerySet
from django.utils.translation import gettext as _

from arqam.administration.moving import checking, tables
from arqam.corpus.models import Campaign, Consent, Speaker, Stage, Tombstone
from arqam.errors import ErrorCode, Refused
from arqam.jobs.batches import batched
from arqam.privacy.models import Withdrawal

_VALUES_AT_ONCE = 900
# These may be here from a list of withdrawals that was applied first. The arriving rows take their place.
GIVE_WAY = (Tombstone, Withdrawal)


def replaceable(slug: str) -> Campaign | None:
    """The campaign that every instance starts with, if it has this short name and has never been used."""
    campaign = Campaign.objects.filter(slug=slug).first()
    if campaign is None or slug != Campaign.DEFAULT_SLUG or campaign.consents.count() > 1:
        return None
    others = set(tables.paths()) - {Campaign, Consent, *GIVE_WAY}
    return None if any(tables.rows_of(table, campaign.pk).exists() for table in others) else campaign


def require_free_slug(slug: str) -> None:
    if Campaign.objects.filter(slug=slug).exists() and not replaceable(slug):
        message = _(
            "A campaign here is called “%(slug)s” already. "
            "If this is another, give it a different short name, in the form or with %(option)s."
        )
        raise Refused(message % {"slug": slug, "option": "--slug"}, ErrorCode.CONFLICT)


def require_room(packed: Campaign, slug: str, moved_key_file: str) -> None:
    """Raise `Refused` if the campaign is here already, or its short name is taken."""
    leaving = replaceable(slug)
    for campaign in Campaign.with_deleted.filter(moved_key_file=moved_key_file):
        if campaign.first_id == packed.first_id and campaign != leaving:
            raise _already_here(campaign)
    require_free_slug(slug)


def require_free_values() -> None:
    """Raise `Refused` if a take, a link or a file of the packed campaign has the name of one that is here."""
    for table, name in _names_of_things():
        _require_absent(tables.packed(table).values_list(name, flat=True), table, name)
    for table in GIVE_WAY:
        _require_absent(tables.packed(table).values_list("speaker_id", flat=True), Speaker, "public_id")


def _require_absent(values: QuerySet[Any, Any], table: tables.Table, name: str) -> None:
    for batch in batched(filter(None, values.order_by().iterator()), _VALUES_AT_ONCE):
        clashing = table._base_manager.filter(**{f"{name}__in": batch})
        if campaign_id := clashing.values_list(tables.paths()[table], flat=True).first():
            raise _already_here(Campaign.with_deleted.get(pk=campaign_id))


def _names_of_things() -> list[tuple[Any, str]]:
    """The fields whose values are kept, and mean one thing in the whole instance."""
    names = [(Speaker, "link_digest"), *checking.FILE_FIELDS]
    for table in tables.paths():
        if table not in (Campaign, *GIVE_WAY):
            unique = [field for field in table._meta.concrete_fields if field.unique and not field.is_relation]
            names += [(table, field.name) for field in unique if not isinstance(field, AutoField)]
    return names


def _already_here(campaign: Campaign) -> Refused:
    if campaign.stage == Stage.DELETED:
        message = _("An earlier copy of this campaign is still being deleted. Try again shortly.")
    else:
        message = _("This campaign is here already, as “%(slug)s”, so nothing was changed.") % {"slug": campaign.slug}
        if not campaign.is_permanent:
            message += " " + _("To bring a newer file, delete that copy first.")
    return Refused(message, ErrorCode.CONFLICT)
