"""A report's lines, which are stored in the language of whoever made it and quote text in any script."""

from django import template
from django.utils import translation
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from arqam.corpus import bidi
from arqam.corpus.takes.refusals import explain
from arqam.errors import ErrorCode
from arqam.languages.retranslation import retranslate

register = template.Library()


@register.filter
def in_page_language(line: str, language: str) -> SafeString:
    """A line that was written in `language`, with whatever runs against the page's direction isolated."""
    if language != translation.get_language():
        # The oldest reports do not say their language, and a line in the page's own is found in no other.
        line = _retranslated(line, language or ("en" if translation.get_language_bidi() else "ar"))
    pieces = bidi.pieces(line, right_to_left=translation.get_language_bidi())
    return mark_safe("".join(f"<bdi>{escape(text)}</bdi>" if isolated else escape(text) for text, isolated in pieces))


def _retranslated(line: str, language: str) -> str:
    # This one has plurals, by which the catalogue cannot be searched.
    with translation.override(language):
        too_long = explain(ErrorCode.TOO_LONG)
    place, has_it, _nothing = line.partition(too_long)
    return retranslate(place, language) + (explain(ErrorCode.TOO_LONG) if has_it else "")
