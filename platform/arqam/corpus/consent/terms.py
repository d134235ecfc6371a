"""A version of the consent, worded in one language."""

from dataclasses import dataclass
from typing import Any

from django.conf.locale import LANG_INFO
from django.utils.safestring import SafeString

from arqam.corpus import campaigns, texts
from arqam.corpus.consent import markup
from arqam.corpus.models import Consent

# The key of the clause that releases obey, and the wording that is suggested for it.
PUBLISH = "publish"
PUBLISH_WORDING = {
    "ar": "أوافق على نشر تسجيلاتي في مجموعة بيانات مفتوحة.",
    "en": "My recordings may be published in an open dataset.",
    "fr": "Mes enregistrements peuvent être publiés dans un jeu de données ouvert.",
}
# What the shipped text says of publication, and what it says instead where a speaker may decline.
_ON_PUBLICATION = {
    "ar": ("، وقد تُنشر مع لهجتك", "، وإن وافقتَ على النشر أدناه فقد تُنشر مع لهجتك"),
    "en": ("They may be published, with your", "If you agree to it below, they may be published, with your"),
    "fr": ("Ils peuvent être publiés, avec", "Si vous l’acceptez ci-dessous, ils peuvent être publiés, avec"),
}


@dataclass(frozen=True)
class Clause:
    """A statement with a box of its own to tick."""

    key: str
    required: bool
    text: str

    @property
    def html(self) -> SafeString:
        return markup.with_links(self.text)

    @property
    def markdown(self) -> str:
        return markup.with_markdown_links(self.text)


@dataclass(frozen=True)
class Wording:
    """A version of the consent as someone reads it."""

    consent: Consent
    language: str
    text: str
    clauses: list[Clause]

    @property
    def html(self) -> SafeString:
        return markup.to_html(self.text)

    @property
    def markdown(self) -> list[str]:
        return markup.to_markdown(self.text)

    @property
    def direction(self) -> str:
        if self.language not in LANG_INFO:
            return "auto"
        return "rtl" if LANG_INFO[self.language].get("bidi") else "ltr"


def wording(consent: Consent, language: str = "") -> Wording:
    """The consent in a language in which it is written, or else in the one that suits the page."""
    default = consent.campaign.default_language
    if language not in consent.text:
        language = texts.language_shown(consent.text, default)
    clauses = []
    for clause in consent.clauses:
        # Never the page's language: a copy or a datasheet must quote what the speaker read.
        written_in = texts.nearest_language(clause["text"], language, default)
        clauses.append(Clause(clause["key"], clause["required"], clause["text"].get(written_in, "")))
    return Wording(consent, language, consent.text.get(language, ""), clauses)


def fitted_to_clauses(text: texts.Texts, clauses: list[dict[str, Any]]) -> texts.Texts:
    """The text, with the shipped sentence on publication agreeing with the clauses. An admin's own words stay."""
    is_optional = any(clause["key"] == PUBLISH and not clause["required"] for clause in clauses)
    fitted = dict(text)
    for language in text.keys() & _ON_PUBLICATION.keys():
        always, if_agreed = _ON_PUBLICATION[language]
        old, new = (always, if_agreed) if is_optional else (if_agreed, always)
        fitted[language] = text[language].replace(old, new)
    return fitted


def for_new_campaign() -> dict[str, Any]:
    """The default campaign's text and licence, without its clauses."""
    consent = campaigns.find_campaign(None).consent
    return {"text": fitted_to_clauses(consent.text, []), "licence": consent.licence}
