"""The shape of a campaign's settings file. The rules for its values are those of the campaign's pages."""

import base64
import io
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from PIL import Image
from rest_framework import serializers

from arqam.administration.campaign_form import LONGEST_NAME_CHARACTERS
from arqam.administration.consent.form import LONGEST_CLAUSE_CHARACTERS, MOST_CLAUSES
from arqam.administration.consent.text import LONGEST_TEXT_CHARACTERS
from arqam.corpus.models import Campaign, Consent, Question, Study, WordDetails
from arqam.corpus.texts import LANGUAGE_CODE
from arqam.corpus.words import lists, pictures
from arqam.errors import Refused
from arqam.languages.models import SHIPPED, Language
from arqam.languages.strings import speaker_strings
from recognizer.text.spelling import fold_name

FORMAT = 1

_LONGEST_ITEM_CHARACTERS = 100
_MOST_STORED_PICTURE_PIXELS = 480 * 480


class Texts(serializers.DictField):
    """`{language: text}`."""

    def __init__(self, most_characters: int, **options: Any) -> None:
        super().__init__(child=serializers.CharField(max_length=most_characters), **options)

    def to_internal_value(self, data: Any) -> dict[str, str]:
        texts = super().to_internal_value(data)
        if not all(map(LANGUAGE_CODE.fullmatch, texts)):
            raise serializers.ValidationError(_("Give the language's code, such as fr or kab."))
        return texts


class Picture(serializers.Field):
    """An image in Base64. One that was stored before is kept as it is, and any other is shrunk."""

    def to_representation(self, value: bytes) -> str:
        return base64.b64encode(value).decode()

    def to_internal_value(self, data: Any) -> bytes:
        try:
            content = base64.b64decode(data, validate=True)
            return content if not content or _is_shrunk(content) else pictures.shrink(content)
        except (TypeError, ValueError, Refused) as error:
            raise serializers.ValidationError(str(error)) from error


def _is_shrunk(content: bytes) -> bool:
    try:
        opened = Image.open(io.BytesIO(content), formats=["WEBP"])
    except (OSError, Image.DecompressionBombError):
        return False
    return opened.width * opened.height <= _MOST_STORED_PICTURE_PIXELS and not opened.getexif()


class Strict(serializers.Serializer):
    """Refuses a key that it does not know, since a misspelt setting would silently keep its default."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := data.keys() - self.fields.keys()):
            raise serializers.ValidationError({name: _("There is no such setting.") for name in sorted(unknown)})
        return super().to_internal_value(data)


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=_LONGEST_ITEM_CHARACTERS), **options)


class ClauseSettings(Strict):
    key = serializers.RegexField(r"^(publish|clause-[0-9]{1,6})$")
    required = serializers.BooleanField()
    text = Texts(LONGEST_CLAUSE_CHARACTERS, allow_empty=False)


class ConsentSettings(Strict, serializers.ModelSerializer):
    text = Texts(LONGEST_TEXT_CHARACTERS, allow_empty=False)
    clauses = serializers.ListField(child=ClauseSettings(), required=False, max_length=MOST_CLAUSES + 1)

    class Meta:
        model = Consent
        fields = Consent.TERMS

    def validate_clauses(self, clauses: list[dict[str, Any]]) -> list[dict[str, Any]]:
        _require_different([clause["key"] for clause in clauses])
        return clauses


class WordSettings(Strict, serializers.ModelSerializer):
    gloss = Texts(lists.LONGEST_GLOSS, required=False)
    picture = Picture(required=False)

    class Meta:
        model = WordDetails
        fields = ("word", "gloss", "picture_name", "picture")


class StudySettings(Strict, serializers.ModelSerializer):
    class Meta:
        model = Study
        exclude = ("id", "campaign")


class QuestionSettings(Strict, serializers.ModelSerializer):
    text = Texts(LONGEST_TEXT_CHARACTERS, allow_empty=False)
    choices = serializers.ListField(child=serializers.CharField(), required=False)
    choice_texts = Texts(LONGEST_TEXT_CHARACTERS, required=False)

    class Meta:
        model = Question
        exclude = ("id", "campaign")


class LanguageSettings(Strict, serializers.ModelSerializer):
    code = serializers.RegexField(f"^{LANGUAGE_CODE.pattern}$")
    strings = serializers.DictField(child=serializers.CharField(max_length=LONGEST_CLAUSE_CHARACTERS))

    class Meta:
        model = Language
        fields = ("code", "name", "right_to_left", "fallback", "strings")

    def validate_code(self, code: str) -> str:
        if code in SHIPPED:
            raise serializers.ValidationError(_("The site has this language already."))
        return code

    def validate_strings(self, strings: dict[str, str]) -> dict[str, str]:
        """Those that this version's pages have, made safe as a typed one is."""
        known = speaker_strings()
        cleaned = {}
        for english in strings.keys() & known.keys():
            try:
                cleaned[english] = known[english].clean(strings[english])
            except ValidationError as error:
                raise serializers.ValidationError({english: error.messages}) from error
        return cleaned


class CampaignSettings(Strict, serializers.ModelSerializer):
    """Only `language` and `vocabulary` are needed. Whatever else is left out has its default."""

    name = Texts(LONGEST_NAME_CHARACTERS, required=False, allow_empty=False)
    language = serializers.RegexField("^[a-z]{2,3}$")
    vocabulary = _names(min_length=lists.FEWEST_WORDS, max_length=lists.MOST_WORDS)
    retired_words = _names(required=False)
    own_dialects = _names(required=False)
    targets = serializers.DictField(child=serializers.IntegerField(min_value=0), required=False)
    spoken_forms = serializers.DictField(child=serializers.DictField(child=_names()), required=False)
    consent = ConsentSettings(required=False)
    study = StudySettings(required=False, allow_null=True)
    questions = QuestionSettings(many=True, required=False)
    page_languages = LanguageSettings(many=True, required=False)
    word_details = WordSettings(many=True, required=False)

    class Meta:
        model = Campaign
        # What it has come to, as against how it was set up.
        exclude = (
            "id",
            "slug",
            "speaker_salt",
            "has_unsalted_ids",
            "stage",
            "paused",
            "live_bundle",
            "pinned",
            "pinned_starter",
            *Campaign.OF_A_MOVE,
        )

    def validate_vocabulary(self, words: list[str]) -> list[str]:
        return [lists.clean_word(word) for word in words]

    def validate_questions(self, questions: list[dict[str, Any]]) -> list[dict[str, Any]]:
        _require_different([question["key"] for question in questions])
        return questions

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        labels = [*attrs["vocabulary"], *attrs.get("retired_words", [])]
        if not all(labels):
            raise serializers.ValidationError({"vocabulary": _("The word is missing.")})
        detailed = [details["word"] for details in attrs.get("word_details", [])]
        _require_different(labels)
        _require_different(detailed)
        if unlisted := set(detailed).difference(labels):
            message = _("“%(word)s” is not in the vocabulary.") % {"word": min(unlisted)}
            raise serializers.ValidationError({"word_details": message})
        return attrs


def _require_different(names: list[str]) -> None:
    seen = set()
    for name in names:
        if fold_name(name) in seen:
            raise serializers.ValidationError(_("“%(name)s” is given twice.") % {"name": name})
        seen.add(fold_name(name))
