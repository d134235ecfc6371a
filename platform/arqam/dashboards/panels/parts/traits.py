"""What speakers say of themselves (dialect, gender, age band and released answers), in the reader's language."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from arqam.corpus.dialects import dialect_name
from arqam.corpus.models import AgeBand, Campaign, Gender
from arqam.corpus.studies import answer_groups
from arqam.training.models import TestSet

# Dialect has fuller panels of its own.
MINOR_TRAITS = ("gender", "age_band")

_CHOICES = {"gender": Gender.choices, "age_band": AgeBand.choices}


class Traits:
    """The traits by which a campaign's speakers can be told apart. `questions` has the released ones.

    With `outside`, they are that test set's speakers, who were asked nothing.
    """

    def __init__(self, campaign: Campaign, outside: TestSet | None = None) -> None:
        self._speakers = outside.speakers.all() if outside else campaign.speakers.counted()
        self.questions = {} if outside else answer_groups.released(campaign)
        self.titles = {"dialect": _("Dialect"), "gender": _("Gender"), "age_band": _("Age")}
        self.titles |= {trait: str(question) for trait, question in self.questions.items()}

    def name(self, trait: str, value: str) -> str:
        """The name of one of a trait's stored values."""
        if value and trait in self.questions:
            return answer_groups.group_name(self.questions[trait], value)
        names = dict(_CHOICES.get(trait, ()))
        return str(names.get(value) or dialect_name(value))

    def values(self, trait: str) -> list[str]:
        """Those that the campaign's speakers gave, in the order in which to list them."""
        if trait in self.questions:
            return answer_groups.groups(self.questions[trait])
        return sorted({profile[trait] for profile in self._profiles} - {""})

    @cached_property
    def _profiles(self) -> list[Any]:
        return list(self._speakers.values("dialect", *MINOR_TRAITS).distinct())

    def in_order(self, trait: str, values: Collection[str]) -> list[str]:
        """Some of a trait's values as a table lists them, the speakers who left it blank first."""
        if trait not in self.questions:
            return sorted(values)
        return [value for value in ("", *self.values(trait)) if value in values]

    def menus(self, chosen: dict[str, str]) -> list[dict[str, Any]]:
        """A filter's menu for each trait. What is chosen is always in it, though ranges move as answers come."""
        menus = []
        for trait, title in self.titles.items():
            values = filter(None, dict.fromkeys([*self.values(trait), chosen.get(trait)]))
            options = [(value, self.name(trait, value)) for value in values]
            menus.append({"name": trait, "title": title, "chosen": chosen.get(trait), "options": options})
        return menus
