"""Filters and tags that every template has."""

import unicodedata
from datetime import datetime
from typing import Any

import segno
from django import template
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language

from arqam.accounts.credentials.tokens import new_token
from arqam.accounts.receipts import TOKEN_FIELD
from arqam.corpus.campaigns import reachable
from arqam.corpus.dialects import dialect_name
from arqam.corpus.markdown import escaped
from arqam.corpus.models import Campaign
from arqam.corpus.review import queue
from arqam.corpus.takes.refusals import explain
from arqam.web import addresses, explanations, selection
from arqam.web.flag_names import FLAG_NAMES
from arqam.web.formatting import percent
from recognizer.flags import Flag

register = template.Library()
register.filter("dialect", dialect_name)
register.filter("refusal", explain)
register.filter("percent", percent)
register.filter(explanations.explain_code)
register.filter(explanations.explain_wait)

_TO_EASTERN_DIGITS = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")


@register.filter
def eastern(word: str, language: str) -> str:
    """An Arabic numeral as the East writes it, to show beside the form that the Maghreb uses. Otherwise empty."""
    if language != "ar" or get_language().partition("-")[0] != "ar":
        return ""
    return word.translate(_TO_EASTERN_DIGITS) if word.isdecimal() else ""


@register.filter
def direction(word: str) -> str:
    """The direction of a row of such words. Numbers run from left to right in every script."""
    return "rtl" if any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in word) else "ltr"


@register.filter
def device_time(moment: datetime) -> SafeString:
    """A time that a speaker's page rewrites in the time zone of their device."""
    written = formats.date_format(timezone.localtime(moment), "DATETIME_FORMAT")
    return format_html('<time datetime="{}" dir="auto">{}</time>', moment.isoformat(timespec="seconds"), written)


@register.simple_tag(takes_context=True)
def full_address(context: Any, path: str) -> str:
    return addresses.full_address(context["request"], path)


@register.filter
def qr_code(address: str) -> SafeString:
    """An inline SVG."""
    return mark_safe(segno.make(address, error="m").svg_inline(omitsize=True, light="#fff"))


@register.simple_tag
def all_campaigns() -> QuerySet[Campaign]:
    return reachable().only("slug", "name", "default_language")


@register.simple_tag(takes_context=True)
def campaign_url(context: Any, url_name: str, *args: object) -> str:
    """Like `url`, and carries the campaign of the page that it is on."""
    if campaign := context.get("campaign"):
        return selection.campaign_url(url_name, campaign.slug, *args)
    request = context["request"]
    slug = request.resolver_match.kwargs.get("slug") or request.GET.get("campaign")
    return selection.campaign_url(url_name, slug, *args)


@register.simple_tag(takes_context=True)
def tab(context: Any, url_name: str, title: str, under: str = "", count: int | None = None) -> SafeString:
    """A link that is marked as current on its own page, and on any page whose path starts with a word of `under`."""
    path = context["request"].path
    is_current = path == reverse(url_name) or path.startswith(tuple(under.split()))
    marker = mark_safe(' aria-current="page"' if is_current else "")
    badge = "" if count is None else format_html(' <span class="count" id="count-{}">{}</span>', url_name, count)
    return format_html('<a href="{}"{}>{}{}</a>', campaign_url(context, url_name), marker, title, badge)


@register.simple_tag(takes_context=True)
def review_counts(context: Any) -> dict[str, int]:
    return queue.counts(context["request"].user, context["campaign"])


@register.simple_tag
def once_token() -> SafeString:
    """The hidden field by which `receipts.once` knows a form that is sent twice."""
    return format_html('<input type="hidden" name="{}" value="{}">', TOKEN_FIELD, new_token())


@register.filter
def flag_name(flag: Flag) -> str:
    return str(FLAG_NAMES[flag])


@register.filter
def markdown(text: object) -> SafeString:
    """For a Markdown file: on one line, and with nothing that would be read as markup."""
    one_line = " ".join(str(text).split())
    return mark_safe(escaped(one_line))
