"""From what a cell says to what Arqam stores."""

from django.utils.translation import gettext as _

from arqam.corpus import dialects
from arqam.corpus.models import AgeBand, Campaign, Gender, Split
from arqam.corpus.spelling import fold, fold_cell, fold_name, tidy, whole_number
from arqam.errors import Refused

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


def speaker(cell: str) -> str:
    """The speaker's name as it is stored, or nothing if the cell names nobody."""
    if fold(cell) in _NO_SPEAKER or may_be_a_name(cell):
        return ""
    return whole_number(fold_name(cell))[:200]


def may_be_a_name(cell: str) -> bool:
    """Whether it is read as a missing value, though someone might be called that."""
    return tidy(cell) in _MISSING_OR_A_NAME


def is_blank(cell: str) -> bool:
    return fold(cell) in _BLANK


def split(cell: str) -> str:
    chosen = next((split for split, names in _SPLITS.items() if fold(cell) in fold(names).split()), "")
    if not chosen and not is_blank(cell):
        raise Refused(_("The split “%(split)s” is not train, validation or test.") % {"split": cell[:60]})
    return str(chosen)


def gender(cell: str) -> str:
    return str(next((gender for gender, names in _GENDERS.items() if fold(cell) in fold(names).split()), ""))


def age_band(cell: str) -> str:
    age = fold_cell(cell).replace("–", "-")
    if age.isdecimal() and len(age) < 4:
        return str(next((band for limit, band in _AGE_LIMITS.items() if int(age) < limit), ""))
    return age if age in AgeBand.values else ""


def known_dialects(campaign: Campaign) -> dict[str, str]:
    """From each folded spelling to its stored form."""
    named = dialects.KNOWN.values() if campaign.language == "ar" else dialects.UNPLACED
    own = [*campaign.speakers.values_list("dialect", flat=True).distinct(), *campaign.own_dialects]
    spellings = {fold(name): name for name in own}
    return spellings | dialects.codes_by_spelling(named)
