"""Finding and locking a campaign, its consent, and its progress towards its targets."""

from dataclasses import dataclass

from django.db import connection, transaction
from django.db.models import Count, QuerySet

from arqam.accounts import actors
from arqam.corpus import dialects
from arqam.corpus.models import Campaign, Consent, Speaker
from arqam.errors import ErrorCode, Refused


@dataclass(frozen=True)
class DialectProgress:
    """How many speakers of a dialect there are, and how many are wanted."""

    dialect: str
    speakers: int
    target: int

    @property
    def short(self) -> bool:
        return self.speakers < self.target


def reachable() -> QuerySet[Campaign]:
    """The campaigns that whoever is acting may reach."""
    campaign_ids = actors.current().campaign_ids
    return Campaign.objects.all() if campaign_ids is None else Campaign.objects.filter(pk__in=campaign_ids)


def find_campaign(slug: str | None) -> Campaign:
    """The reachable campaign with this slug, or the default one. Raises `Refused`.

    For a key that is limited to one campaign, that one is the default.
    """
    actor = actors.current()
    if not slug and len(actor.campaign_ids or ()) == 1:
        slug = reachable().values_list("slug", flat=True).first()
    slug = slug or Campaign.DEFAULT_SLUG
    if campaign := reachable().filter(slug=slug).first():
        actor.campaign_id = campaign.pk
        return campaign
    known = ", ".join(reachable().values_list("slug", flat=True))
    if actor.campaign_ids is not None:
        raise Refused(f"This key is limited to: {known or 'no campaign'}.", ErrorCode.CAMPAIGN_NOT_ALLOWED)
    raise Refused(f"There is no campaign {slug!r}. Choose from: {known}.", ErrorCode.UNKNOWN_CAMPAIGN)


def lock(campaign_id: int) -> Campaign:
    """Lock a campaign's row until the transaction ends, and return it afresh.

    This serialises the decisions that look at a whole campaign. Takes go on arriving and being filed meanwhile,
    each under its speaker's lock.
    """
    return Campaign.with_deleted.select_for_update(no_key=True).get(pk=campaign_id)


def lock_with_speakers(campaign_id: int) -> Campaign:
    """Like `lock`, for a change that no take may slip past, such as a withdrawal or a respelling."""
    campaign = lock(campaign_id)
    lock_speakers(Speaker.objects.filter(campaign_id=campaign_id))
    return campaign


def lock_speakers(speakers: QuerySet[Speaker]) -> None:
    """Lock speakers' rows until the transaction ends. Whoever needs their campaign's lock too takes that first."""
    # SQLite has one writer at a time.
    if connection.features.has_select_for_update:
        list(speakers.select_for_update(no_key=True, of=["self"]).order_by("pk").values_list("pk"))


@transaction.atomic
def set_consent(campaign: Campaign, **changes: object) -> None:
    """Store the latest consent with changes to its `TERMS` as a new version, unless they change nothing."""
    last = lock(campaign.pk).consents.order_by("version").last()
    if last is None:
        Consent.objects.create(campaign=campaign, version=1, **changes)
    elif last.terms | changes != last.terms:
        Consent.objects.create(campaign=campaign, version=last.version + 1, **last.terms | changes)


def offered_dialects(campaign: Campaign) -> dict[str, list[dialects.Dialect]]:
    """The dialects that a speaker may choose, by region. The group with no title comes last."""
    if campaign.own_dialects or campaign.language != "ar":
        own_dialects = [dialects.KNOWN.get(name, dialects.Dialect(name, name, name)) for name in campaign.own_dialects]
        return {"": [*own_dialects, *dialects.UNPLACED]}
    by_region = {str(region): list(group) for region, group in dialects.REGIONS.items()}
    return by_region | {"": list(dialects.UNPLACED)}


def counted_speakers(campaign_id: int) -> QuerySet[Speaker]:
    return Speaker.objects.filter(campaign_id=campaign_id).counted()


def is_short_of(campaign: Campaign, dialect: str) -> bool:
    """Whether a dialect has fewer speakers than its target. It counts no further than that."""
    target = campaign.targets.get(dialect, 0)
    return target > 0 and counted_speakers(campaign.pk).filter(dialect=dialect)[:target].count() < target


def progress(campaign: Campaign) -> list[DialectProgress]:
    """A row for each dialect that has a speaker or a target, the largest target first."""
    speakers = dict(counted_speakers(campaign.pk).values_list("dialect").annotate(Count("pk")))
    rows = [
        DialectProgress(code, speakers.get(code, 0), campaign.targets.get(code, 0))
        for code in speakers | campaign.targets
    ]
    return sorted(rows, key=lambda row: (-row.target, -row.speakers, row.dialect))
