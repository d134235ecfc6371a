"""What speakers say of themselves (dialect, gender and age band), in the reader's language."""

from django.utils.translation import gettext as _

from arqam.corpus.dialects import dialect_name
from arqam.corpus.models import AgeBand, Gender

# Dialect has fuller panels of its own.
MINOR_TRAITS = ("gender", "age_band")

_CHOICES = {"gender": Gender.choices, "age_band": AgeBand.choices}


def trait_titles() -> dict[str, str]:
    """Each trait's heading, by its field's name."""
    return {"dialect": _("Dialect"), "gender": _("Gender"), "age_band": _("Age")}


def trait_name(trait: str, value: str) -> str:
    """The name of one of a trait's stored values."""
    names = dict(_CHOICES.get(trait, ()))
    return str(names.get(value) or dialect_name(value))
