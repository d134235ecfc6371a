"""Filters and tags that every template has."""

import re
from typing import Any

import segno
from django import template
from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from arqam.accounts.receipts import TOKEN_FIELD
from arqam.accounts.tokens import new_token
from arqam.corpus.dialects import dialect_name
from arqam.corpus.models import Campaign
from arqam.web import selection
from recognizer.flags import Flag

register = template.Library()
register.filter("dialect", dialect_name)

FLAG_NAMES = {
    Flag.NOISY: _("Noisy"),
    Flag.QUIET: _("Very quiet"),
    Flag.CLIPPED: _("Distorted"),
    Flag.MUFFLED: _("Muffled"),
    Flag.CUT_OFF: _("Cut off"),
    Flag.DOUBTFUL: _("Doubtful label"),
    Flag.OUT_OF_PLACE: _("Out of order or repeated"),
    Flag.STRAY: _("Stray sound"),
    Flag.MISSING: _("Missing word"),
    Flag.BY_POSITION: _("Labelled by position"),
    Flag.MISCOUNT: _("Wrong number of words"),
    Flag.TRUNCATED: _("Part of the file is lost"),
}
_EASTERN = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")


@register.filter
def percent(share: float | None, places: int = 1) -> str:
    # The isolate keeps the sign beside its number in right-to-left text.
    return "–" if not isinstance(share, int | float) else f"\u2066{share:.{places}%}\u2069"


@register.filter
def eastern(word: str, language: str) -> str:
    """An Arabic numeral as the East writes it, to show beside the form that the Maghreb uses. Otherwise empty."""
    return word.translate(_EASTERN) if language == get_language() == "ar" and word.isdecimal() else ""


@register.simple_tag(takes_context=True)
def full_address(context: Any, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else context["request"].build_absolute_uri(path)


@register.filter
def qr_code(address: str) -> SafeString:
    return mark_safe(segno.make(address, error="m").svg_inline(omitsize=True, light="#fff"))


@register.simple_tag
def all_campaigns() -> QuerySet[Campaign]:
    return Campaign.objects.all()


@register.simple_tag(takes_context=True)
def campaign_url(context: Any, url_name: str, *args: object) -> str:
    """Like `url`, and carries the campaign of the page that it is on."""
    if campaign := context.get("campaign"):
        return selection.campaign_url(url_name, campaign.slug, *args)
    request = context["request"]
    slug = request.resolver_match.kwargs.get("slug") or request.GET.get("campaign")
    return selection.campaign_url(url_name, slug, *args)


@register.simple_tag(takes_context=True)
def tab(context: Any, url_name: str, title: str, under: str = "") -> SafeString:
    """A link that is marked as current on its own page, and on any page whose path starts with a word of `under`."""
    path = context["request"].path
    is_current = path == reverse(url_name) or path.startswith(tuple(under.split()))
    marker = mark_safe(' aria-current="page"' if is_current else "")
    return format_html('<a href="{}"{}>{}</a>', campaign_url(context, url_name), marker, title)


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
    return mark_safe(re.sub(r"[\\`*_\[\]<>|#&!~$]", r"\\\g<0>", " ".join(str(text).split())))
