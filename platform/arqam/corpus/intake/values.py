"""From what a cell says to what Arqam stores."""

import re

from django.utils.translation import gettext as _

from arqam.corpus import dialects
from arqam.corpus.models import AgeBand, Campaign, Gender, Split
from arqam.corpus.spelling import fold, fold_name, tidy
from arqam.errors import Refused
from recognizer.segmentation.splitting import MAX_PROMPT_WORDS, parse_prompt

_DIGIT_WORDS = (
    "zero صفر sifr",
    "one واحد wahid wahed",
    "two اثنان اثنين اتنين ithnan ithnayn itnen",
    "three ثلاثة ثلاث تلاتة thalatha talata",
    "four أربعة أربع arbaa arba'a",
    "five خمسة خمس khamsa",
    "six ستة ست sitta",
    "seven سبعة سبع sabaa sab'a",
    "eight ثمانية ثمان تمانية thamaniya tamanya",
    "nine تسعة تسع tisaa tis'a",
)
_BLANK = {"", "-", "?", "n/a", "na", "nan", "none", "null", "unknown", "غير معروف"}
_NO_SPEAKER = {"", "-", "?", "n/a", "#n/a", "#ref!", "#value!", "#name?", "<na>", "unknown", "غير معروف"}
# R, pandas, Python and SQL write these for a missing value. Capitalised as names are, they are names.
_MISSING_OR_A_NAME = {"NA", "na", "NaN", "nan", "NAN", "None", "none", "NONE", "NULL", "null"}
_SPLITS = {
    Split.TRAIN: "train training تدريب",
    Split.VALIDATION: "validation valid val dev development تحقق",
    Split.TEST: "test testing اختبار",
}
_GENDERS = {Gender.FEMALE: "female f woman أنثى", Gender.MALE: "male m man ذكر"}
_AGE_LIMITS = {
    18: AgeBand.UNDER_18,
    30: AgeBand.FROM_18,
    45: AgeBand.FROM_30,
    60: AgeBand.FROM_45,
    130: AgeBand.FROM_60,
}


def plain(cell: str) -> str:
    """Folded, and without the ".0" or leading apostrophe that a spreadsheet gives a whole number."""
    return _whole_number(fold(cell))


def _whole_number(text: str) -> str:
    return re.sub(r"^'?(\d+)([.٫]0+)?$", r"\1", text)


def speaker(cell: str) -> str:
    """The speaker's name as it is stored, or nothing if the cell names nobody."""
    if fold(cell) in _NO_SPEAKER or may_be_a_name(cell):
        return ""
    return _whole_number(fold_name(cell))[:200]


def may_be_a_name(cell: str) -> bool:
    """Whether it is read as a missing value, though someone might be called that."""
    return tidy(cell) in _MISSING_OR_A_NAME


def is_blank(cell: str) -> bool:
    return fold(cell) in _BLANK


class Labels:
    def __init__(self, campaign: Campaign) -> None:
        forms = [(form, word) for words in campaign.spoken_forms.values() for word in words for form in words[word]]
        forms += [
            (form, str(digit)) for digit, names in enumerate(_DIGIT_WORDS) for form in [*names.split(), f"0{digit}"]
        ]
        forms += [(word, word) for word in campaign.vocabulary]
        self._words = {fold(form): word for form, word in forms if word in campaign.vocabulary}

    def knows(self, cell: str) -> bool:
        return plain(cell) in self._words

    def read(self, cell: str) -> list[str]:
        """One word for a clip, or several for a whole note."""
        parts = [cell] if self.knows(cell) else parse_prompt(cell)
        if not parts:
            raise Refused(_("The label is empty."))
        if len(parts) > MAX_PROMPT_WORDS or not all(map(self.knows, parts)):
            raise Refused(_("The label “%(label)s” is not in this campaign's vocabulary.") % {"label": cell[:60]})
        return [self._words[plain(part)] for part in parts]


def split(cell: str) -> str:
    chosen = next((split for split, names in _SPLITS.items() if fold(cell) in fold(names).split()), "")
    if not chosen and not is_blank(cell):
        raise Refused(_("The split “%(split)s” is not train, validation or test.") % {"split": cell[:60]})
    return str(chosen)


def gender(cell: str) -> str:
    return str(next((gender for gender, names in _GENDERS.items() if fold(cell) in fold(names).split()), ""))


def age_band(cell: str) -> str:
    age = plain(cell).replace("–", "-")
    if age.isdecimal() and len(age) < 4:
        return str(next((band for limit, band in _AGE_LIMITS.items() if int(age) < limit), ""))
    return age if age in AgeBand.values else ""


def known_dialects(campaign: Campaign) -> dict[str, str]:
    """From each folded spelling to its stored form."""
    named = dialects.KNOWN.values() if campaign.language == "ar" else dialects.UNPLACED
    own = [*campaign.speakers.values_list("dialect", flat=True).distinct(), *campaign.own_dialects]
    spellings = {fold(name): name for name in own}
    return spellings | dialects.codes_by_spelling(named)
