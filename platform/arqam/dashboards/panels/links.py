"""Where a cell leads."""

from collections.abc import Callable

from django.urls import reverse
from django.utils.http import urlencode

from arqam.training.models import ModelVersion

# In the query of a list of clips: the speakers who left a question blank, and the index that stands for no word.
BLANK_TRAIT = "-"
NO_WORD = -1

# Gives the URL of the clips that match its keywords: a trait's value, or `said` and `heard` as vocabulary indexes.
ClipsLink = Callable[..., str]


def version_url(version: ModelVersion) -> str:
    return reverse("version", args=[version.campaign.slug, version.number])


def clips_link(version: ModelVersion, filters: dict[str, str]) -> ClipsLink:
    """Links to a version's clips, which keep the page's `filters`."""
    path = reverse("outcomes", args=[version.campaign.slug, version.number])

    def link(**cell_filters: str | int) -> str:
        return f"{path}?{urlencode({**filters, **cell_filters})}"

    return link


def no_link(**_cell_filters: object) -> str:
    """The `ClipsLink` of a page that offers no audio."""
    return ""
