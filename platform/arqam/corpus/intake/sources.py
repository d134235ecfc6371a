"""Which source an import belongs to, and which of its takes that source's licence covers."""

import secrets
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.intake import whatsapp
from arqam.corpus.intake.plans import Plan
from arqam.corpus.models import Campaign, Source, Take
from arqam.errors import Refused


def find(campaign: Campaign, plan: Plan) -> Source | None:
    """The stored source that this import continues. Raises `Refused` if it may not."""
    if plan.is_chat:
        chats = campaign.sources.filter(key__startswith=Source.CHATS).order_by("pk")
        same = [chat for chat in chats if whatsapp.is_same_chat(chat.note_marks, plan.note_marks)]
    else:
        same = list(campaign.sources.filter(key=plan.source_key))
    if any(source.blocked for source in same):
        raise Refused(_("This source has been blocked."))
    agreeing = [source for source in same if not plan.licence or source.licence in ("", plan.licence)]
    # A chat has no name to change, so under another licence it becomes another source.
    if same and not agreeing and not plan.is_chat:
        message = _(
            "This source was imported under the licence “%(licence)s”. Give it a new source name to use another."
        )
        raise Refused(message % {"licence": same[0].licence})
    return agreeing[0] if agreeing else None


@transaction.atomic
def open_for(campaign: Campaign, plan: Plan) -> Source:
    """The import's source, made if it is new. A licence that it brings does not reach the takes stored before."""
    campaigns.lock(campaign.pk)
    source = find(campaign, plan) or _create(campaign, plan)
    if plan.licence and not source.licence:
        _set_aside(source, unlicensed_takes(source))
        source.licence = plan.licence
    source.credit = source.credit or plan.credit
    source.note_marks = _joined(source.note_marks, plan.note_marks)
    source.save()
    return source


def home_for(source: Source, *, stated: str, own: str) -> Source:
    """Where a take goes whose import `stated` this licence, and whose row its `own`. Call with the campaign locked."""
    source.refresh_from_db(fields=["licence", "credit", "blocked"])
    return source if own or stated == source.licence else _waiting_source(source)


def settle(take: Take, source: Source, *, stated: str, own: str) -> None:
    """Record what importing a stored take again shows of its chat and licence. Call with the campaign locked."""
    held_in = take.source
    if held_in is None:
        return
    origin = held_in.waits_for or held_in
    finds_its_chat = origin.key == Source.CHATS and source.speaker_scope == Source.CHATS
    if origin != source and not finds_its_chat:
        return
    if held_in.licence and not stated:
        return
    if origin == source and held_in.licence:
        return
    if origin.blocked:
        # All chats were blocked together. From now on each can be unblocked by itself.
        _set_blocked(source, blocked=True)
    home = home_for(source, stated=stated, own=own)
    Take.objects.filter(pk=take.pk).update(source=home, licence=take.licence or own)


def unlicensed_takes(source: Source) -> QuerySet[Take]:
    """The takes that would enter no release until an admin gives or confirms their licence."""
    if source.licence:
        return Take.objects.filter(source__waits_for=source)
    return Take.objects.filter(source__in=_with_waiting(source), licence="")


@transaction.atomic
def edit(source: Source, *, licence: str, credit: str, blocked: bool, shown_at: datetime) -> None:
    """An admin's change. A first licence covers the takes that were there when the page was shown."""
    campaigns.lock(source.campaign_id)
    source.refresh_from_db()
    if licence and not source.licence:
        _set_aside(source, unlicensed_takes(source).filter(created_at__gt=shown_at))
        unlicensed_takes(source).filter(created_at__lte=shown_at).update(source=source)
    source.licence = licence
    source.save(update_fields=["licence"])
    _with_waiting(source).update(credit=credit)
    _set_blocked(source, blocked=blocked)


@transaction.atomic
def confirm(source: Source, *, licence: str, shown_at: datetime) -> int:
    """Give the waiting takes that the page showed a licence, which need not be the source's. Returns how many."""
    campaigns.lock(source.campaign_id)
    source.refresh_from_db()
    shown = Take.objects.filter(source__waits_for=source, created_at__lte=shown_at)
    return shown.update(source=source, licence="" if licence == source.licence else licence)


def _create(campaign: Campaign, plan: Plan) -> Source:
    if not plan.is_chat:
        return campaign.sources.create(key=plan.source_key, name=plan.source_name)
    # A chat's own name is a person's, or a number.
    number = campaign.sources.filter(key__startswith=f"{Source.CHATS}-").count() + 1
    return campaign.sources.create(key=f"{Source.CHATS}-{secrets.token_hex(16)}", name=f"{plan.source_name} {number}")


def _joined(known: list[str], exported: list[str]) -> list[str]:
    """The notes of two overlapping exports, in the chat's order."""
    earlier, later = (exported, known) if known and known[0] in exported else (known, exported)
    return list(dict.fromkeys(earlier + later))


def _with_waiting(source: Source) -> QuerySet[Source]:
    return Source.objects.filter(pk=source.pk) | Source.objects.filter(waits_for=source)


def _set_blocked(source: Source, *, blocked: bool) -> None:
    _with_waiting(source).update(blocked=blocked)


def _set_aside(source: Source, takes: QuerySet[Take]) -> None:
    if takes.exists():
        takes.update(source=_waiting_source(source))


def _waiting_source(source: Source) -> Source:
    shared = {name: getattr(source, name) for name in ("campaign_id", "name", "credit", "blocked")}
    return Source.objects.get_or_create(waits_for=source, defaults={"key": f"waiting-{source.pk}", **shared})[0]
